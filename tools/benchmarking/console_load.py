"""Time the console at a large site: its pages, the kiosk's delay, and what it costs the door.

The door is the simulated one, in this process; the console is the real command, and the browser
is Chromium. The door's latency runs from the start of a frame's step to its decision, and is split
into its own work and its wait for a core.
"""

import multiprocessing
import os
import statistics
import threading
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np

from benchmarking import sites
from support.consoles import PASSWORD, Volunteer, announced_url, chromium, running
from support.sites import ADMIN, enrol
from veingate.service.protocol import Event
from veingate.simulation.hands import render_hand
from veingate.simulation.live import LiveDoor, live_door
from veingate.site import logins
from veingate.site.creation import create_site

PAGES = ("/", "/people", "/people?q=99", "/log", "/activity", "/schedules", "/backup", "/access")
ENTRIES_A_DAY, LOADS, PAUSE_BETWEEN_PAGES_S, TURNS = 2000, 7, 0.2, 5
# Notes when the frame after each decision has been painted.
WATCH_DECISIONS = """() => {
  window.painted = [];
  const note = () => requestAnimationFrame(() => setTimeout(() => painted.push(Date.now())));
  const cover = document.getElementById("decision");
  new MutationObserver(note).observe(cover, { attributeFilter: ["class"] });
}"""


def _clocks_ms() -> np.ndarray:
    """The time; this thread's work; and its waits for a core."""
    queued_ns = int(Path("/proc/thread-self/schedstat").read_text().split()[1])
    return 1000 * np.array([time.perf_counter(), time.thread_time(), queued_ns / 1e9])


class Presenter:
    """Brings one member to the door again and again."""

    def __init__(self) -> None:
        self.latencies_ms: list[np.ndarray] = []
        self.decided_at: list[float] = []
        self._decided = threading.Event()
        self._step_began = _clocks_ms()

    def watch(self, live: LiveDoor) -> None:
        step = live.rig.step

        def timed_step() -> None:
            self._step_began = _clocks_ms()
            step()

        vars(live.rig)["step"] = timed_step

    def hear(self, event: Event) -> None:
        if event.event in ("granted", "denied"):
            self.latencies_ms.append(_clocks_ms() - self._step_began)
            self.decided_at.append(time.time())
            self._decided.set()

    def present(self, live: LiveDoor, times: int) -> None:
        self.latencies_ms, self.decided_at = [], []
        frame = render_hand("palm", 2, 3)
        for _ in range(times):
            self._decided.clear()
            with live.acting() as rig:
                rig.camera.show([frame])
            if not self._decided.wait(120):
                raise click.ClickException("The door made no decision.")
            with live.acting() as rig:
                rig.camera.show([])
            time.sleep(0.7)


def time_pages(page: Any, url: str, paths: list[str]) -> None:
    page.request.post(f"{url}/sign-in", form={"name": ADMIN, "password": PASSWORD})
    timing = "performance.getEntriesByType('navigation')[0].toJSON()"
    for path in paths:
        loads = [(page.goto(url + path), page.evaluate(timing))[1] for _ in range(LOADS)]
        served = statistics.median(each["responseEnd"] - each["requestStart"] for each in loads)
        loaded = statistics.median(each["loadEventStart"] for each in loads)
        print(f"{path:26} served in {served:4.0f} ms, loaded in {loaded:4.0f} ms (medians)")


def use_the_console(url: str, paths: list[str], busy: Any) -> None:
    """A restless volunteer, with the kiosk open as well."""
    os.nice(19)  # A real one's browser is on another computer.
    with Volunteer(url) as client, client.stream("GET", "/kiosk/stream") as kiosk:
        threading.Thread(target=kiosk.read, daemon=True).start()
        client.sign_in()
        while True:
            for path in paths:
                busy.wait()
                client.get(path).raise_for_status()
                time.sleep(PAUSE_BETWEEN_PAGES_S)


def compare(door: Presenter, live: LiveDoor, url: str, paths: list[str], times: int) -> None:
    """In turns, so that both meet the same noise from outside."""
    spawn = multiprocessing.get_context("spawn")
    busy, latencies = spawn.Event(), {"idle": [], "busy": []}
    load = spawn.Process(target=use_the_console, args=(url, paths, busy), daemon=True)
    load.start()
    time.sleep(5)
    for state in TURNS * list(latencies):
        (busy.set if state == "busy" else busy.clear)()
        door.present(live, max(times // TURNS, 1))
        latencies[state] += door.latencies_ms
    if not load.is_alive():
        raise click.ClickException("The console stopped answering.")
    load.terminate()
    p99 = {}
    for state, rows in latencies.items():
        whole, work, queued = np.transpose(rows).tolist()
        p99[state] = report(f"door, console {state}", whole)
        report("  its own work", work)
        report("  waiting for a core", queued)
    print(f"p99 changed by {p99['busy'] / p99['idle'] - 1:+.0%}")


def report(name: str, values_ms: list[float]) -> float:
    p99 = statistics.quantiles(values_ms, n=100, method="inclusive")[98]
    print(f"{name:26} median {statistics.median(values_ms):.1f} ms, p99 {p99:.1f} ms")
    return p99


@click.command(help=__doc__)
@click.option("--people", "count", default=10_000, help="Each has one hand.")
@click.option("--presentations", default=100, help="For each of the three measurements.")
def main(count: int, presentations: int) -> None:
    door = Presenter()
    with TemporaryDirectory() as folder, closing(create_site(Path(folder), by=ADMIN)) as site:
        enrol(site, "member-01", 2)
        logins.add_administrator(site, ADMIN, PASSWORD, by=ADMIN)
        sites.fill(site, count - 1, 30 * ENTRIES_A_DAY)
        paths = [*PAGES, f"/people/{site.person('member-01').id}"]
        with (
            live_door(site, door.hear) as live,
            running("console", "--site", folder, "--port", 0) as console,
        ):
            url = announced_url(console)
            door.watch(live)
            door.present(live, 3)
            with chromium() as browser:
                page = browser.new_page(viewport={"width": 800, "height": 480})
                time_pages(page, url, paths)
                page.goto(f"{url}/kiosk")
                page.get_by_text("Show your palm").wait_for()
                page.evaluate(WATCH_DECISIONS)
                door.present(live, presentations)
                pairs = zip(door.decided_at, page.evaluate("painted"), strict=True)
                report("decision to kiosk", [painted - 1000 * at for at, painted in pairs])
            compare(door, live, url, paths, presentations)
