"""Starts Lock, Door and Capture, and replaces one that dies or hangs, with its outputs off."""

import os
import resource
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from veingate.hardware.device import DeviceError
from veingate.hardware.gpio import open_gpio
from veingate.service.launch import LAUNCH_VARIABLE, Launch
from veingate.service.links import SocketLink
from veingate.service.messages import Restarted
from veingate.service.notify import notify
from veingate.service.pins import OUTPUTS_OF, Pins
from veingate.service.secure import switch_off
from veingate.site.door_settings import INPUTS

WATCHDOG_SECONDS = {"lock": 1, "door": 10, "capture": 10}
START_SECONDS = 120
RESTART_GAP_SECONDS = 2
STOP_SECONDS = 1
POLL_SECONDS = 0.1


class Part:
    """One child process. It writes a byte to a pipe after every step."""

    def __init__(self, launch: Launch) -> None:
        self.has_run = False
        self.process: subprocess.Popen[bytes] | None = None
        self.started_at = float("-inf")
        self._deadline = 0.0
        self._beats, beat = os.pipe()
        os.set_blocking(self._beats, False)
        os.set_blocking(beat, False)
        self.launch = msgspec.structs.replace(launch, beat=beat)

    def start(self, now: float) -> None:
        self.started_at, self._deadline = now, now + START_SECONDS
        self.process = subprocess.Popen(
            [sys.executable, "-m", "veingate.service.parts", self.launch.part],
            env=os.environ | {LAUNCH_VARIABLE: msgspec.json.encode(self.launch).decode()},
            stdin=subprocess.DEVNULL,
            pass_fds=(self.launch.beat, *self.launch.links),
        )

    def watch(self, now: float) -> int | None:
        """The exit status, once, when the process has ended."""
        if self.process is None:
            return None
        status = self.process.poll()
        with suppress(BlockingIOError):
            os.read(self._beats, 1 << 16)
            self.has_run, self._deadline = True, now + WATCHDOG_SECONDS[self.launch.part]
        if status is not None:
            self.process = None
        elif now > self._deadline:
            self.process.kill()
        return status

    def stop(self) -> None:
        if self.process is not None:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(STOP_SECONDS)
            self.process.kill()
            with suppress(subprocess.TimeoutExpired):  # A driver can hold even a killed process.
                self.process.wait(STOP_SECONDS)
        self.switch_off()

    def switch_off(self) -> None:
        try:
            switch_off(self.launch.settings.wiring, OUTPUTS_OF[self.launch.part])
        except DeviceError as error:
            print(error, file=sys.stderr)


def supervise(launch: Launch) -> None:
    """Run until SIGTERM or SIGINT. The settings in `launch` hold until then."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold frames and the key.
    wiring = launch.settings.wiring
    if runtime := os.environ.get("RUNTIME_DIRECTORY"):
        Path(runtime, "wiring.json").write_bytes(msgspec.json.encode(wiring))
    switch_off(wiring)
    Pins(open_gpio(wiring.gpio, wiring.chip), wiring, inputs=INPUTS).close()  # Fail now, visibly.
    lock, to_lock = _datagram_pair()
    capture, to_capture = _datagram_pair()
    links = {"lock": (lock,), "door": (to_lock, to_capture), "capture": (capture,)}
    parts = [Part(msgspec.structs.replace(launch, part=name, links=links[name])) for name in links]
    stop: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda number, _: stop.append(number))
    try:
        _watch(parts, SocketLink(lock), stop)
    finally:
        notify("STOPPING=1")
        for part in parts:
            part.stop()


def _watch(parts: list[Part], to_door: SocketLink, stop: list[int]) -> None:
    ready = False
    while not stop:
        now = time.monotonic()
        for part in parts:
            status = part.watch(now)
            if status is not None:
                part.switch_off()
                if status:
                    to_door.send(Restarted(part.launch.part))
            if part.process is None and now - part.started_at >= RESTART_GAP_SECONDS:
                part.start(now)
        # Exit and fire work from here on, and systemd's watchdog should cover them.
        if not ready and parts[0].has_run:
            ready = True
            notify("READY=1")
        notify("WATCHDOG=1")
        time.sleep(POLL_SECONDS)


def _datagram_pair() -> tuple[int, int]:
    first, second = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
    return first.detach(), second.detach()
