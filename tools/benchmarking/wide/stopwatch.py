"""Times a call in this process, a call on another process, or a whole command."""

import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import click

# The child reports its own peak: the kernel's count for it would start from this process's.
_VEINGATE = """import atexit
from veingate.cli.main import main
atexit.register(lambda: open("status", "w").write(open("/proc/self/status").read()))
main()"""


class Timing(NamedTuple):
    wall_s: float
    cpu_s: float
    silent_s: float = 0  # The longest that a person would see nothing happen.
    peak_mb: int = 0


def call(act: Callable[[], object], times: int = 1, pid: int | None = None) -> Timing:
    """The mean of one call. With `pid`, the CPU time is that process's."""
    clock = time.CLOCK_PROCESS_CPUTIME_ID if pid is None else ~pid << 3 | 2  # clock_getcpuclockid
    wall, cpu = time.perf_counter(), time.clock_gettime(clock)
    for _ in range(times):
        act()
    return Timing((time.perf_counter() - wall) / times, (time.clock_gettime(clock) - cpu) / times)


def command(folder: Path, *arguments: object) -> Timing:
    """Runs it in `folder` from a cold start, with a terminal to show progress on."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    secrets = dict.fromkeys(["VEINGATE_PASSPHRASE", "VEINGATE_PASSWORD"], "four words make one")
    moments, shown = [time.perf_counter()], b""
    process = subprocess.Popen(
        [sys.executable, "-c", _VEINGATE, *map(str, arguments)],
        cwd=folder,
        env=os.environ | secrets | {"VEINGATE_SITE": "site", "PYTHONDONTWRITEBYTECODE": ""},
        stdin=subprocess.DEVNULL,
        stdout=terminal,
        stderr=terminal,
    )
    os.close(terminal)
    with suppress(OSError):  # How Linux says that the other end has closed.
        while chunk := os.read(screen, 1 << 16):
            moments.append(time.perf_counter())
            shown = shown[-500:] + chunk
    os.close(screen)
    _, status, usage = os.wait4(process.pid, 0)
    moments.append(time.perf_counter())
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1) or b"Traceback" in shown:
        raise click.ClickException(f"{arguments} failed: {shown.decode(errors='replace')}")
    peak_kb = int((folder / "status").read_text().split("VmHWM:")[1].split()[0])
    silence = max(later - earlier for earlier, later in pairwise(moments))
    return Timing(moments[-1] - moments[0], usage.ru_utime + usage.ru_stime, silence, peak_kb >> 10)
