"""Runs the link as a child process beside a door. Light to import: the supervisor does."""

import select
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from veingate.site.settings import Settings

POLL_SECONDS = 0.1
RESTART_SECONDS = 2
MISTAKE_RESTART_SECONDS = 60  # After exit status 2, which only an administrator can cure.
STOP_SECONDS = 2


@contextmanager
def link_beside(folder: Path, settings: Settings, *, head_start_s: float = 0) -> Iterator[None]:
    """Nothing that befalls the link reaches the door.

    A scenario gives it a head start to load, so that it hears the very first events. That never
    includes a wait for the broker.
    """
    if settings.mqtt is None:
        yield
        return
    started, stop = threading.Event(), threading.Event()
    keeper = threading.Thread(target=_keep_running, args=(folder.absolute(), started, stop))
    keeper.start()
    try:
        started.wait(head_start_s)
        yield
    finally:
        stop.set()
        keeper.join()


def _keep_running(folder: Path, started: threading.Event, stop: threading.Event) -> None:
    veingate = [sys.executable, "-c", "from veingate.cli.main import main; main()"]
    command = [*veingate, "mqtt", "run", "--site", str(folder), "--beside-door"]
    pipe = subprocess.PIPE  # The link ends with its input, which closes even after a SIGKILL.
    while not stop.is_set():
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=folder) as link:
            while not stop.wait(POLL_SECONDS):
                if link.stdout and select.select([link.stdout], [], [], 0)[0]:
                    started.set()
                if link.poll() is not None:
                    break
            with suppress(subprocess.TimeoutExpired):
                link.communicate(timeout=STOP_SECONDS)
            link.kill()
        stop.wait(MISTAKE_RESTART_SECONDS if link.returncode == 2 else RESTART_SECONDS)
