"""The site's socket, against a simulated door in real time."""

import socket
import threading
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import msgspec
import pytest

from support.doors import MEMBER, NEWCOMER, eventually, stocked_site
from support.sites import ADMIN, LONG_CODE, edit_settings, hand
from veingate.service import protocol
from veingate.service.client import DoorClient, DoorRefused, DoorUnavailable
from veingate.service.deciding.server import Server
from veingate.service.messages import View
from veingate.service.protocol import Event, State
from veingate.simulation.live import live_door
from veingate.site import authorisation, log


@pytest.fixture
def site(tmp_path):
    """In a folder too deep for a socket's address."""
    with closing(stocked_site(tmp_path / ("deep" * 30))) as site:
        yield site


@contextmanager
def running(site):
    with live_door(site, lambda event: None) as live:
        client = DoorClient(site.folder)
        eventually(lambda: client.state().mode == "ready")
        yield live, client


def first(updates, kind, **fields):
    for update, _ in zip(updates, range(500), strict=False):
        if isinstance(update, kind) and all(getattr(update, k) == v for k, v in fields.items()):
            return update
    raise AssertionError(f"no {kind.__name__} with {fields}")


@contextmanager
def connected(folder, request):
    with socket.socket(socket.AF_UNIX) as connection, protocol.socket_address(folder) as address:
        connection.settimeout(30)
        connection.connect(address)
        connection.sendall(request)
        yield connection


def test_a_subscriber_sees_the_outline_the_decision_and_the_lock(site):
    with running(site) as (live, client), closing(client.follow(views=True)) as updates:
        assert next(updates).locked is True
        assert (site.folder / protocol.SOCKET_NAME).stat().st_mode & 0o077 == 0
        with live.acting() as rig:
            rig.camera.show([hand(MEMBER, 3)])
        outline = first(updates, View, present=True).outline
        assert len(outline) > 10
        assert all(0 <= value <= 1 for point in outline for value in point)
        assert first(updates, Event, event="granted").person == "member-01"
        first(updates, State, locked=False)
    with pytest.raises(DoorUnavailable):
        client.state()


def test_a_client_starts_follows_and_cancels_only_an_authorised_enrolment(site):
    with running(site) as (live, client), closing(client.follow()) as updates:
        next(updates)
        with pytest.raises(DoorRefused, match="No administrator"):
            client.start_enrolment()
        for name in ("member-03", "member-04"):
            client.cancel_enrolment()
            authorisation.offer(site, authorisation.authorise(site, name, by=ADMIN, consent=True))
            client.start_enrolment()
        first(updates, Event, reason="enrolment_cancelled")
        with live.acting() as rig:
            rig.camera.show([hand(NEWCOMER, take) for take in range(3)])
        first(updates, State, enrolment=protocol.Enrolment("member-04", 2, 3))
        assert first(updates, Event, event="enrolled").person == "member-04"


def test_remote_unlock_is_refused_and_logged_unless_the_site_allows_it(site):
    with running(site) as (_, client), pytest.raises(DoorRefused, match="Remote unlock is off"):
        client.unlock(ADMIN)
    edit_settings(site, "remote_unlock = false", "remote_unlock = true")
    with running(site) as (_, client):
        late = msgspec.json.encode(protocol.Unlock(ADMIN, sent_at=0)) + b"\n"
        with connected(site.folder, late) as connection:
            assert b"request_late" in connection.recv(1000)
        client.unlock(ADMIN)
        eventually(lambda: client.state().locked is False)
    remote = [event for event in log.events(site) if event.get("method") == "remote"]
    assert [(event["event"], event.get("reason"), event["by"]) for event in remote] == [
        ("denied", "remote_unlock_off", ADMIN),
        ("denied", "request_late", ADMIN),
        ("granted", None, ADMIN),
    ]


def test_bad_clients_and_a_busy_store_do_not_hold_up_a_code(site):
    requests = [b"", b"{", b"[" * 2000 + b"\n", b"x" * 5000, b"\xff\n", b'{"type": "Open"}\n']
    with running(site) as (_, client), ExitStack() as stack:
        for request in requests:
            stack.enter_context(connected(site.folder, request))
        stack.enter_context(site.write())
        client.type_code(LONG_CODE)
        eventually(lambda: client.state().locked is False)


def test_a_subscriber_that_stops_reading_is_cut_off(tmp_path):
    subscribe = msgspec.json.encode(protocol.Subscribe(views=True)) + b"\n"
    with closing(Server(tmp_path)) as server, connected(tmp_path, subscribe):
        server.step(lambda: View(), None, 0)
        for _ in range(10_000):
            server.publish(View())
        assert server.watched
        for _ in range(10_000):
            server.publish(Event(0, "granted", "now"))
        assert not server.watched


def test_a_monitor_hears_from_a_healthy_door(site):
    heard = []

    class Monitor(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.path)
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Monitor) as monitor:
        threading.Thread(target=monitor.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{monitor.server_port}/front-door"
        edit_settings(site, "# heartbeat_url =", f'heartbeat_url = "{url}" #')
        with running(site):
            assert eventually(lambda: heard) == ["/front-door"]
