"""The rules of following, with the test in the broker's place."""

import shutil
import tempfile
import time
from contextlib import ExitStack, suppress
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.building import Building, contents, named_site
from support.doors import MEMBER, STRANGER, Doorway
from support.sites import (
    ADMIN,
    DAY,
    LONG_CODE,
    PASSPHRASE,
    add_with_opaque_hand,
    edit_settings,
    enrol,
    files_holding,
    hand,
    other_bundle,
    refusal,
    states,
)
from veingate.errors import VeingateError
from veingate.site import (
    authorisation,
    backup,
    codes,
    entry,
    groups,
    models,
    people,
    privacy,
    restore,
    roster,
    status,
    upkeep,
)
from veingate.site.dropped import Dropped
from veingate.site.members import Members
from veingate.site.sharing import doors, following, pairing
from veingate.site.sharing.cards import own_card
from veingate.site.sharing.channel import Channel
from veingate.site.sharing.letters import Ask, Notice, Reply
from veingate.store.keys import Key
from veingate.store.store import DATABASE


@pytest.fixture
def building(tmp_path):
    building = Building(tmp_path)
    add_with_opaque_hand(building.front, "member-01")
    codes.give(building.front, "member-01", LONG_CODE, by=ADMIN)
    return building


@pytest.fixture
def back(building):
    back = building.add_door("back")
    building.settle()
    return back


def concerns(site):
    return {concern.reason for concern in status.concerns(site)} - {"no_backup"}


def door_states(building):
    return [doors.state(building.front, door) for door in doors.paired(building.front)]


def recognised(site, identity):
    members = Members(site)
    person_id = members.identify(members.describe(hand(identity, 3))).person_id
    return person_id and site.store.people.get(person_id).name


def restore_in_place(site, file):
    with restore.prepare(site.folder, file, PASSPHRASE, clock=site.clock) as restoration:
        restoration.apply(by=ADMIN)


def test_one_enrolment_serves_every_door_with_its_own_rights(tmp_path):
    building = Building(tmp_path)
    front, back, workshop = building.front, building.add_door("back"), building.add_door("workshop")
    enrol(front, "member-01", MEMBER)
    codes.give(front, "member-01", LONG_CODE, by=ADMIN)
    people.change(front, "member-01", by=ADMIN, doors=("front", "back"))
    groups.save(front, "days", by=ADMIN, hours="mon-fri 08:00-18:00")
    groups.set_holidays(front, [date(2027, 3, 1)], closed=True, by=ADMIN)
    people.add(front, "member-02", by=ADMIN, groups=("days",))
    building.settle()
    assert [recognised(back, MEMBER), recognised(back, STRANGER)] == ["member-01", None]
    assert codes.look_up(back, LONG_CODE).person.name == "member-01"
    assert [refusal(back, "member-01"), refusal(workshop, "member-01")] == [None, "wrong_door"]
    assert refusal(back, "member-02") == "holiday"
    assert door_states(building) == ["up_to_date"] * 2
    assert concerns(front) == concerns(back) == set()


def test_an_offline_door_is_shown_as_behind_then_catches_up_and_replays_change_nothing(
    building, back
):
    building.offline.add(back.id)
    people.revoke(building.front, "member-01", by=ADMIN)
    building.settle()
    assert (door_states(building), concerns(building.front)) == (["behind"], {"doors_behind"})
    assert refusal(back, "member-01") is None
    building.offline.clear()
    building.settle()
    building.restart(back)
    for letter in list(building.history):
        building.step(31)
        building.deliver(letter)
        assert refusal(back, "member-01") == "revoked"
    assert door_states(building) == ["up_to_date"]


def test_a_reply_that_was_held_back_cannot_undo_a_notice(building, back):
    building.restart(back)
    building.step()
    building.deliver(*building.take_letters())
    (old_reply,) = building.take_letters()
    codes.remove_all(building.front, "member-01", by=ADMIN)
    building.step()
    building.deliver(*building.take_letters())  # The notice alone, as if the manager were now off.
    assert codes.look_up(back, LONG_CODE) is None
    building.step()
    building.deliver(old_reply)
    assert codes.look_up(back, LONG_CODE) is None


