"""Debian's mosquitto on a loopback port, a client that watches it, and doors as processes."""

import getpass
import hmac
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager, suppress

import pytest
from paho.mqtt.client import Client, topic_matches_sub
from paho.mqtt.enums import CallbackAPIVersion

from support.doors import eventually
from veingate.service.client import DoorClient, DoorUnavailable
from veingate.service.protocol import Event
from veingate.site.settings import SETTINGS_FILE, load_settings

VEINGATE = [sys.executable, "-c", "from veingate.cli.main import main; main()"]


class Mosquitto:
    """It keeps nothing on disk, so a restart forgets every retained message."""

    def __init__(self, folder, configuration="allow_anonymous true"):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._file = folder / f"mosquitto-{self.port}.conf"
        self._file.write_text(
            f"user {getpass.getuser()}\nlog_dest none\nlistener {self.port} 127.0.0.1\n"
            f"{configuration}\n"
        )
        self.start()

    def start(self):
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        if not (program or os.environ.get("CI")):
            pytest.skip("these tests need a broker: apt-get install mosquitto")
        assert program, "CI must install mosquitto"
        self.process = subprocess.Popen([program, "-c", self._file])
        eventually(self._listens)

    def close(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def stalled(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def connect(self, site, more="tls = false"):
        """Give a site its [mqtt] table."""
        with (site.folder / SETTINGS_FILE).open("a") as file:
            file.write(f'\n[mqtt]\nhost = "127.0.0.1"\nport = {self.port}\n{more}\n')
        site.settings = load_settings(site.folder)
        return site

    def _listens(self):
        assert self.process.poll() is None, "mosquitto did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Watcher:
    def __init__(self, broker, prepare=lambda client: None):
        self.messages = []
        subscribed = []
        self.client = Client(CallbackAPIVersion.VERSION2)
        prepare(self.client)
        self.client.on_connect = lambda client, *_: client.subscribe("#", qos=1)
        self.client.on_subscribe = lambda *_: subscribed.append(True)
        self.client.on_message = lambda _, __, message: self.messages.append(message)
        self.client.connect("127.0.0.1", broker.port)
        self.client.loop_start()
        eventually(lambda: subscribed)

    def payloads(self, pattern):
        return [m.payload for m in list(self.messages) if topic_matches_sub(pattern, m.topic)]

    def objects(self, pattern):
        return [json.loads(payload) for payload in self.payloads(pattern) if payload]

    def wait_for(self, topic, payload):
        eventually(lambda: self.payloads(topic)[-1:] == [payload])

    def publish(self, topic, payload, retain=False):
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(30)

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()


@contextmanager
def running(site, *arguments, **options):
    """A veingate command in a process group of its own, all of which is killed at the end."""
    command = [*VEINGATE, "--site", site.folder, *arguments]
    process = subprocess.Popen(
        command, start_new_session=True, stdout=subprocess.DEVNULL, **options
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def simulated(site, *steps):
    """`veingate simulate --real-time`, once its door is ready."""
    scenario = site.folder.with_suffix(".jsonl")
    scenario.write_text("\n".join(map(json.dumps, steps or [{"at": 3600, "end": True}])))
    with running(site, "simulate", scenario, "--real-time") as process:
        eventually(lambda: is_ready(site), seconds=120)
        yield process


def is_ready(site):
    with suppress(DoorUnavailable):
        return DoorClient(site.folder).state().mode == "ready"


def answer_to(site, code):
    """What the running door says to a code: "granted", or the reason why not."""
    door = DoorClient(site.folder)
    with closing(door.follow()) as updates:
        next(updates)
        door.type_code(code)
        events = (update for update in updates if isinstance(update, Event))
        return next(e.reason or e.event for e in events if e.event in ("granted", "denied"))


def signed_unlock(site, key, offset_s=0):
    at = int(1000 * (site.clock.now() + offset_s))
    signature = hmac.digest(key.encode(), f"unlock {site.id} {at}".encode(), "sha256").hex()
    return json.dumps({"by": "home-assistant", "at": at, "signature": signature}).encode()


@pytest.fixture(name="broker")
def broker_fixture(tmp_path):
    with closing(Mosquitto(tmp_path)) as broker:
        yield broker


@pytest.fixture(name="watcher")
def watcher_fixture(broker):
    with closing(Watcher(broker)) as watcher:
        yield watcher
