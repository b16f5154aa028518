"""Administrators and tokens, from the command line and through a restore."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from support.commands import veingate_fixture  # noqa: F401
from support.consoles import PASSWORD
from support.sites import ADMIN, PASSPHRASE, files_holding
from veingate.console.sessions import (
    FAILURE_COUNTS_FOR_SECONDS,
    SESSION_SECONDS,
    Sessions,
    TooManyAttempts,
)
from veingate.site import log, logins, people, privacy
from veingate.site.site import Site


def names(veingate, kind):
    return [each["name"] for each in veingate(kind, "list", "--json").objects]


def test_the_first_administrator_is_made_on_the_command_line_and_the_last_stays(veingate):
    assert names(veingate, "admins") == []
    assert "VEINGATE_PASSWORD" in veingate("admins", "add", ADMIN, status=2).err
    assert "10 to" in veingate("admins", "add", ADMIN, typed="short", status=2).err
    veingate("admins", "add", ADMIN, typed=PASSWORD)
    assert "already" in veingate("admins", "add", "ADMIN-01", typed=PASSWORD, status=2).err
    assert "last administrator" in veingate("admins", "remove", ADMIN, status=2).err
    assert files_holding(Path("door"), PASSWORD.encode()) == []


@pytest.mark.parametrize("onto_a_new_card", [False, True])
def test_a_backup_carries_logins_but_never_revives_one(veingate, monkeypatch, onto_a_new_card):
    monkeypatch.setenv("VEINGATE_PASSPHRASE", PASSPHRASE)
    for name in (ADMIN, "admin-02"):
        veingate("admins", "add", name, typed=PASSWORD)
    kept = veingate("tokens", "add", "kept").out.strip()
    veingate("tokens", "add", "leaked")
    veingate("backup", "site.backup")
    veingate("admins", "remove", "admin-02")
    veingate("tokens", "revoke", "leaked")
    shutil.copy("door/ledger.jsonl", "mirror.jsonl")
    if onto_a_new_card:
        shutil.rmtree("door")
    veingate("restore", "site.backup", "--ledger", "mirror.jsonl", "--yes")
    assert (names(veingate, "admins"), names(veingate, "tokens")) == ([ADMIN], ["kept"])
    with closing(Site.open(Path("door"))) as site:
        assert logins.check_password(site, ADMIN, PASSWORD)
        assert logins.token_bearer(site, kept).endswith("via token kept")


def test_an_administrator_who_leaves_takes_their_tokens_and_can_be_erased(site):
    name = "volunteer-77"
    people.add(site, name, by=ADMIN)
    logins.add_administrator(site, name, PASSWORD, by=ADMIN)
    token = logins.add_token(site, "script", by=name)
    people.suspend(site, "member-02", by=logins.token_bearer(site, token))
    logins.remove_administrator(site, name, by=ADMIN)
    assert logins.token_bearer(site, token) is None
    privacy.erase(site, name, by=ADMIN)
    assert files_holding(site.folder, name.encode()) == []
    assert site.store.audit.tampering() is None


def test_guessing_pauses_and_a_session_ends(site):
    now = [0.0]
    sessions = Sessions(site, lambda: now[0])
    for _ in range(5):
        assert sessions.check(ADMIN, "a guess", "here") is None
    with pytest.raises(TooManyAttempts):
        sessions.check(ADMIN.upper(), PASSWORD, "elsewhere")
    now[0] += FAILURE_COUNTS_FOR_SECONDS
    session = sessions.begin(sessions.check(ADMIN, PASSWORD, "here"))
    assert sessions.find(session.id) is session
    now[0] += SESSION_SECONDS
    assert sessions.find(session.id) is None
    assert len(list(log.events(site, event="sign_in_refused"))) == 5


def test_one_address_cannot_try_name_after_name(site, monkeypatch):
    monkeypatch.setattr("veingate.console.sessions.FAILURES_AN_ADDRESS", 3)
    sessions = Sessions(site)
    for number in range(3):
        sessions.check(f"guess-{number}", PASSWORD, "here")
    with pytest.raises(TooManyAttempts):
        sessions.check(ADMIN, PASSWORD, "here")
    assert sessions.check(ADMIN, PASSWORD, "elsewhere")
