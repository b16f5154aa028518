"""A short story on rendered hands: an enrolment, a member, a stranger and a revocation."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from veingate.service.protocol import Event
from veingate.simulation.hands import render_hand
from veingate.simulation.player import advance, rehearsal
from veingate.site import authorisation, codes, people
from veingate.site.creation import create_site

MEMBER, STRANGER = 2, 4  # Identities of rendered hands.
NAME, CODE, BY = "member-01", "4938", "demo"


def play_demo(
    modality: str, listener: Callable[[Event], None], narrate: Callable[[str], None]
) -> None:
    with (
        TemporaryDirectory(prefix="veingate-") as folder,
        closing(create_site(Path(folder), by=BY, modality=modality)) as original,
        rehearsal(original, listener) as rig,
    ):
        site = rig.site

        def wait(seconds: float) -> None:
            advance(rig, rig.clock.elapsed + seconds)

        def show(identity: int, take: int, then_wait: float) -> None:
            rig.camera.show([render_hand(modality, identity, take)])
            wait(1.5)
            rig.camera.show([])
            wait(then_wait)

        def arrive(identity: int, take: int, then_wait: float) -> None:
            if site.code_first:
                rig.type(CODE)
            show(identity, take, then_wait)

        wait(1)
        narrate(f"An administrator authorises {NAME}, who presses the enrol button.")
        authorisation.offer(site, authorisation.authorise(site, NAME, by=BY, consent=True))
        rig.press("enroll")
        wait(1)
        for take in range(3):
            show(MEMBER, take, then_wait=0.7)
        if site.code_first:
            narrate("Hand shape is weak evidence, so at this door a code comes first.")
            codes.give(site, NAME, CODE, by=BY)
        narrate(f"{NAME} comes back.")
        arrive(MEMBER, 3, then_wait=5)
        narrate("A stranger tries.")
        arrive(STRANGER, 0, then_wait=1.5)
        narrate(f"{NAME} is revoked, and tries again.")
        people.revoke(site, NAME, by=BY)
        arrive(MEMBER, 4, then_wait=1)
