"""What `identify` and `verify` share: one answer for each picture."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from veingate.cli.output import BAD_INPUT, NEGATIVE, report, tell
from veingate.errors import ADVICE, Rejected, VeingateError
from veingate.progress import tracked
from veingate.recognition.images import read_image
from veingate.site import entry
from veingate.site.members import Answer, Members, Sample

images_argument = click.argument("images", metavar="IMAGE...", nargs=-1, required=True)


def answer_each(
    members: Members, images: Sequence[str], match: Callable[[Sample], Answer], as_json: bool
) -> None:
    """`person` is set only for somebody whom the door would admit; `matched` for any match."""
    status = 0
    for image in images if sys.stdout.isatty() else tracked(images, "matching"):
        try:
            frame = read_image(Path(image))
        except VeingateError as error:
            tell(f"Error: {error}")
            status, answer = BAD_INPUT, Answer(reason="unreadable_image")
        else:
            try:
                answer = match(members.describe(frame))
            except Rejected as rejection:
                answer = Answer(reason=rejection.reason)
        name, reason = None, answer.reason
        if answer.person_id:
            decision = entry.decide(members.site, answer.person_id, answer.hand_id)
            name, reason = decision.person and decision.person.name, decision.reason
        score = None if answer.score is None else round(answer.score, 2)
        words = [name, reason, ADVICE.get(reason or ""), score is not None and f"(score {score})"]
        report(
            {
                "image": image,
                "person": None if reason else name,
                "score": score,
                "reason": reason,
                "matched": name,
            },
            f"{image}: {'  '.join(str(word) for word in words if word)}",
            as_json=as_json,
        )
        status = max(status, NEGATIVE if reason else 0)
    raise click.exceptions.Exit(status)