def test_a_replayed_notice_does_not_undo_a_reinstatement(building, back):
    people.suspend(building.front, "member-01", by=ADMIN)
    building.settle()
    building.clock.at -= 1800
    people.reinstate(building.front, "member-01", by=ADMIN)
    building.settle()
    for letter in list(building.history):
        building.deliver(letter)
    assert refusal(back, "member-01") is None


def test_the_broker_can_neither_read_nor_change_nor_redirect_a_letter(building, back):
    other = building.add_door("workshop")
    building.settle()
    for door_id, kind, sealed in list(building.history):
        assert b"member-01" not in sealed and b"stands for a template" not in sealed
        flipped = sealed[:-40] + bytes([sealed[-40] ^ 1]) + sealed[-39:]
        another_door = back.id if door_id == other.id else other.id
        for forged in [
            (door_id, kind, flipped),
            (door_id, kind, sealed[:-1]),
            (door_id, kind, b""),
            (door_id, Notice if kind is Reply else Reply, sealed),
            (another_door, kind, sealed),
        ]:
            with pytest.raises(Dropped):
                building.deliver(forged)


def test_a_letter_needs_the_managers_signature_as_well_as_the_common_key(building, back):
    from_the_door_itself = Channel(back, own_card(building.front))
    from_the_door_itself._outward = from_the_door_itself._inward
    with pytest.raises(Dropped, match="unauthenticated"):
        building.deliver((back.id, Notice, from_the_door_itself.seal(Notice([]))))


def test_erasure_leaves_no_trace_at_a_follower(building, back):
    assert files_holding(back.folder, b"member-01")
    privacy.erase(building.front, "member-01", by=ADMIN)
    building.settle()
    assert files_holding(back.folder, b"member-01") == []
    assert (back.store.hands.all(), len(back.store.codes)) == ([], 0)
    assert back.store.audit.tampering() is None


def test_two_people_may_swap_names_while_a_door_is_away(building, back):
    people.add(building.front, "member-02", by=ADMIN)
    building.settle()
    for old, new in [("member-01", "x"), ("member-02", "member-01"), ("x", "member-02")]:
        people.rename(building.front, old, new, by=ADMIN)
    building.settle()
    assert contents(back) == contents(building.front)


def test_a_door_admits_nobody_past_the_staleness_limit_until_it_hears_again(building, back):
    building.offline.add(back.id)
    building.settle(after=71 * 3600)
    assert (refusal(back, "member-01"), concerns(back)) == (None, {"manager_silent"})
    building.settle(after=2 * 3600)
    for letter in list(building.history):  # Old letters are no sign of life, at either end.
        if letter[1] is Reply or letter == building.history[2]:
            building.deliver(letter)
    assert (refusal(back, "member-01"), door_states(building)) == ("list_stale", ["silent"])
    building.offline.clear()
    building.settle()
    assert (refusal(back, "member-01"), concerns(back)) == (None, set())


def test_a_reply_that_was_held_for_days_does_not_freshen_the_copy(building, back):
    building.step(31)
    building.deliver(*building.take_letters())
    (held,) = building.take_letters()
    building.step(4 * DAY)
    building.deliver(held)
    assert refusal(back, "member-01") == "list_stale"


def test_the_staleness_limit_counts_running_time_when_the_clock_is_not_trusted(building, back):
    building.offline.add(back.id)
    building.clock.at, building.clock.synchronised = 0, False
    for _ in range(4):
        building.restart(back)
        building.settle(after=0)
        assert refusal(back, "member-01") is None
        building.settle(after=20 * 3600)
    assert refusal(back, "member-01") == "list_stale"


