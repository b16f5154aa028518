"""Runs the link as a child process beside a door. Light to import: the supervisor does."""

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
def link_beside(folder: Path, settings: Settings) -> Iterator[None]:
    """Nothing waits for the link, and nothing that befalls it reaches the door."""
    if settings.mqtt is None:
        yield
        return
    stop = threading.Event()
    keeper = threading.Thread(target=_keep_running, args=(folder.absolute(), stop))
    keeper.start()
    try:
        yield
    finally:
        stop.set()
        keeper.join()


def _keep_running(folder: Path, stop: threading.Event) -> None:
    veingate = [sys.executable, "-c", "from veingate.cli.main import main; main()"]
    command = [*veingate, "mqtt", "run", "--site", str(folder), "--until-input-ends"]
    while not stop.is_set():
        # The pipe closes however this process ends, even by SIGKILL.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, cwd=folder
        ) as link:
            while link.poll() is None and not stop.wait(POLL_SECONDS):
                pass
            with suppress(subprocess.TimeoutExpired):
                link.communicate(timeout=STOP_SECONDS)
            link.kill()
        stop.wait(MISTAKE_RESTART_SECONDS if link.returncode == 2 else RESTART_SECONDS)
