"""Runs three simulated doors as processes on one mosquitto, and times what they share."""

import random
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2

from benchmarking.sites import code, fill, name
from support.broker import Mosquitto, answer_to, simulated
from support.building import named_site, pair
from support.doors import MEMBER
from support.sites import ADMIN, enrol, hand
from veingate.service.client import DoorClient
from veingate.service.protocol import Event
from veingate.site import entry, people
from veingate.site.clock import SystemClock
from veingate.site.sharing import doors
from veingate.site.site import Site

REVOCATIONS, REVOKED_OFFLINE, PRESENTATIONS = 20, 20, 10
FIRST_SHOWN_AT, SHOWN_EVERY = 15, 2


def seconds_until(condition: Callable[[], object], poll_s: float = 0.005) -> float:
    started = time.monotonic()
    while not condition():
        if time.monotonic() - started > 900:
            raise click.ClickException("gave up after 15 minutes")
        time.sleep(poll_s)
    return time.monotonic() - started


def wait_until_up_to_date(manager: Site) -> float:
    return seconds_until(
        lambda: all(doors.state(manager, door) == "up_to_date" for door in doors.paired(manager)),
        poll_s=0.1,
    )


def time_revocation(manager: Site, followers: list[Site], number: int) -> float:
    """From the start of the revocation until no follower would grant."""
    time.sleep(random.uniform(0.5, 1))
    person_id, started = manager.person(name(number)).id, time.monotonic()
    people.revoke(manager, name(number), by=ADMIN)
    seconds_until(lambda: all(entry.decide(door, person_id).reason for door in followers))
    return time.monotonic() - started


def time_grants(site: Site, broker: Mosquitto) -> list[list[float]]:
    """Milliseconds from showing a hand to `granted`: with the broker running, then stalled."""
    cv2.imwrite(str(site.folder.parent / "hand.png"), hand(MEMBER, 3))
    shown = [FIRST_SHOWN_AT + SHOWN_EVERY * turn for turn in range(2 * PRESENTATIONS)]
    steps = [
        s for at in shown for s in ({"at": at, "show": "hand.png"}, {"at": at + 1, "show": None})
    ]
    with simulated(site, *steps, {"at": 3600, "end": True}):
        updates = DoorClient(site.folder).follow()
        grants = (u.at for u in updates if isinstance(u, Event) and u.event == "granted")

        def delays() -> list[float]:
            times = [next(grants) for _ in range(PRESENTATIONS)]
            return [1000 * ((at - FIRST_SHOWN_AT) % SHOWN_EVERY) for at in times]

        running = delays()
        with broker.stalled():
            return [running, delays()]


@click.command(help=__doc__)
@click.option("--people", "count", type=click.IntRange(min=50), default=10_000, show_default=True)
def main(count: int) -> None:
    with TemporaryDirectory() as scratch, closing(Mosquitto(Path(scratch))) as broker:
        front, back, workshop, side = (
            broker.connect(named_site(Path(scratch, door), SystemClock()))
            for door in ("front", "back", "workshop", "side")
        )
        fill(front, count)
        with simulated(front), simulated(back), ExitStack() as third:
            third.enter_context(simulated(workshop))
            for door in (back, workshop):
                pair(front, door)
                seconds = wait_until_up_to_date(front)
                held = len(door.store.hands.all())
                print(f"{door.settings.name} took in {held:,} people with hands: {seconds:.1f} s")
            delays = [time_revocation(front, [back, workshop], n) for n in range(REVOCATIONS)]
            print(
                f"A revocation held at both followers: median {statistics.median(delays):.2f} s, "
                f"worst {max(delays):.2f} s of {REVOCATIONS}"
            )
            third.close()
            revoked = range(REVOCATIONS, REVOCATIONS + REVOKED_OFFLINE)
            for number in revoked:
                people.revoke(front, name(number), by=ADMIN)
            with simulated(workshop):
                wait_until_up_to_date(front)
                answers = [answer_to(workshop, code(number)) for number in (count - 1, *revoked)]
            print(
                f"Of {len(revoked)} revoked while a door was off, it then admitted "
                f"{answers[1:].count('granted')}; a member in good standing was {answers[0]}"
            )
        enrol(side, "member-01", MEMBER)
        running, stalled = map(statistics.median, time_grants(side, broker))
        print(f"From hand to grant: {running:.0f} ms; with the broker stalled: {stalled:.0f} ms")
