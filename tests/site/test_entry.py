from datetime import date

import pytest

from support.sites import ADMIN, DAY, add_with_opaque_hand, instant, refusal
from veingate.errors import VeingateError
from veingate.site import entry, groups, people, privacy
from veingate.site.site import Site


@pytest.fixture
def office(site):
    groups.save(site, "Office", by=ADMIN, hours="mon-fri 08:00-18:00")
    people.add(site, "by-day", by=ADMIN, groups=("office",))
    people.add(site, "always", by=ADMIN, until=date(2027, 12, 31))
    people.add(site, "lapsed", by=ADMIN, until=date(2027, 2, 27))
    return site


def refusals(site):
    return [refusal(site, name) for name in ("by-day", "always", "lapsed")]


def test_hours_and_holidays_bind_only_those_with_hours(office):
    assert refusals(office) == [None, None, "expired"]
    groups.set_holidays(office, [date(2027, 3, 1)], closed=True, by=ADMIN)
    assert refusals(office) == ["holiday", None, "expired"]
    office.clock.at += 10 * 3600
    assert refusals(office) == ["outside_hours", None, "expired"]


def test_first_and_last_days_are_whole_days_in_the_sites_zone(site):
    people.add(site, "guest", by=ADMIN, starts=date(2027, 3, 2), until=date(2027, 3, 3))
    for when, expected in [
        ("2027-03-01T23:59:59", "not_started"),
        ("2027-03-02T00:00:00", None),
        ("2027-03-03T23:59:59", None),
        ("2027-03-04T00:00:00", "expired"),
    ]:
        site.clock.at = instant(f"{when}+01:00")
        assert refusal(site, "guest") == expected


@pytest.mark.parametrize("synchronised", [True, False])
@pytest.mark.parametrize("wrong", ["1970-01-01", "2027-02-22", "2037-03-02"])
def test_a_wrong_clock_has_a_defined_result_until_it_is_put_right(office, wrong, synchronised):
    right = office.clock.at
    office.clock.at, office.clock.synchronised = instant(f"{wrong}T09:00+01:00"), synchronised
    office.record("started")
    assert refusals(office) == ["clock_untrusted", None, "expired"]
    office.clock.at, office.clock.synchronised = right + 3600, True
    assert refusals(office) == [None, None, "expired"]


def test_memberships_run_out_on_a_door_that_never_meets_a_time_server(office):
    office.clock.synchronised = False
    office.clock.at += 400 * DAY
    assert refusals(office) == ["clock_untrusted", "expired", "expired"]


def test_an_administrators_word_for_the_time_lasts_until_the_clock_jumps(office):
    office.clock.synchronised = False
    office.confirm_clock(by=ADMIN)
    assert refusal(office, "by-day") is None
    office.clock.at += 600
    assert refusal(office, "by-day") == "clock_untrusted"
    office.clock.at = 0
    with pytest.raises(VeingateError, match="1970"):
        office.confirm_clock(by=ADMIN)


def test_any_one_group_is_enough(office):
    groups.save(office, "weekend", by=ADMIN, hours="sat-sun 10-16")
    people.change(office, "by-day", by=ADMIN, groups=("office", "weekend"))
    office.clock.at = instant("2027-03-06T11:00+01:00")
    assert refusal(office, "by-day") is None


def test_people_and_groups_can_be_limited_to_doors(office):
    people.change(office, "always", by=ADMIN, doors=("workshop",))
    groups.save(office, "office", by=ADMIN, doors=("workshop",))
    assert refusals(office)[:2] == ["wrong_door", "wrong_door"]
    people.change(office, "always", by=ADMIN, doors=("workshop", "Door"))
    assert refusal(office, "always") is None


def test_open_house_needs_a_keyholder_and_a_trusted_clock_and_has_an_end(office):
    groups.save(office, "keyholders", by=ADMIN, open_house="mon 08:30-12:00")
    keyholder = people.add(office, "keyholder", by=ADMIN, groups=("keyholders",))

    def until(person=keyholder):
        return entry.decide(office, person.id).open_house_until

    assert until() == instant("2027-03-01T12:00+01:00")
    assert until(office.person("always")) is None
    office.clock.synchronised = False
    assert until() is None
    office.clock.synchronised = True
    people.suspend(office, "keyholder", by=ADMIN)
    assert until() is None


def test_a_group_with_people_in_it_cannot_be_removed(office):
    with pytest.raises(VeingateError, match="by-day"):
        groups.remove(office, "office", by=ADMIN)


def test_a_change_through_another_connection_counts_between_match_and_grant(site):
    person = add_with_opaque_hand(site, "member-01")
    (matched,) = site.store.hands.of(person.id)
    elsewhere = Site.open(site.folder, site.clock)
    for act, expected in [
        (people.suspend, "suspended"),
        (people.reinstate, None),
        (people.revoke, "revoked"),
        (people.suspend, "revoked"),
        (people.reinstate, None),
        (privacy.remove_hands, "unknown_hand"),
        (privacy.erase, "unknown_hand"),
    ]:
        act(elsewhere, "member-01", by=ADMIN)
        assert entry.decide(site, person.id, matched.id).reason == expected
