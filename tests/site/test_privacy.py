import random

import pytest

from support.sites import (
    ADMIN,
    LONG_CODE,
    PASSPHRASE,
    add_with_opaque_hand,
    files_holding,
    refusal,
)
from veingate.site import authorisation, backup, codes, log, people, privacy, upkeep
from veingate.site.site import Site
from veingate.store.files import StoreError


def stored_scraps(site, person):
    (sealed,) = site.store.db.rows("select sealed from hands where person = ?", person.id)
    return [sealed[0][start : start + 24] for start in range(0, len(sealed[0]) - 24, 3000)]


def test_a_byte_scan_finds_nothing_of_the_erased_while_the_door_has_the_store_open(site):
    rng = random.Random(1)
    names = [f"Member-{rng.getrandbits(40):x}" for _ in range(150)]
    with site.write():
        for name in names:
            person = add_with_opaque_hand(site, name, rng.randbytes(rng.choice([200, 8000])))
            site.record("granted", person, by=name)
    elsewhere = Site.open(site.folder, site.clock)
    site.store.set_copy_aside("before-restore")
    for name in rng.sample(names, 15):
        scraps = [name.encode(), name.lower().encode(), *stored_scraps(site, site.person(name))]
        authorisation.offer(site, authorisation.authorise(site, name, by=ADMIN, consent=True))
        assert files_holding(site.folder, scraps[0])
        privacy.erase(elsewhere, name, by=ADMIN)
        assert not [scrap for scrap in scraps if files_holding(site.folder, scrap)]
        assert authorisation.pending(site) is None
    assert site.store.audit.tampering() is None


def test_an_erased_persons_entries_stay_without_a_name_and_their_id_is_not_reused(site):
    person = people.add(site, "member-01", by=ADMIN)
    site.record("granted", person)
    privacy.erase(site, "member-01", by=ADMIN)
    assert people.add(site, "member-01", by=ADMIN).id != person.id
    (granted,) = log.events(site, event="granted")
    assert (granted["person"], granted["person_id"]) == (None, person.id)


def test_erasure_reaches_the_name_under_which_somebody_once_acted(site):
    people.add(site, "newcomer-01", by=ADMIN, administrator=True)
    site.record("enrolment_authorised", by="newcomer-01")
    people.rename(site, "newcomer-01", "member-01", by=ADMIN)
    privacy.erase(site, "member-01", by=ADMIN)
    assert not files_holding(site.folder, b"newcomer-01")


def test_erasure_lists_the_backups_that_hold_the_person(site, tmp_path):
    backup.take(site, tmp_path / "before", PASSPHRASE, by=ADMIN)
    site.clock.at += 60
    people.add(site, "member-01", by=ADMIN)
    scheduled = upkeep.run(site).backup_taken
    (holding,) = privacy.erase(site, "member-01", by=ADMIN)
    assert holding.path == str(scheduled)
    assert backup.kept_until(site, holding) == site.clock.at + 35 * 86_400
    assert not files_holding(site.folder, b"member-01")


def test_an_erasure_held_up_by_a_reader_says_so_and_upkeep_finishes_it(site):
    people.add(site, "member-01", by=ADMIN)
    site.store.db.connection.execute("pragma busy_timeout = 10")
    reader = Site.open(site.folder, site.clock)
    with reader.store.db.read():
        assert len(reader.store.people) == 1
        with pytest.raises(StoreError, match="veingate upkeep"):
            privacy.erase(site, "member-01", by=ADMIN)
    upkeep.run(site)
    assert not files_holding(site.folder, b"member-01")


def test_withdrawing_consent_deletes_the_hands_and_keeps_the_other_way_in(site):
    scraps = stored_scraps(site, add_with_opaque_hand(site, "member-01"))
    codes.give(site, "member-01", LONG_CODE, by=ADMIN)
    privacy.remove_hands(site, "member-01", by=ADMIN)
    assert not [scrap for scrap in scraps if files_holding(site.folder, scrap)]
    assert codes.look_up(site, LONG_CODE).opens_alone
    assert refusal(site, "member-01") is None


def test_a_persons_records_hold_their_entries_and_nobody_elses(site):
    site.record("granted", add_with_opaque_hand(site, "member-01"))
    site.record("granted", add_with_opaque_hand(site, "member-02"))
    held = privacy.records(site, "member-01")
    assert [event["event"] for event in held["log"]] == ["person_added", "granted"]
    assert held["last_entry_at"] == "2027-03-01T09:00:00+01:00"
    assert len(held["hands"]) == 1
    assert "member-02" not in str(held)
