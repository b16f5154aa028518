"""The door behind `demo --web`."""

import queue

from veingate.service.client import DoorClient
from veingate.simulation.showroom import open_showroom


def test_a_stranger_who_has_just_been_refused_does_not_spoil_the_next_enrolment():
    events = queue.Queue()

    def outcome():
        while (event := events.get(timeout=120)).event not in ("denied", "enrolled"):
            pass
        return event.reason or event.person

    with open_showroom("palm", events.put) as showroom:
        showroom.present("a stranger")
        assert outcome() == "unknown_hand"
        showroom.invite()
        DoorClient(showroom.site.folder).start_enrolment()
        assert outcome() == "newcomer-01"
