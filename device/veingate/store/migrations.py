"""The store's format, one migration a version. Never edit one that has been released.

Imported only when a store is behind: sqlite-utils loads NumPy, which most commands do without.
"""

import sqlite3

from sqlite_utils import Database, Migrations

migrations = Migrations("veingate")


@migrations()
def v1_people_hands_and_audit_trail(db: Database) -> None:
    for statement in (
        "create table state (name text primary key, value blob not null)",
        "create table models (kind text primary key, files blob not null)",
        "create table people (id text primary key, name_key text not null unique,"
        " generation integer not null, record blob not null)",
        "create index people_by_generation on people (generation)",
        # SQLite keeps a row's first 4 kB in a page shared with other rows, where stale copies
        # outlive a delete. The padding pushes the templates into pages that a delete zeroes.
        "create table hands (id text primary key, person text not null, kind text not null,"
        " enrolled_at real not null, optics text, padding blob default (zeroblob(4096)),"
        " sealed blob not null)",
        "create index hands_by_person on hands (person, kind, id, enrolled_at, optics)",
        "create table codes (digest blob primary key, person text not null,"
        " alone integer not null)",
        "create index codes_by_person on codes (person)",
        "create table groups (name_key text primary key, record blob not null)",
        "create table ledger (id text primary key, record blob not null)",
        "create table administrators (id text primary key, name text not null)",
        "create table audit (id integer primary key, at real not null, event text not null,"
        " person text, administrator text, details text not null, mac blob not null)",
        "create index audit_by_time on audit (at)",
        "create index audit_by_event on audit (event, at)",
        "create index audit_by_person on audit (person, at) where person is not null",
    ):
        db.execute(statement)


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Apply every pending migration, or none."""
    db = Database(connection, execute_plugins=False)
    with db.atomic():
        migrations.apply(db)
        db.execute(f"pragma user_version = {version}")
