import pytest

from support.sites import ADMIN, LONG_CODE, add_with_opaque_hand, edit_settings, files_holding
from veingate.errors import VeingateError
from veingate.site import codes, people


@pytest.fixture(autouse=True)
def member(site):
    return people.add(site, "member-01", by=ADMIN)


def test_a_long_code_opens_alone_and_is_not_kept_readable(site, member):
    assert codes.give(site, "member-01", "4938 170-265", by=ADMIN)
    claim = codes.look_up(site, LONG_CODE)
    assert (claim.person.id, claim.opens_alone) == (member.id, True)
    assert codes.look_up(site, "4938170266") is None
    assert not files_holding(site.folder, LONG_CODE.encode())


@pytest.mark.parametrize(
    ("code", "with_hand"), [("4938", False), ("4938170", False), (LONG_CODE, True)]
)
def test_a_code_meant_to_come_before_a_hand_never_opens_alone(site, code, with_hand):
    assert not codes.give(site, "member-01", code, by=ADMIN, with_hand=with_hand)
    edit_settings(site, "false_accept = 1e-4", "false_accept = 1e-2")
    assert not codes.look_up(site, code).opens_alone


def test_a_stricter_site_stops_a_code_that_is_now_too_short(site):
    codes.give(site, "member-01", "49381702", by=ADMIN)
    edit_settings(site, "false_accept = 1e-4", "false_accept = 1e-5")
    assert not codes.look_up(site, "49381702").opens_alone


def test_where_codes_come_first_only_people_without_hands_enter_by_code_alone(site):
    edit_settings(site, 'entry = "hand"', 'entry = "code_then_hand"')
    add_with_opaque_hand(site, "member-02")
    codes.give(site, "member-01", LONG_CODE, by=ADMIN)
    codes.give(site, "member-02", "7205938461", by=ADMIN)
    assert codes.look_up(site, LONG_CODE).opens_alone
    assert not codes.look_up(site, "7205938461").opens_alone


@pytest.mark.parametrize(
    "code", ["", "123", "1" * 33, "4.93817E+09", "11111111", "1234567890", "٤٩٣٨"]
)
def test_bad_codes_are_refused(site, code):
    with pytest.raises(VeingateError):
        codes.give(site, "member-01", code, by=ADMIN)
    assert len(site.store.codes) == 0


def test_a_code_has_one_owner_until_it_is_removed(site):
    other = people.add(site, "member-02", by=ADMIN)
    codes.give(site, "member-01", LONG_CODE, by=ADMIN)
    with pytest.raises(VeingateError, match="Somebody else"):
        codes.give(site, "member-02", LONG_CODE, by=ADMIN)
    codes.remove_all(site, "member-01", by=ADMIN)
    assert codes.look_up(site, LONG_CODE) is None
    codes.give(site, "member-02", LONG_CODE, by=ADMIN)
    assert codes.look_up(site, LONG_CODE).person.id == other.id