@pytest.mark.parametrize(
    "change",
    [
        lambda site: people.add(site, "member-02", by=ADMIN),
        lambda site: people.change(site, "member-01", by=ADMIN, administrator=True),
        lambda site: people.rename(site, "member-01", "member-02", by=ADMIN),
        lambda site: people.reinstate(site, "member-01", by=ADMIN),
        lambda site: people.revoke(site, "member-01", by=ADMIN),
        lambda site: privacy.erase(site, "member-01", by=ADMIN),
        lambda site: codes.give(site, "member-01", "8302749165", by=ADMIN),
        lambda site: groups.save(site, "days", by=ADMIN),
        lambda site: groups.set_holidays(site, [], closed=False, by=ADMIN),
        lambda site: roster.preview(site, roster.read(b"name\nmember-02\n"), by=ADMIN),
        lambda site: authorisation.authorise(site, "member-01", by=ADMIN, consent=True),
    ],
)
def test_a_follower_refuses_local_changes(back, change):
    with pytest.raises(VeingateError, match="follows front"):
        change(back)


@pytest.mark.parametrize("difference", ["model", "optics"])
def test_a_different_reader_needs_its_own_enrolment_which_the_manager_still_governs(
    tmp_path, difference
):
    building = Building(tmp_path)
    front, back = building.front, building.add_door("back")
    if difference == "model":
        models.use(back, other_bundle(tmp_path / "bundle"), by=ADMIN)
    else:
        edit_settings(front, "[camera]", '[camera]\noptics = "wide"')
        edit_settings(back, "[camera]", '[camera]\noptics = "narrow"')
    enrol(front, "member-01", MEMBER)
    building.settle()
    assert (recognised(back, MEMBER), concerns(back)) == (None, {"needs_own_enrolment"})
    assert doors.needs_own_enrolment(front, *doors.paired(front))
    with pytest.raises(VeingateError, match="follows front"):
        enrol(back, "member-02", STRANGER)
    enrol(back, "member-01", MEMBER)
    building.restart(back)
    building.settle()
    assert recognised(back, MEMBER) == "member-01"
    privacy.remove_hands(front, "member-01", by=ADMIN)
    building.settle()
    assert back.store.hands.all() == []


def test_a_code_first_door_does_not_open_for_a_code_while_the_hand_is_on_its_way(building, back):
    edit_settings(back, 'entry = "hand"', 'entry = "code_then_hand"')
    privacy.remove_hands(building.front, "member-01", by=ADMIN)  # It is no real template.
    enrol(building.front, "member-02", MEMBER)
    codes.give(building.front, "member-02", "8302749165", by=ADMIN)
    while not (claim := codes.look_up(back, "8302749165")):
        building.step()
        building.deliver(building.waiting.pop(0))
    assert (back.store.hands.of(claim.person.id), claim.opens_alone) == ([], False)


def test_a_following_door_takes_no_newcomer_at_its_button_and_stays_shut_when_stale(building, back):
    privacy.remove_hands(building.front, "member-01", by=ADMIN)
    people.change(building.front, "member-01", by=ADMIN, administrator=True)
    building.clock.at = time.time()  # The simulated door starts at the host's time.
    for site in (building.front, back):
        site.confirm_clock(by=ADMIN)
    building.settle()
    with ExitStack() as stack:
        door = Doorway(stack, back)
        door.press("enroll")
        door.type(LONG_CODE)
        following.update(door.site, heard_at=building.clock.at - 4 * DAY)
        door.type(LONG_CODE)
    denials = [event.reason for event in door.events if event.event == "denied"]
    assert (denials, door.edges) == (["not_authorised", "list_stale"], [])


def test_entries_at_another_door_keep_a_hand_from_lapsing(building, back):
    building.settle(after=1000 * DAY)
    back.record("granted", back.person("member-01"))
    building.settle(after=3601)
    building.settle(after=200 * DAY)
    assert [upkeep.run(s).people_whose_hands_went for s in (building.front, back)] == [0, 0]
    building.settle(after=1000 * DAY)
    upkeep.run(building.front)
    building.settle()
    assert back.store.hands.all() == []


def test_a_restore_at_either_end_is_healed(building, back, tmp_path):
    front = building.front
    for site in (front, back):
        backup.take(site, site.folder.with_suffix(".backup"), PASSPHRASE, by=ADMIN)
    add_with_opaque_hand(front, "member-02")
    people.revoke(front, "member-01", by=ADMIN)
    building.settle()
    restore_in_place(back, tmp_path / "back.backup")
    assert states(back) == {"member-01": "revoked"}
    building.settle()
    assert contents(back) == contents(front)
    restore_in_place(front, tmp_path / "front.backup")
    building.settle()
    assert (states(back), door_states(building)) == ({"member-01": "revoked"}, ["up_to_date"])


