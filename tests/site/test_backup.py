import resource
import shutil
import threading
from contextlib import contextmanager
from datetime import date
from functools import cache

import pytest

from support.sites import (
    ADMIN,
    LONG_CODE,
    PASSPHRASE,
    FakeClock,
    add_with_opaque_hand,
    edit_settings,
    make_site,
    refusal,
    states,
)
from veingate.errors import VeingateError
from veingate.site import backup, codes, groups, log, people, privacy, restore, upkeep
from veingate.site.site import Site
from veingate.store import archive
from veingate.store.files import StoreError


@pytest.fixture(autouse=True)
def remember_derived_keys(monkeypatch):
    monkeypatch.setattr(archive, "_private_key", cache(archive._private_key))


@pytest.fixture
def saved(site, tmp_path):
    for name in ("erased", "kept", "lost-card", "revoked", "withdrew"):
        add_with_opaque_hand(site, name)
    codes.give(site, "lost-card", LONG_CODE, by=ADMIN)
    backup.take(site, tmp_path / "saved", PASSPHRASE, by=ADMIN)
    return tmp_path / "saved"


def bring_back(folder, file, passphrase=PASSPHRASE, **options):
    with restore.prepare(folder, file, passphrase, clock=FakeClock(), **options) as ready:
        ready.apply(by=ADMIN)
    return Site.open(folder, FakeClock())


def take_rights_away(site):
    privacy.erase(site, "erased", by=ADMIN)
    people.revoke(site, "revoked", by=ADMIN)
    codes.remove_all(site, "lost-card", by=ADMIN)
    privacy.remove_hands(site, "withdrew", by=ADMIN)


def assert_rights_stay_away(site):
    assert [(p.person.name, p.state, p.hands, p.codes) for p in people.listing(site)] == [
        ("kept", "active", 1, 0),
        ("lost-card", "active", 1, 0),
        ("revoked", "revoked", 1, 0),
        ("withdrew", "active", 0, 0),
    ]
    assert site.store.audit.tampering() is None


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("initialised", [False, True])
def test_a_new_device_makes_the_same_decisions_from_file_and_passphrase(
    site, tmp_path, initialised
):
    edit_settings(site, "Europe/Berlin", "Asia/Tokyo")
    groups.save(site, "morning", by=ADMIN, hours="08-12")
    with site.write():
        for n in range(200):
            terms = [{}, {"groups": ("morning",)}, {"until": date(2027, 1, 1)}][n % 3]
            add_with_opaque_hand(site, f"member-{n}", bytes([n]) * 8000, **terms)
    codes.give(site, "member-0", LONG_CODE, by=ADMIN)
    backup.take(site, tmp_path / "saved", PASSPHRASE, by=ADMIN)
    content = (tmp_path / "saved").read_bytes()
    assert not [word for word in (b"member-", b"SQLite", b"Tokyo") if word in content]
    if initialised:
        make_site(tmp_path / "new").close()
    new = bring_back(tmp_path / "new", tmp_path / "saved")

    def everything(site):
        templates = [site.store.hands.templates(hand) for hand in site.store.hands.all()]
        return [refusal(site, name) for name in states(site)], templates

    assert everything(new) == everything(site)
    assert refusal(new, "member-1") == "outside_hours"
    assert codes.look_up(new, LONG_CODE).person.name == "member-0"
    assert upkeep.run(new).backup_taken


def test_restoring_under_a_running_door_keeps_bans_and_the_audit_trail(site, saved):
    take_rights_away(site)
    people.add(site, "later", by=ADMIN)
    generation = site.store.state.generation
    bring_back(site.folder, saved)
    assert_rights_stay_away(site)
    assert site.store.state.generation > generation
    assert [event["event"] for event in log.events(site, last=2)] == ["person_added", "restored"]


def test_a_blank_device_with_the_ledger_keeps_bans_and_passes_them_on(site, saved, tmp_path):
    take_rights_away(site)
    new = bring_back(tmp_path / "new", saved, ledger_copy=site.folder / "ledger.jsonl")
    assert_rights_stay_away(new)
    assert_rights_stay_away(bring_back(new.folder, saved))


