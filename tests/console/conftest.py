from contextlib import closing

import httpx
import pytest

from support.consoles import PASSWORD, Volunteer
from support.doors import eventually, stocked_site
from support.sites import ADMIN
from veingate.console.server import Server
from veingate.simulation.live import live_door
from veingate.site import logins
from veingate.site.clock import SystemClock


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    with closing(stocked_site(tmp_path_factory.mktemp("original"))) as site:
        logins.add_administrator(site, ADMIN, PASSWORD, by="installer")
        yield site


@pytest.fixture
def site(original, tmp_path):
    """member-01 has a hand and a short code, member-02 a long code; admin-01 may sign in."""
    with closing(original.rehearse_in(tmp_path / "site", SystemClock())) as site:
        site.rehearsal = False
        yield site


@pytest.fixture
def server(site):
    server = Server(site, 0)
    with server.serving():
        yield server


@pytest.fixture
def door(site, server):
    with live_door(site, lambda event: None) as live:
        eventually(lambda: server.context.door.state().mode == "ready")
        yield live


@pytest.fixture
def stranger(server):
    with Volunteer(server.url) as client:
        yield client


@pytest.fixture
def volunteer(server):
    with Volunteer(server.url) as client:
        client.sign_in()
        yield client


@pytest.fixture
def api(site, server):
    headers = {"Authorization": f"Bearer {logins.add_token(site, 'membership', by=ADMIN)}"}
    with httpx.Client(
        base_url=f"{server.url}/api", headers=headers, timeout=60, trust_env=False
    ) as client:
        yield client
