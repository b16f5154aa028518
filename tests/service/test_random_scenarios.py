"""Whatever happens, the lock is released only for a cause, and never for too long."""

from contextlib import ExitStack
from datetime import datetime, timezone
from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st

from support.doors import MEMBER, SHORT_CODE, STRANGER, Doorway
from support.sites import LONG_CODE, hand
from veingate.simulation.player import apply
from veingate.simulation.scenario import Button, Contact, Fault, Step

SLACK = 0.15  # Debouncing and one frame.
PICTURES = {"member": (MEMBER, 3), "stranger": (STRANGER, 0), "stranger again": (STRANGER, 1)}


def choice(literal):
    return st.sampled_from(get_args(literal))


ACTIONS = st.one_of(
    st.fixed_dictionaries(fields)
    for fields in (
        {"show": st.lists(st.sampled_from(list(PICTURES)), min_size=1, max_size=2)},
        {"show": st.none()},
        {"press": choice(Button)},
        {"type": st.sampled_from([LONG_CODE, SHORT_CODE, "1234", ""])},
        {"input": choice(Contact), "on": st.booleans()},
        {"fault": choice(Fault), "on": st.booleans()},
        {
            "clock": st.datetimes(
                datetime(1970, 1, 2), datetime(2040, 1, 1), timezones=st.just(timezone.utc)
            )
        },
        {"restart": st.just(True)},
    )
)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(st.tuples(ACTIONS, st.sampled_from([0, 0.05, 0.3, 1, 6])), min_size=6, max_size=20))
def test_the_lock_is_released_only_for_a_cause_and_not_for_long(stocked, actions):
    excuses, offered, fire, member_in_view = [], [], False, False
    with ExitStack() as stack:
        door = Doorway(stack, stocked)
        for action, seconds in [*actions, ({"input": "fire", "on": False}, 6)]:
            began = door.now
            apply(door.rig, Step(0, **action), lambda name: hand(*PICTURES[name]))
            door.wait(seconds)
            if action.get("input") == "fire":
                fire = action["on"]
            if "show" in action:
                member_in_view = "member" in (action["show"] or [])
            if fire:
                excuses.append((began, door.now + SLACK))
            if action.get("press") == "exit":
                excuses.append((began, began + 5 + SLACK))
            if member_in_view or action.get("type") == LONG_CODE:
                offered.append((began, door.now + SLACK))
        events, edges, end = list(door.events), list(door.edges), door.now

    def within(spans, at):
        return any(start - 0.001 <= at <= stop for start, stop in spans)

    for grant in (event for event in events if event.event == "granted"):
        assert within(offered, grant.at)
        excuses.append((grant.at, grant.at + 5 + SLACK))
    for (at, released), (until, _) in zip(edges, [*edges[1:], (end, None)], strict=False):
        moments = [at + n / 30 for n in range(round((until - at) * 30))]
        assert not released or all(within(excuses, moment) for moment in moments)
    told = [event.event == "unlocked" for event in events if event.event in ("locked", "unlocked")]
    assert told == [released for _, released in edges]
    assert not any(event.event == "enrolled" for event in events)
