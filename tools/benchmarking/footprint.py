"""Starts `veingate run` on a large site, and reports its start-up time, memory and idle CPU.

The processes and drivers are the real ones. The tests' stand-ins replace the GPIO and camera
libraries, and the time they take to make frames counts against the door.
"""

import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarking import sites
from veingate.site.creation import create_site

STAND_INS = Path(__file__).parents[2] / "tests/support/board"
SETTINGS = """
camera = {driver = "picamera2"}
wiring = {gpio="RPi.GPIO", relay=17, relay_active="high", lock="fail_secure_strike", led_850=22}
"""
SETTLE_SECONDS = 3


def processes(supervisor: int) -> dict[str, Path]:
    children = Path(f"/proc/{supervisor}/task/{supervisor}/children").read_text().split()
    parts = [Path("/proc", child) for child in children]
    named = {(part / "cmdline").read_text().split("\0")[-2]: part for part in parts}
    return {"supervisor": Path(f"/proc/{supervisor}"), **named}


def cpu_seconds(process: Path) -> float:
    user, system = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def megabytes(report: Path, field: str) -> float:
    return int(report.read_text().split(f"{field}:")[1].split()[0]) / 1024


def measure(folder: Path, seconds: float) -> None:
    command = [str(Path(sys.executable).with_name("veingate")), "run", "--json", "--site"]
    environment = os.environ | {"FAKE_BOARD": str(folder), "PYTHONPATH": str(STAND_INS)}
    started = time.monotonic()
    with subprocess.Popen(
        [*command, folder / "site"], env=environment, stdout=subprocess.PIPE, text=True
    ) as door:
        try:
            next(line for line in door.stdout or () if '"ready"' in line)
            print(f"ready after {time.monotonic() - started:.2f} s")
            parts = processes(door.pid)
            print(f"CPU until then {sum(map(cpu_seconds, parts.values())):.2f} s")
            time.sleep(SETTLE_SECONDS)
            before = {name: cpu_seconds(part) for name, part in parts.items()}
            time.sleep(seconds)
            rows = {
                n: (megabytes(p / "status", "VmHWM"), (cpu_seconds(p) - before[n]) / seconds)
                for n, p in parts.items()
            }
            shared = sum(megabytes(part / "smaps_rollup", "Pss") for part in parts.values())
        finally:
            door.terminate()
    rows["together"] = sum(mb for mb, _ in rows.values()), sum(cpu for _, cpu in rows.values())
    for name, (peak, cpu) in rows.items():
        print(f"{name:11} peak {peak:4.0f} MB   idle {cpu:5.1%} of a core")
    print(f"together, with shared pages counted once: {shared:.0f} MB")


@click.command(help=__doc__)
@click.option("--hands", default=1000)
@click.option("--seconds", default=20.0, help="Of idling.")
def main(hands: int, seconds: float) -> None:
    with TemporaryDirectory() as folder:
        with closing(create_site(Path(folder, "site"), by=sites.BY)) as site:
            sites.fill(site, hands)
        (site.folder / "veingate.toml").write_text(SETTINGS)
        measure(Path(folder), seconds)
