"""A simulated door that a test walks up to, with the real models and a real store."""

import time
from contextlib import ExitStack, closing

import pytest
from msgspec.structs import replace

from support.sites import ADMIN, LONG_CODE, enrol, hand, make_site
from veingate.simulation.player import advance, rehearsal
from veingate.site import authorisation, codes, log, people
from veingate.site.clock import SystemClock

MEMBER, OTHER_MEMBER, NEWCOMER, STRANGER = 2, 6, 8, 4  # Identities of rendered hands.
SHORT_CODE = "4938"


def stocked_site(folder, **options):
    """member-01 has a hand and a short code, member-02 a long code, admin-01 a hand."""
    site = make_site(folder, **{"clock": SystemClock()} | options)
    enrol(site, "member-01", MEMBER)
    codes.give(site, "member-01", SHORT_CODE, by=ADMIN)
    people.add(site, "member-02", by=ADMIN)
    codes.give(site, "member-02", LONG_CODE, by=ADMIN)
    enrol(site, ADMIN, OTHER_MEMBER)
    people.change(site, ADMIN, by=ADMIN, administrator=True)
    return site


class Doorway:
    def __init__(self, stack, site):
        self.events = []
        self.rig = stack.enter_context(rehearsal(site, self.events.append))
        self.site = self.rig.site
        self.edges = []  # (time, released) of the relay's line.
        self.rig.gpio.on_edge = self._note_edge
        self.wait(1)
        self.events.clear()

    def _note_edge(self, line, _):
        if line == self.rig.wiring.relay:
            self.edges.append((self.now, self.rig.is_on("relay")))

    @property
    def now(self):
        return self.rig.clock.elapsed

    def wait(self, seconds):
        advance(self.rig, self.now + seconds)

    def show(self, *frames, seconds=1.3, then_wait=0.7):
        self.rig.camera.show(list(frames))
        self.wait(seconds)
        self.rig.camera.show([])
        self.wait(then_wait)

    def present(self, identity, take=3, **timing):
        self.show(hand(identity, take), **timing)

    def type(self, code):
        self.rig.type(code)
        self.wait(0.2)

    def press(self, button):
        self.rig.press(button)
        self.wait(0.3)

    def authorise(self, name):
        given = authorisation.authorise(self.site, name, by=ADMIN, consent=True)
        authorisation.offer(self.site, given)

    def told(self, *kinds):
        """The events of these kinds since the last call, in short."""
        events, self.events[:] = list(self.events), []
        return [
            " ".join(filter(None, (each.event, each.person, each.reason)))
            for each in events
            if each.event in (kinds or ("granted", "denied", "enrolled"))
        ]

    def troubles(self):
        return self.told("alarm", "fault", "recovered")

    def logged(self, *kinds):
        return [event for event in log.events(self.site) if event["event"] in kinds]


@pytest.fixture(name="stocked", scope="module")
def stocked_fixture(tmp_path_factory):
    with closing(stocked_site(tmp_path_factory.mktemp("site"))) as site:
        yield site


@pytest.fixture(name="doorway")
def doorway_fixture(stocked):
    """Makes a door on a copy of the stocked site, with changes to its [door] table."""
    original = stocked.settings
    with ExitStack() as stack:

        def make(wiring=original.wiring, **changes):
            stocked.settings = replace(
                original, door=replace(original.door, **changes), wiring=wiring
            )
            return Doorway(stack, stocked)

        yield make
    stocked.settings = original


@pytest.fixture(name="door")
def door_fixture(doorway):
    return doorway()


def eventually(condition, seconds=30):
    """Wait in real time. The limit is generous: it catches a hang, and measures nothing."""
    give_up_at = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up_at, "it never happened"
        time.sleep(0.02)
    return result
