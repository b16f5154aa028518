"""Who can reach the console, and from where."""

import datetime
import re
import ssl
import subprocess
import sys

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.consoles import PASSWORD, Volunteer, text_of
from support.sites import ADMIN, edit_settings
from veingate.console import app
from veingate.console.server import Server
from veingate.errors import VeingateError
from veingate.site import logins


def routes(site, modules, prefix=""):
    fillings = {"act": "revoke", "what": "person", "day": "2027-12-25"}
    for route in (route for module in modules for route in module.router.routes):
        person = site.person("member-01").id
        path = re.sub(r"\{(\w+).*?\}", lambda found: fillings.get(found[1], person), route.path)  # noqa: B023
        if not path.startswith(("/sign-in", "/kiosk")):
            yield next(iter(route.methods)), prefix + path


def test_no_page_or_act_is_open_to_a_stranger_or_a_forged_form(site, stranger, volunteer):
    entries, pages = len(site.store.audit), list(routes(site, app._PAGES))
    assert len(pages) > 30
    for method, path in pages:
        assert stranger.request(method, path).url.path == "/sign-in", path
        if method == "POST":
            assert volunteer.post(path, data={"csrf": "é"}).status_code == 403, path
    for method, path in routes(site, app._API, "/api"):
        assert volunteer.request(method, path).status_code == 401, path
    assert len(site.store.audit) == entries


def test_other_sites_and_names_are_refused(site, server, volunteer):
    fields = {"csrf": volunteer.csrf, "name": "member-03"}
    for headers in ({"Origin": "http://localhost:1"}, {"Origin": "null"}):
        assert volunteer.post("/people/new", data=fields, headers=headers).status_code == 403
    for host in (
        "other.invalid",
        "localhost.other.invalid:80",
        "localhost:80@other.invalid",
        "[localhost",
    ):
        assert volunteer.get("/", headers={"Host": host}).status_code == 400
    assert volunteer.submit("/people/new", name="x" * 70_000).status_code == 413
    assert site.store.people.named("member-03") is None
    assert volunteer.post("/people/new", data=fields, headers={"Origin": server.url}).is_success


def test_signing_in_returns_to_the_page_but_never_to_another_site(stranger):
    assert 'name="to" value="/people?q=02"' in stranger.get("/people?q=02").text
    stranger.follow_redirects = False
    for to, lands in (("/people?q=02",) * 2, ("//other.invalid", "/"), ("/\\other.invalid", "/")):
        response = stranger.sign_in(to=to)
        assert response.headers["location"] == lands
    assert {"HttpOnly", "SameSite=strict"} <= set(response.headers["set-cookie"].split("; "))


def test_a_forgotten_password_is_replaced_on_the_command_line(site, stranger, volunteer):
    statuses = [stranger.sign_in(password="a guess").status_code for _ in range(6)]
    assert statuses == [401] * 5 + [429]
    assert f'value="{ADMIN}"' in stranger.sign_in().text
    logins.set_password(site, ADMIN, "another four words", by="installer")
    assert volunteer.get("/people").url.path == "/sign-in"
    assert stranger.sign_in(password="another four words").url.path == "/"
    assert "member-01" in stranger.get("/people").text


def test_signing_out_or_removal_ends_a_session_at_once(stranger, volunteer):
    new = {"name": "admin-02", "password": PASSWORD, "password_again": PASSWORD}
    volunteer.submit("/access/administrator", **new)
    assert stranger.sign_in("admin-02").url.path == "/"
    volunteer.submit("/access/remove-administrator", name="admin-02")
    assert stranger.get("/").url.path == "/sign-in"
    refused = volunteer.submit("/access/remove-administrator", name=ADMIN)
    assert "last administrator" in refused.text
    stranger.cookies = dict(volunteer.cookies)
    volunteer.submit("/sign-out")
    assert stranger.get("/").url.path == "/sign-in"


def test_changing_a_password_needs_the_present_one(site, volunteer):
    new = {"password": "another four words", "password_again": "another four words"}
    assert "is wrong" in volunteer.submit("/access/password", present="a guess", **new).text
    assert "is changed" in volunteer.submit("/access/password", present=PASSWORD, **new).text
    assert logins.check_password(site, ADMIN, new["password"])


def test_a_token_is_shown_once_and_can_be_revoked(stranger, volunteer):
    token = re.search(r"vg_\S+", text_of(volunteer.submit("/access/token", name="shop"))).group()
    bearer = {"Authorization": f"Bearer {token}"}
    assert token not in volunteer.get("/access").text
    assert stranger.get("/api/people", headers=bearer).status_code == 200
    assert stranger.get("/access", headers=bearer).url.path == "/sign-in"
    volunteer.submit("/access/revoke-token", name="shop")
    assert stranger.get("/api/people", headers=bearer).status_code == 401


def set_console(site, lines):
    edit_settings(site, "[retention]", f"[console]\n{lines}\n[retention]")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('listen = "0.0.0.0"', "turn on TLS"),
        ('listen = "everywhere"', "no IP address"),
        ('certificate = "a.pem"', "needs both"),
        ('certificate = "veingate.toml"\nprivate_key = "veingate.toml"', "PEM"),
    ],
)
def test_an_unsafe_or_broken_setting_is_refused(site, lines, message):
    set_console(site, lines)
    with pytest.raises(VeingateError, match=message):
        Server(site, 0)


def test_a_busy_port_is_explained(site, server):
    with pytest.raises(VeingateError, match="--port"):
        Server(site, int(server.url.rpartition(":")[2]))


def test_with_tls_the_cookie_is_secure_and_the_kiosk_stays_local(site):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=door")
    valid = datetime.datetime(2020, 1, 1), datetime.datetime(2120, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *valid)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    certificate = builder.sign(key, hashes.SHA256()).public_bytes(pem)
    private_key = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    (site.folder / "tls.pem").write_bytes(certificate + private_key)
    set_console(site, 'certificate = "tls.pem"\nprivate_key = "tls.pem"\nhostnames = ["Door.test"]')
    trust = ssl.create_default_context(cadata=certificate.decode())
    trust.check_hostname = False
    server = Server(site, 0)
    with server.serving(), Volunteer(server.url, verify=trust) as client:
        assert "Secure" in client.sign_in().history[0].headers["set-cookie"]
        assert client.get("/sign-in", headers={"Host": "door.test"}).status_code == 200
        assert client.get("/kiosk", headers={"Host": "door.test"}).status_code == 403
        assert client.get("/kiosk", headers={"Via": "a proxy"}).status_code == 403
        assert client.get("/kiosk").status_code == 200


def test_the_console_loads_no_numpy():
    script = "import sys, veingate.console.server; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
