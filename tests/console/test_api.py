"""The HTTP API, as a membership system uses it."""

from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from support.doors import NEWCOMER, eventually
from support.sites import ADMIN, PASSPHRASE, edit_settings, hand, refusal, states
from veingate.site import log


def test_a_membership_from_joining_to_erasure(site, api):
    assert api.put("/groups/Day", json={"hours": "mon-fri 08:00-18:00"}).is_success
    added = api.post("/people", json={"name": "a/b", "until": "2099-01-01", "groups": ["day"]})
    here = f"/people/{added.json()['id']}"
    assert (added.status_code, added.json()["groups"]) == (201, ["Day"])
    assert api.post(f"{here}/codes", json={"code": "5830172946"}).json() == {"opens_alone": True}
    changed = api.patch(here, json={"name": "member-03", "groups": []}).json()
    assert (changed["until"], changed["codes"], refusal(site, "member-03")) == (
        "2099-01-01",
        1,
        None,
    )
    for act, state in (("suspend", "suspended"), ("reinstate", "active"), ("revoke", "revoked")):
        assert api.post(f"/people/member-03/{act}").json()["state"] == state
    logged = api.get("/log", params={"person": "member-03"}).json()
    assert {entry["by"] for entry in logged} == {f"{ADMIN} via token membership"}
    assert api.get("/log", params={"after": logged[0]["entry"], "limit": 2}).json() == logged[1:3]
    assert api.delete(here).json() == []
    assert [each["name"] for each in api.get("/people?search=member").json()] == [
        "member-01",
        "member-02",
    ]


def test_refusals_say_why_and_change_nothing(site, api):
    generation = site.store.state.generation
    for method, path, body, status, reason in [
        ("POST", "/people", {"name": "MEMBER-01"}, 409, "conflict"),
        ("POST", "/people", {"name": "x", "untill": "2020-01-01"}, 422, "invalid"),
        ("POST", "/people", {"name": "x", "groups": ["none"]}, 400, "refused"),
        ("PATCH", "/people/member-01", {"extra_time": True, "name": "\0"}, 400, "refused"),
        ("POST", "/people/nobody/revoke", None, 404, "not_found"),
        ("POST", "/people/member-01/enrolment", {"consent": False}, 400, "refused"),
        ("POST", "/people/member-01/enrolment", {"consent": True}, 503, "door_stopped"),
        ("GET", f"/log?after={2**64}", None, 422, "invalid"),
    ]:
        response = api.request(method, path, json=body)
        assert (response.status_code, response.json()["reason"]) == (status, reason), path
    for content in (b"[" * 20_000, b'{"name": "\\ud800"}', b"\xff"):
        odd = api.post("/people", content=content, headers={"Content-Type": "application/json"})
        assert odd.status_code in (400, 422)
    assert site.store.state.generation == generation


def test_lists_holidays_and_backups(site, api):
    listed = b"name\nmember-03\n"
    assert api.post("/import", content=listed).json()["added"] == ["member-03"]
    assert "member-03" not in states(site)
    api.post("/import?apply=true", content=listed)
    assert "member-03,active" in api.get("/export").text
    api.put("/holidays/2027-12-25")
    assert api.get("/holidays").json() == ["2027-12-25"]
    assert len(api.get("/activity?days=7").json()) == 7
    assert api.get("/enrol-again").json() == []
    assert len(api.post("/backup", json={"passphrase": PASSPHRASE}).content) > 10_000
    stopped = api.get("/door").json()
    assert (stopped["mode"], stopped["locked"]) == ("stopped", None)


def test_the_manual_names_every_operation_and_each_needs_a_token(stranger):
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text()
    for path, operations in stranger.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            assert f"`{method.upper()} {path}`" in manual
            assert operation["security"]


def test_an_enrolment_is_followed_to_its_end(api, door):
    assert api.get("/enrolment").json()["stage"] == "none"
    assert "Show one open hand" in api.get("/door/aim").json()["hand"]
    assert (
        api.post("/people/member-02/enrolment", json={"consent": True}).json()["stage"] == "placing"
    )
    api.delete("/enrolment")
    assert api.get("/enrolment").json()["reason"] == "enrolment_cancelled"
    api.post("/people/member-02/enrolment", json={"consent": True})
    with door.acting() as rig:
        rig.camera.show([hand(NEWCOMER, take) for take in range(3)])
    eventually(lambda: api.get("/enrolment").json()["stage"] == "enrolled")
    assert api.get("/people/member-02").json()["hands"] == 1


def unlock(api, request_id, age=0):
    sent = datetime.now(timezone.utc) - timedelta(seconds=age)
    response = api.post("/door/unlock", json={"id": request_id, "time": sent.isoformat()})
    return response.json()["reason"] if response.is_error else None


def test_remote_unlock_is_off_by_default(api, door):
    assert unlock(api, "1") == "remote_unlock_off"


@pytest.fixture
def remote_unlock(site):
    edit_settings(site, "remote_unlock = false", "remote_unlock = true")


def test_a_remote_unlock_works_once_and_only_while_fresh(site, remote_unlock, api, door):
    assert [unlock(api, "1"), unlock(api, "1")] == [None, "request_repeated"]
    assert [unlock(api, "2", age=60), unlock(api, "3", age=-60)] == ["request_late"] * 2
    granted = eventually(lambda: list(log.events(site, event="granted")))
    assert [event["by"] for event in granted] == [f"{ADMIN} via token membership"]
