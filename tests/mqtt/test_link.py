"""Real processes and a real broker."""

import ipaddress
import os
import signal
import subprocess
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.broker import Mosquitto, Watcher, answer_to, running, signed_unlock, simulated
from support.building import contents, named_site, pair
from support.doors import eventually
from support.fake_board import FakeBoard, hardware_toml
from support.sites import ADMIN, LONG_CODE, add_with_opaque_hand, edit_settings
from veingate.mqtt.topics import Topics
from veingate.site import codes, log, people, remote_unlock, status
from veingate.site.clock import SystemClock
from veingate.site.settings import SETTINGS_FILE
from veingate.site.sharing import doors
from veingate.site.sharing.letters import Ask, Notice, Reply


@pytest.fixture
def front(tmp_path):
    with closing(named_site(tmp_path / "front", SystemClock())) as site:
        people.add(site, "member-01", by=ADMIN)
        codes.give(site, "member-01", LONG_CODE, by=ADMIN)
        yield site


def dropped(site):
    return {(e["message"], e["reason"]) for e in log.events(site, event="message_dropped")}


def broker_problem(site):
    return dict(status.concerns(site)).get("broker_unreachable", "")


def up_to_date(site):
    return all(doors.state(site, door) == "up_to_date" for door in doors.paired(site))


def test_home_assistant_discovers_and_follows_a_door_and_sees_it_killed(broker, watcher, front):
    topics = Topics(broker.connect(front).id)
    with simulated(front) as process:
        watcher.wait_for(topics.availability, b"online")
        entities = watcher.objects("homeassistant/+/+/+/config")
        assert {"Lock", "Event", "Health"} <= {entity["name"] for entity in entities}
        for entity in entities:
            assert entity["unique_id"] and entity["device"]["identifiers"]
            assert entity["availability_topic"] == topics.availability
            assert "command_topic" not in entity
        assert answer_to(front, LONG_CODE) == "granted"
        eventually(lambda: watcher.objects(topics.state)[-1]["locked"] is False)
        eventually(lambda: "unlocked" in [e["event_type"] for e in watcher.objects(topics.event)])
        (granted,) = [e for e in watcher.objects(topics.event) if e["event"] == "granted"]
        assert granted.keys() == {"event_type", "event", "at", "time", "person"}
        with closing(Watcher(broker)) as latecomer:
            latecomer.wait_for(topics.availability, b"online")
            assert not any(b"member-01" in m.payload for m in latecomer.messages if m.retain)
        watcher.messages.clear()
        watcher.publish("homeassistant/status", "online")
        eventually(lambda: watcher.objects("homeassistant/event/+/+/config"))
        process.send_signal(signal.SIGSTOP)  # A hung door is unavailable too.
        watcher.wait_for(topics.availability, b"offline")
        process.send_signal(signal.SIGCONT)
        watcher.wait_for(topics.availability, b"online")
        process.kill()
        watcher.wait_for(topics.availability, b"offline")
        with running(front, "mqtt", "run"):  # The old link has ended, and left its place.
            watcher.messages.clear()
            eventually(lambda: watcher.objects("homeassistant/event/+/+/config"))


def test_a_short_scenario_loses_no_event_at_either_end(broker, watcher, front, tmp_path):
    topics = Topics(broker.connect(front).id)
    scenario = tmp_path / "short.jsonl"
    scenario.write_text(f'{{"at": 2, "type": "{LONG_CODE}"}}\n{{"at": 3, "end": true}}')
    with running(front, "simulate", scenario, "--real-time") as process:
        assert process.wait(120) == 0
    watcher.wait_for(topics.availability, b"offline")
    assert {"granted", "unlocked", "locked"} <= {e["event"] for e in watcher.objects(topics.event)}


def test_a_link_that_cannot_start_leaves_the_door_running_and_says_why(broker, front):
    broker.connect(front, 'ca_file = "missing.pem"')
    with simulated(front):
        eventually(lambda: "Cannot load the certificates" in broker_problem(front))
        assert answer_to(front, LONG_CODE) == "granted"


def test_the_real_door_starts_its_link_and_the_will_reports_a_power_cut(
    broker, watcher, front, tmp_path, monkeypatch
):
    (front.folder / SETTINGS_FILE).write_text(hardware_toml())
    topics = Topics(broker.connect(front).id)
    for name, value in FakeBoard(tmp_path / "board").environment.items():
        monkeypatch.setenv(name, value)
    with running(front, "run"):
        watcher.wait_for(topics.availability, b"online")
    watcher.wait_for(topics.availability, b"offline")


def test_the_door_decides_without_its_broker_and_events_wait(broker, front):
    topics = Topics(broker.connect(front).id)
    broker.close()
    with simulated(front) as process:
        eventually(lambda: "refused" in broker_problem(front))
        assert answer_to(front, LONG_CODE) == "granted"
        os.killpg(process.pid, signal.SIGSTOP)  # So that the watcher is there first.
        broker.start()
        watcher = Watcher(broker)
        os.killpg(process.pid, signal.SIGCONT)
        with closing(watcher):
            eventually(lambda: "granted" in [e["event"] for e in watcher.objects(topics.event)])
            eventually(lambda: not broker_problem(front))
            with broker.stalled():
                assert answer_to(front, "8302749165") == "unknown_code"
                process.terminate()
                process.wait(30)