def test_bans_and_erasure_outlive_a_manager_that_has_forgotten_them(building, back, tmp_path):
    front = building.front
    people.add(front, "member-02", by=ADMIN)
    front.store.db.copy_to(tmp_path / "old-card.db")
    people.revoke(front, "member-01", by=ADMIN)
    privacy.erase(front, "member-02", by=ADMIN)
    building.settle()
    front.close()
    shutil.copy(tmp_path / "old-card.db", front.folder / DATABASE)
    building.restart_manager()
    building.settle()
    assert states(front) == {"member-01": "active", "member-02": "active"}
    assert states(back) == {"member-01": "revoked"}


def test_a_removed_door_is_told_nothing_more_even_after_a_restore(building, back, tmp_path):
    front = building.front
    backup.take(front, tmp_path / "front.backup", PASSPHRASE, by=ADMIN)
    pairing.remove_door(front, "BACK", by=ADMIN)
    front.close()
    (front.folder / DATABASE).unlink()
    restore_in_place(front, tmp_path / "front.backup")
    building.history.clear()
    building.settle()
    assert {kind for _, kind, _ in building.history} == {Ask}
    pairing.leave(back, by=ADMIN)
    assert files_holding(back.folder, b"member-01") == []
    assert back.store.codes.key.secret != front.store.codes.key.secret


def test_a_door_that_was_never_added_gets_no_answer(building, tmp_path):
    door = named_site(tmp_path / "back")
    pairing.follow(door, own_card(building.front), by=ADMIN)
    building.restart(door)
    building.settle()
    assert (states(door), concerns(door)) == ({}, {"manager_silent"})


def test_one_damaged_hand_holds_up_nothing_else(building):
    front = building.front
    front.store.db.execute("update hands set sealed = ?", Key.random().secret)
    add_with_opaque_hand(front, "member-02")
    back = building.add_door("back")
    building.settle()
    assert (len(back.store.people), len(back.store.hands.all())) == (2, 1)
    assert door_states(building) == ["receiving_hands"]


ACTS = {
    "add": lambda site, name, by: add_with_opaque_hand(site, name, template=name.encode()),
    "code": lambda site, name, by: codes.give(site, name, f"493817026{name[-1]}", by=by),
    "suspend": people.suspend,
    "revoke": people.revoke,
    "reinstate": people.reinstate,
    "erase": privacy.erase,
    "remove_hands": privacy.remove_hands,
    "remove_codes": codes.remove_all,
}
NETWORK = ("carry", "carry", "lose", "replay", "restart_door", "restart_manager")


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from([*ACTS, *NETWORK]), st.integers(0, 99)), min_size=25))
def test_whatever_the_broker_does_the_copy_ends_whole_and_no_ban_is_lifted_by_it(story):
    with tempfile.TemporaryDirectory() as folder:
        building = Building(Path(folder))
        front, back = building.front, building.add_door("back")
        for number in range(3):
            ACTS["add"](front, f"member-0{number}", ADMIN)
        kept_out = set()
        for act, number in story:
            if act in ACTS:
                with suppress(VeingateError):
                    ACTS[act](front, f"member-0{number % 3}", by=ADMIN)
                if act == "reinstate":
                    kept_out = None  # From here on, an older letter may rightly lift a ban.
            elif act == "carry":
                for letter in building.take_letters()[:: 1 if number % 2 else -1]:
                    building.deliver(letter)
            elif act == "lose":
                building.take_letters()
            elif act == "replay" and building.history:
                building.deliver(building.history[number % len(building.history)])
            elif act == "restart_door":
                building.restart(back)
            elif act == "restart_manager":
                building.restart_manager()
            building.step(number % 4)
            if kept_out is not None:
                kept_out |= {p.id for p in back.store.people.search() if p.standing != "active"}
                assert all(entry.decide(back, person_id).reason for person_id in kept_out)
        building.settle()
        building.settle()
        assert contents(back) == contents(front)
        assert door_states(building) == ["up_to_date"]
