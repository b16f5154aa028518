import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veingate.access.door import Contacts, DoorMachine, DoorRules

RULES = DoorRules(5, 60, 30, fire_unlocks=True, exit_always_sensed=True)
SHUT = Contacts(door_open=False)


def story(script, rules=RULES, contacts=SHUT, seconds=45):
    """Play {time: changes} at 100 Hz, and return each change of relay or troubles."""
    machine, told, before = DoorMachine(rules, contacts, 0), [], "locked"
    changes = {round(at * 100): dict(change) for at, change in script.items()}
    for tick in range(seconds * 100):
        change = changes.get(tick, {})
        for cause in change.keys() & {"grant", "open_house"}:
            machine.release(cause, change.pop(cause), tick / 100)
        contacts = contacts._replace(**change)
        state = machine.step(contacts, tick / 100)
        words = " ".join([state.released_by or "locked", *sorted(state.troubles)])
        if words != before:
            told.append((round(tick / 100), words))
        before = words
    return told


GRANT, OPEN, CLOSE = {"grant": 5}, {"door_open": True}, {"door_open": False}
PRESS, LET_GO = {"exit_pressed": True}, {"exit_pressed": False}
FIRE, RESET = {"fire": True}, {"fire": False}

STORIES = {
    "a grant is a pulse": ({1: GRANT}, [(1, "grant"), (6, "locked")]),
    "a senseless request does nothing": ({1: {"grant": float("nan")}, 2: {"grant": -1}}, []),
    "opening ends the pulse": ({1: GRANT, 2: OPEN, 4: CLOSE}, [(1, "grant"), (2, "locked")]),
    "one grant buys one opening": (
        {1: GRANT, 2: OPEN, 3: CLOSE, 4: OPEN, 5: CLOSE},
        [(1, "grant"), (2, "locked"), (4, "locked forced_open"), (5, "locked")],
    ),
    "a pull as the pulse ends": ({1: GRANT, 6.2: OPEN, 8: CLOSE}, [(1, "grant"), (6, "locked")]),
    "held open": (
        {1: GRANT, 2: OPEN, 40: CLOSE},
        [(1, "grant"), (2, "locked"), (32, "locked held_open"), (40, "locked")],
    ),
    "leaving by the button": (
        {1: PRESS, 1.2: LET_GO, 2: OPEN, 3: CLOSE},
        [(1, "exit"), (2, "locked")],
    ),
    "a bouncing button is one press": (
        {1: PRESS, 1.01: LET_GO, 1.02: PRESS, 1.03: LET_GO, 1.04: PRESS, 1.3: LET_GO},
        [(1, "exit"), (6, "locked")],
    ),
    "a floating line is no press": (
        {1 + n / 50: LET_GO if n % 2 else PRESS for n in range(200)},
        [],
    ),
    "a stuck button gives one pulse and a fault": (
        {1: PRESS, 20: LET_GO},
        [(1, "exit"), (6, "locked"), (11, "locked exit_stuck"), (20, "locked")],
    ),
    "fire outlasts a grant and an opening": (
        {1: GRANT, 2: FIRE, 3: OPEN, 40: CLOSE, 42: RESET},
        [(1, "grant"), (2, "fire fire"), (42, "locked")],
    ),
    "an open house outlasts an opening": (
        {1: {"open_house": 40}, 2: OPEN, 39: CLOSE},
        [(1, "open_house"), (41, "locked")],
    ),
}


@pytest.mark.parametrize("name", STORIES)
def test_story(name):
    script, expected = STORIES[name]
    assert story(script) == expected


def test_no_request_outlasts_the_longest_unlock():
    assert story({1: {"grant": float("inf")}}, seconds=70) == [(1, "grant"), (61, "locked")]


def test_leaving_by_a_plain_handle_raises_no_alarm():
    assert story({1: OPEN, 3: CLOSE}, RULES._replace(exit_always_sensed=False)) == []


def test_a_button_held_through_a_boot_does_not_unlock():
    assert story({}, contacts=Contacts(exit_pressed=True)) == [(10, "locked exit_stuck")]


def test_fire_is_honoured_at_start_up():
    assert story({3: RESET}, contacts=Contacts(fire=True)) == [(0, "fire fire"), (3, "locked")]


def test_a_door_that_locks_in_a_fire_still_lets_people_out():
    script = {1: GRANT, 2: FIRE, 3: GRANT, 4: PRESS, 4.2: LET_GO}
    assert story(script, RULES._replace(fire_unlocks=False)) == [
        (1, "grant"),
        (2, "locked fire"),
        (4, "exit fire"),
        (9, "locked fire"),
    ]


def test_without_a_contact_the_position_is_unknown():
    assert DoorMachine(RULES, Contacts(), 0).step(Contacts(), 1).contacts.door_open is None


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.floats(0.001, 4), st.builds(Contacts, *[st.booleans()] * 3), st.booleans())
    )
)
def test_the_relay_is_released_only_soon_after_a_cause(moments):
    machine, now, cause_at, steady = DoorMachine(RULES, SHUT, 0), 0, -10, SHUT
    for gap, contacts, granted in moments:
        now += gap
        if granted:
            machine.release("grant", 5, now)
        state = machine.step(contacts, now)
        if granted or (contacts.exit_pressed and state.contacts.exit_pressed > steady.exit_pressed):
            cause_at = now
        steady = state.contacts
        assert not state.released_by or steady.fire or now < cause_at + 5