def test_only_a_fresh_signed_command_unlocks_and_the_rest_are_logged(broker, watcher, front):
    edit_settings(front, "remote_unlock = false", "remote_unlock = true")
    topics = Topics(broker.connect(front).id)
    key = remote_unlock.give_key(front, "home-assistant", by=ADMIN)
    watcher.publish(topics.unlock, "UNLOCK", retain=True)
    with simulated(front):
        watcher.wait_for(topics.availability, b"online")
        watcher.publish(topics.unlock, signed_unlock(front, key, offset_s=1), retain=True)
        for payload in [b"UNLOCK"] * 200 + [bytes(5_000_000), signed_unlock(front, "wrong")]:
            watcher.client.publish(topics.unlock, payload)
        watcher.publish(topics.unlock, signed_unlock(front, key, offset_s=-60))
        eventually(lambda: ("unlock", "late") in dropped(front))
        assert list(log.events(front, event="granted")) == []
        command = signed_unlock(front, key)
        for _ in range(3):
            watcher.publish(topics.unlock, command)
        eventually(lambda: ("unlock", "repeated") in dropped(front))
        granted = eventually(lambda: list(log.events(front, event="granted")))
    assert [event["by"] for event in granted] == ["home-assistant"]
    reasons = [event["reason"] for event in log.events(front, event="message_dropped")]
    assert reasons == ["retained", "malformed", "oversized", "unauthenticated", "late", "repeated"]


def test_a_transfer_survives_kills_and_rubbish_and_a_revocation_reaches_the_door(
    broker, front, tmp_path
):
    with front.write():
        for number in range(2, 600):
            add_with_opaque_hand(front, f"member-{number:02}")
    back = pair(broker.connect(front), broker.connect(named_site(tmp_path / "back", SystemClock())))

    def more_hands_arrive():
        held = len(back.store.hands.all())
        eventually(lambda: len(back.store.hands.all()) > held or up_to_date(front))

    with running(front, "mqtt", "run"):
        with running(back, "mqtt", "run"):
            more_hands_arrive()
        assert 0 < len(back.store.hands.all()) < 598
        with running(back, "mqtt", "run"):
            more_hands_arrive()
            broker.close()
            broker.start()
            more_hands_arrive()
    with running(front, "mqtt", "run"), running(back, "mqtt", "run"):
        eventually(lambda: up_to_date(front))
        assert contents(back) == contents(front)
        with closing(Watcher(broker)) as watcher:
            for kind in (Ask, Reply, Notice):
                watcher.publish(Topics(back.id).letters(kind), b"rubbish")
            watcher.publish(Topics(back.id).letters(Notice), bytes(Notice.largest + 1))
        eventually(lambda: len(dropped(back)) == 3 and dropped(front))
        assert ("notice", "oversized") in dropped(back)
        people.revoke(front, "member-01", by=ADMIN)
        eventually(lambda: back.person("member-01").standing == "revoked")


def test_a_door_learns_of_a_revocation_from_the_broker_while_the_manager_is_off(
    broker, watcher, front, tmp_path
):
    back = pair(broker.connect(front), broker.connect(named_site(tmp_path / "back", SystemClock())))
    with running(front, "mqtt", "run"):
        with simulated(back):
            eventually(lambda: up_to_date(front))
            assert answer_to(back, LONG_CODE) == "granted"
        watcher.messages.clear()
        people.revoke(front, "member-01", by=ADMIN)
        eventually(lambda: watcher.payloads(Topics(back.id).letters(Notice)))
    with simulated(back):
        eventually(lambda: back.person("member-01").standing == "revoked")
        assert answer_to(back, LONG_CODE) == "revoked"


def test_tls_and_a_password_are_checked_at_both_ends(front, tmp_path):
    certificate, key = self_signed(tmp_path)
    passwords = tmp_path / "passwords"
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "front", "right"], check=True)
    rules = f"certfile {certificate}\nkeyfile {key}\npassword_file {passwords}"
    with closing(Mosquitto(tmp_path, rules)) as broker:
        broker.connect(front, 'username = "front"\npassword = "wrong"')
        with running(front, "mqtt", "run"):
            eventually(lambda: "certificate verify failed" in broker_problem(front))
        edit_settings(front, "[mqtt]", f'[mqtt]\nca_file = "{certificate}"')
        with running(front, "mqtt", "run"):
            eventually(lambda: "`password`" in broker_problem(front))
        edit_settings(front, '"wrong"', '"right"')

        def log_in(client):
            client.tls_set(str(certificate))
            client.username_pw_set("front", "right")

        with running(front, "mqtt", "run"), closing(Watcher(broker, log_in)) as watcher:
            eventually(lambda: watcher.objects("homeassistant/#"))


def self_signed(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now().astimezone()
    name = x509.Name.from_rfc4514_string("CN=broker")
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    day = timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    (folder / "broker.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "broker.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return folder / "broker.pem", folder / "broker.key"
