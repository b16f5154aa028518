import os
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlite_utils import Migrations

from support.sites import ADMIN, PASSPHRASE, add_with_opaque_hand, files_holding, make_site
from veingate.errors import VeingateError
from veingate.site import backup, people, upkeep
from veingate.site.site import Site
from veingate.store import migrations, store
from veingate.store.files import StoreError


def behind_its_back(site, sql):
    with closing(sqlite3.connect(site.store.db.path, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def test_nothing_in_a_site_is_readable_by_others_or_in_the_clear(tmp_path):
    before = os.umask(0)
    try:
        site = make_site(tmp_path / "site")
        add_with_opaque_hand(site, "member-01", b"the pattern of a hand")
        backup.take(site, site.folder / "saved", PASSPHRASE, by=ADMIN)
        upkeep.run(site)
    finally:
        os.umask(before)
    paths = [site.folder, *site.folder.rglob("*")]
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert not files_holding(site.folder, b"the pattern of a hand")
    assert not files_holding(site.folder, PASSPHRASE.encode())


def test_a_hand_cannot_be_moved_to_another_person(site):
    add_with_opaque_hand(site, "member-01")
    behind_its_back(site, "update hands set person = 'somebody else'")
    with pytest.raises(StoreError, match="damaged"):
        site.store.hands.templates(site.store.hands.all()[0])


@pytest.mark.parametrize(
    ("edit", "found"),
    [
        ("update audit set event = 'granted' where id = 3", "entry 3"),
        ("update audit set at = at - 1 where id = 3", "entry 3"),
        ("update audit set administrator = null where id = 3", "entry 3"),
        ("delete from audit where id = 3", "entry 4"),
        ("delete from audit where id = 1", "entry 2"),
        ("delete from audit where id = 5", "removed"),
        ("delete from audit", "removed"),
        ("delete from state where name = 'audit_ends'", "entry 1"),
        ("update administrators set name = 'admin-02'", "name was changed"),
    ],
)
def test_tampering_with_the_audit_trail_shows_and_keeps_showing(site, edit, found):
    for number in range(4):
        people.add(site, f"member-{number}", by=ADMIN)
    assert site.store.audit.tampering() is None
    behind_its_back(site, edit)
    assert found in site.store.audit.tampering()
    site.record("started")
    assert found in site.store.audit.tampering()


def test_writers_take_turns(site):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: people.add(site, f"member-{n}", by=ADMIN), range(40)))
    assert len(site.store.people) == 40
    assert site.store.audit.tampering() is None


def test_a_reader_never_waits_and_a_writer_gives_up_with_a_reason(site):
    other = Site.open(site.folder, site.clock)
    other.store.db.patience_s = 0.01
    with site.write():
        people.add(site, "member-01", by=ADMIN)
        assert len(other.store.people) == 0
        with pytest.raises(StoreError) as raised:
            other.record("started")
    assert raised.value.reason == "store_busy"


def test_a_full_disk_saves_nothing_of_the_change_and_passes(site):
    site.store.db.connection.execute("pragma max_page_count = 1")
    with pytest.raises(StoreError, match="disk is full") as raised, site.write():
        add_with_opaque_hand(site, "member-01")
    assert raised.value.reason == "storage_failed"
    assert len(site.store.people) == 0
    site.close()
    add_with_opaque_hand(site, "member-01")
    assert site.store.audit.tampering() is None


def test_a_damaged_store_is_reported_and_left_alone(site, tmp_path):
    add_with_opaque_hand(site, "member-01")
    ((page,),) = behind_its_back(site, "select rootpage from sqlite_master where name = 'people'")
    site.close()
    with site.store.db.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    damaged = site.store.db.path.read_bytes()
    for act in (
        people.listing,
        lambda site: backup.take(site, tmp_path / "b", PASSPHRASE, by=ADMIN),
    ):
        with pytest.raises(StoreError) as raised:
            act(site)
        assert raised.value.reason == "store_damaged"
    site.close()
    assert site.store.db.path.read_bytes() == damaged


def test_the_format_version_counts_the_migrations():
    assert len(migrations.migrations._migrations) == store.FORMAT_VERSION


def test_a_store_from_a_newer_release_is_refused(site):
    behind_its_back(site, "pragma user_version = 999")
    with pytest.raises(VeingateError, match="Upgrade veingate"):
        Site.open(site.folder)


def test_a_migration_is_all_or_nothing_and_keeps_a_copy(site, monkeypatch):
    people.add(site, "member-01", by=ADMIN)
    version, later, failures = store.FORMAT_VERSION, Migrations("later"), ["power cut"]

    @later()
    def add_notes(db):
        db["notes"].create({"text": str})
        if failures:
            raise RuntimeError(failures.pop())

    monkeypatch.setattr(migrations, "migrations", later)
    monkeypatch.setattr(store, "FORMAT_VERSION", version + 1)
    with pytest.raises(RuntimeError):
        Site.open(site.folder)
    assert behind_its_back(site, "pragma user_version") == [(version,)]
    assert Site.open(site.folder).person("member-01")
    assert behind_its_back(site, "select count(*) from notes") == [(0,)]
    assert files_holding(site.folder / "set-aside", b"member-01") == [f"format-{version}.db"]
