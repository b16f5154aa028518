"""What reaches the kiosk, and what it can do."""

import pytest

from support.consoles import messages
from support.doors import MEMBER, eventually
from support.sites import LONG_CODE, edit_settings, hand
from veingate.console import screen
from veingate.service.protocol import Event, State, Trouble
from veingate.site import authorisation


def wait_for(stream, **wanted):
    return next(message for message in stream if wanted.items() <= message.items())


def test_it_gets_an_outline_and_words_and_nothing_else(stranger, door):
    with stranger.stream("GET", "/kiosk/stream") as response:
        stream = messages(response)
        assert wait_for(stream, type="standing")["title"] == "Show your palm"
        stranger.post("/kiosk/code", json={"code": LONG_CODE})
        welcome = {"type": "decision", "kind": "yes", "title": "Welcome", "line": "member-02"}
        assert wait_for(stream, type="decision") == welcome
        with door.acting() as rig:
            rig.camera.show([hand(MEMBER, 3)])
        seen = wait_for(stream, instruction="Hold still.")
        assert seen.keys() == {"type", "outline", "aspect", "instruction"}
        assert 10 < len(seen["outline"]) <= 200


def test_it_starts_only_an_authorised_enrolment_and_can_decline_one(
    site, stranger, volunteer, door
):
    edit_settings(site, "[retention]", '[console]\nnotice = """One.\n\nTwo."""\n[retention]')
    enrol = f"/people/{site.person('member-02').id}/enrol"
    assert stranger.post("/kiosk/agree").json()["reason"] == "not_authorised"
    assert volunteer.submit(enrol).status_code == 400  # No consent.
    with stranger.stream("GET", "/kiosk/stream") as response:
        stream = messages(response)
        next(stream)
        assert "Waiting for" in volunteer.submit(enrol, consent="yes").text
        assert wait_for(stream, kind="consent")["notice"] == ["One.", "Two."]
        stranger.post("/kiosk/decline")
    assert authorisation.pending(site) is None
    assert stranger.post("/kiosk/agree").status_code == 409
    assert "Nothing was saved" in volunteer.get("/enrolment").text


def test_a_closed_screen_frees_its_connection(server, stranger, door):
    with stranger.stream("GET", "/kiosk/stream") as response:
        next(messages(response))
    assert eventually(lambda: server.context.streams == [])


def test_the_aiming_view_ends_with_its_session(volunteer, door):
    with volunteer.stream("GET", "/live/camera") as response:
        stream = messages(response)
        assert "hand" in next(filter(None, stream))["advice"]
        volunteer.submit("/sign-out")
        list(stream)
        assert response.is_closed


@pytest.mark.parametrize(
    ("mode", "trouble", "code_first", "kind"),
    [
        ("ready", None, True, "code_first"),
        ("paused", "hands_paused", False, "codes_only"),
        ("out_of_order", "camera_stalled", False, "codes_only"),
        ("out_of_order", "lock_silent", False, "broken"),
        ("ready", "fire", False, "broken"),
    ],
)
def test_the_keypad_is_offered_while_codes_work(original, mode, trouble, code_first, kind):
    troubles = (Trouble("fault", trouble, ""),) if trouble else ()
    state = State(mode, True, None, code_first, False, troubles, None)
    assert screen.translate(original, state)["kind"] == kind


def test_a_ban_is_not_announced_to_bystanders(original):
    shown = screen.translate(original, Event(0, "denied", "", "member-01", "revoked"))
    assert shown["kind"] == "no" and "revoked" not in str(shown) and "member" not in str(shown)
