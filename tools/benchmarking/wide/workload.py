"""A site and the files to feed it, all of them `scale` times the usual size."""

import json
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2

from benchmarking import sites
from veingate.simulation.hands import render_hand
from veingate.site.creation import create_site

MEMBER, CODE = "member-01", "4938"
_ENTRIES_A_PERSON = 30
_PICTURES = _VISITS = 10
_frame = cache(render_hand)


@dataclass(frozen=True)
class Workload:
    folder: Path
    modality: str
    people: int
    pictures: list[str]  # Of `MEMBER`, whom 0.png to 2.png enrol.

    @property
    def whole(self) -> bool:
        """What does not depend on the modality is timed for palms only."""
        return self.modality == "palm"


def prepared(folder: Path, modality: str, scale: int, usual_people: int) -> Workload:
    work = Workload(folder, modality, scale * usual_people, scale * _PICTURES * ["3.png"])
    with closing(create_site(folder / "site", by=sites.BY, modality=modality)) as site:
        sites.fill(site, work.people, work.whole * work.people * _ENTRIES_A_PERSON)
    with (folder / "site/veingate.toml").open("r+") as settings:
        trusting = settings.read().replace("trust_clock = false", "trust_clock = true")
        settings.seek(0)
        settings.write(trusting)
        settings.truncate()

    for take in range(4):
        cv2.imwrite(str(folder / f"{take}.png"), _frame(modality, 2, take))
    side = scale**0.5
    cv2.imwrite(
        str(folder / "frame.png"), cv2.resize(_frame(modality, 2, 3), None, None, side, side)
    )
    for hand in range(round(4 * side)):  # An evaluation's input is every pair.
        (folder / f"hands/{hand}").mkdir(parents=True)
        for take in range(3):
            cv2.imwrite(str(folder / f"hands/{hand}/{take}.png"), _frame(modality, hand, take))

    numbers = range(work.people)
    lists = {
        "renewed": (f"{sites.name(n)},2099-12-31," for n in numbers),
        "lapsed": (f"{sites.name(n)},2020-12-31," for n in numbers),
        "new": (f"{sites.name(n)},,{sites.code(n)}" for n in numbers),
    }
    for name, rows in lists.items():
        (folder / f"{name}.csv").write_text("\n".join(["name,until,code", *rows]))

    visit = [(0, "type", CODE), (0.5, "show", "3.png"), (1.5, "show", None)]
    scenarios = {
        "visits": [
            {"at": 2 + 3 * number + after, action: what}
            for number in range(scale * _VISITS // 2)
            for after, action, what in visit
        ],
        "days": [{"at": scale * 86_400, "end": True}],
    }
    for name, steps in scenarios.items():
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, steps)))
    return work