def test_the_mirror_is_found_from_the_backups_own_settings(site, saved, tmp_path):
    edit_settings(site, '# ledger_mirror = "/mnt/veingate', f'ledger_mirror = "{tmp_path}')
    backup.take(site, saved, PASSPHRASE, by=ADMIN)
    take_rights_away(site)
    shutil.rmtree(site.folder)
    assert_rights_stay_away(bring_back(tmp_path / "new", saved))


def test_another_sites_ledger_is_refused(saved, tmp_path):
    other = make_site(tmp_path / "other")
    with pytest.raises(VeingateError, match="not the ledger of this site"):
        bring_back(tmp_path / "new", saved, ledger_copy=other.folder / "ledger.jsonl")


@pytest.mark.parametrize(
    ("name", "content"),
    [("veingate.db", b"x" * 5000), ("veingate.db", b""), ("veingate.key", b"x")],
)
def test_a_damaged_site_is_set_aside_and_restored_with_its_bans(site, saved, name, content):
    take_rights_away(site)
    site.close()
    (site.folder / name).write_bytes(content)
    with pytest.raises(StoreError, match="veingate restore"):
        Site.open(site.folder)
    bring_back(site.folder, saved)
    assert_rights_stay_away(site)
    assert list((site.folder / "set-aside").glob("damaged-*.db"))


@pytest.mark.parametrize(
    ("spoil", "passphrase", "message"),
    [
        (lambda content: content, "another passphrase", "passphrase does not open"),
        (lambda content: content[:30], PASSPHRASE, "cut off"),
        (lambda content: content[: len(content) // 2], PASSPHRASE, "cut off"),
        (lambda content: content[:-32], PASSPHRASE, "cut off"),
        (lambda c: c[:9000] + bytes([c[9000] ^ 1]) + c[9001:], PASSPHRASE, "damaged"),
        (lambda content: b"", PASSPHRASE, "not a backup"),
    ],
)
def test_a_wrong_passphrase_or_a_bad_file_changes_nothing(site, saved, spoil, passphrase, message):
    people.add(site, "later", by=ADMIN)
    site.close()
    before = {path: path.read_bytes() for path in site.folder.iterdir()}
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(VeingateError, match=message):
        bring_back(site.folder, saved, passphrase)
    assert {path: path.read_bytes() for path in site.folder.iterdir()} == before


def test_a_full_disk_loses_neither_the_last_backup_nor_the_site(site, saved):
    people.add(site, "later", by=ADMIN)
    before = saved.read_bytes()
    with files_limited_to(100_000):
        with pytest.raises(StoreError, match="disk has room"):
            backup.take(site, saved, PASSPHRASE, by=ADMIN)
        with pytest.raises(StoreError, match="disk has room"):
            bring_back(site.folder, saved)
    assert saved.read_bytes() == before
    assert "later" in states(site)


def test_a_backup_taken_during_writes_is_consistent(site, saved, tmp_path):
    stop = threading.Event()

    def add_pairs():
        for number in range(10_000):
            with site.write():
                add_with_opaque_hand(site, f"first-{number}")
                add_with_opaque_hand(site, f"second-{number}")
            if stop.wait(0.005):
                return

    writer = threading.Thread(target=add_pairs)
    writer.start()
    backup.take(site, saved, PASSPHRASE, by=ADMIN)
    stop.set()
    writer.join()
    new = bring_back(tmp_path / "new", saved)
    assert len(new.store.people) == len(new.store.hands.all())
    assert len(new.store.people) % 2 == 1
    assert new.store.audit.tampering() is None


def test_a_scheduled_backup_opens_with_the_latest_passphrase(site, saved, tmp_path):
    assert not backup.take(site, saved, PASSPHRASE, by=ADMIN)
    assert backup.take(site, saved, "a newer passphrase", by=ADMIN)
    new = bring_back(tmp_path / "new", upkeep.run(site).backup_taken, "a newer passphrase")
    assert states(new) == states(site)


def test_a_backup_overwrites_nothing_but_a_backup(site):
    with pytest.raises(VeingateError, match="is not a backup"):
        backup.take(site, site.folder / "veingate.key", PASSPHRASE, by=ADMIN)
