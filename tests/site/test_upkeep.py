from datetime import date

import pytest

from support.sites import ADMIN, DAY, PASSPHRASE, FakeClock, add_with_opaque_hand, edit_settings
from veingate.site import backup, log, people, status, upkeep


def with_hands(site):
    return [listed.person.name for listed in people.listing(site) if listed.hands]


def after(site, days):
    site.clock.at += days * DAY
    return upkeep.run(site)


def concerns(site):
    return [concern.reason for concern in status.concerns(site) if concern.reason != "disk_low"]


def test_hands_go_a_month_after_membership_or_after_three_unused_years(site):
    add_with_opaque_hand(site, "expiring", until=date(2027, 3, 10))
    add_with_opaque_hand(site, "lifelong", until=date.max)
    for name in ("regular", "revoked", "suspended"):
        add_with_opaque_hand(site, name)
    people.revoke(site, "revoked", by=ADMIN)
    people.suspend(site, "suspended", by=ADMIN)
    assert after(site, 29).people_whose_hands_went == 0
    after(site, 2)
    assert with_hands(site) == ["expiring", "lifelong", "regular", "suspended"]
    after(site, 10)
    assert with_hands(site) == ["lifelong", "regular", "suspended"]
    assert [(e["person"], e["reason"]) for e in log.events(site, event="hands_removed")] == [
        ("revoked", "membership_ended"),
        ("expiring", "membership_ended"),
    ]
    site.record("granted", site.person("regular"))
    after(site, 1060)
    assert with_hands(site) == ["regular"]


@pytest.mark.parametrize(("days", "synchronised"), [(3653, True), (1200, False)])
def test_nothing_is_deleted_on_the_word_of_an_untrusted_clock(site, days, synchronised):
    add_with_opaque_hand(site, "member-01", until=date(2027, 12, 31))
    site.clock.synchronised = synchronised
    assert after(site, days) == upkeep.Done(0, 0, None, 0)
    assert "clock_untrusted" in concerns(site)


def test_the_log_is_bounded_by_age_and_by_size_and_stays_verifiable(site):
    edit_settings(site, "log_entries = 1_000_000", "log_entries = 1000")
    with site.write():
        for _ in range(3500):
            site.record("denied", reason="unknown_hand")
    assert upkeep.run(site).log_entries_removed == 2501
    assert site.store.audit.tampering() is None
    after(site, 367)
    assert [event["event"] for event in log.events(site)] == ["log_pruned"]
    assert site.store.audit.tampering() is None


def test_backups_follow_their_schedule_once_there_is_a_passphrase(site, tmp_path):
    people.add(site, "member-01", by=ADMIN)
    assert upkeep.run(site).backup_taken is None
    assert concerns(site) == ["no_backup"]
    backup.take(site, tmp_path / "first", PASSPHRASE, by=ADMIN)
    taken = [after(site, 1).backup_taken for _ in range(60)]
    assert [day for day, path in enumerate(taken) if path] == list(range(0, 60, 7))
    assert sorted((site.folder / "backups").iterdir()) == list(filter(None, taken[28:]))
    assert (tmp_path / "first").exists()
    assert concerns(site) == []
    site.clock.at += 10 * DAY
    assert concerns(site) == ["backup_overdue"]


def test_what_a_killed_backup_left_behind_expires_too(site, tmp_path):
    backup.take(site, tmp_path / "first", PASSPHRASE, by=ADMIN)
    unrecorded = upkeep.run(site).backup_taken
    site.store.state.delete(backup.TAKEN)
    unrecorded.with_name(f".{unrecorded.name}.partial").touch()
    newest = after(site, 40).backup_taken
    assert list(newest.parent.iterdir()) == [newest]


def test_a_missing_mirror_stops_no_revocation_and_catches_up(site, tmp_path):
    edit_settings(site, '# ledger_mirror = "/mnt/veingate', f'ledger_mirror = "{tmp_path}/usb')
    people.add(site, "member-01", by=ADMIN)
    assert people.revoke(site, "member-01", by=ADMIN).standing == "revoked"
    assert "ledger_behind" in concerns(site)
    (tmp_path / "usb").mkdir()
    upkeep.run(site)
    assert "ledger_behind" not in concerns(site)


def test_a_rehearsal_leaves_no_mark(site, tmp_path):
    edit_settings(site, '# ledger_mirror = "/mnt/veingate', f'ledger_mirror = "{tmp_path}')
    edit_settings(site, 'folder = "backups"', f'folder = "{tmp_path}/backups"')
    people.add(site, "member-01", by=ADMIN)
    backup.take(site, tmp_path / "first", PASSPHRASE, by=ADMIN)
    copy = site.rehearse_in(tmp_path / "copy", FakeClock())
    people.revoke(copy, "member-01", by=ADMIN)
    after(copy, 100)
    assert site.person("member-01").standing == "active"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "first", "site"]


def test_those_who_often_need_a_second_try_are_listed(site):
    struggling, fine = (people.add(site, name, by=ADMIN) for name in ("member-01", "member-02"))
    for visit in range(10):
        for person in (struggling, fine):
            site.clock.at += 3600
            if person is struggling or visit == 0:
                site.record("denied", reason="unknown_hand")
            site.clock.at += 4
            site.record("granted", person)
    assert [(p.name, why) for p, why in status.should_enrol_again(site)] == [
        ("member-01", "often_refused")
    ]


def test_a_site_that_needs_more_than_its_model_can_promise_is_warned(site):
    add_with_opaque_hand(site, "member-01")
    assert "too_many_hands_for_model" not in concerns(site)
    edit_settings(site, "false_accept = 1e-4", "false_accept = 1e-9")
    assert "too_many_hands_for_model" in concerns(site)
    edit_settings(site, 'entry = "hand"', 'entry = "code_then_hand"')
    assert "too_many_hands_for_model" in concerns(site)
    edit_settings(site, "false_accept = 1e-9", "false_accept = 1e-6")
    assert "too_many_hands_for_model" not in concerns(site)
