"""Shows a simulated door many hands, with injected faults, and watches its memory and disk.

Exits with 1 if a stranger got in, or if memory or disk still grew in the second half.
"""

import argparse
import random
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from msgspec.structs import replace

from veingate.simulation.hands import render_hand
from veingate.simulation.player import advance, rehearsal
from veingate.simulation.rig import Rig
from veingate.simulation.scenario import Fault
from veingate.site import authorisation, enrolment
from veingate.site.creation import create_site
from veingate.site.members import Members
from veingate.site.site import Site

MEMBERS, STRANGERS, TAKES = range(10), range(10, 20), range(3, 8)
LOG_ENTRIES = 10_000
REPORTS = 10
MOST_GROWTH_MB = 5


def enrol_members(site: Site) -> None:
    members = Members(site)
    for identity in MEMBERS:
        given = authorisation.authorise(site, f"member-{identity:02}", by="soak", consent=True)
        samples = [members.describe(render_hand("palm", identity, take)) for take in range(3)]
        enrolment.enrol(members, given, samples)


def disturb(rig: Rig, chance: random.Random) -> None:
    fault = chance.choice(get_args(Fault))
    rig.set_fault(fault, True)
    rig.press(chance.choice(["enroll", "exit"]))
    rig.type(str(chance.randrange(10**10)))
    advance(rig, rig.clock.elapsed + chance.uniform(1, 12))
    if chance.random() < 0.2:
        rig.restart()
    rig.set_fault(fault, False)


def resident_mb() -> float:
    return int(Path("/proc/self/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


def soak(rig: Rig, presentations: int, events: Counter[str]) -> bool:
    chance = random.Random(0)
    frames = {(i, t): render_hand("palm", i, t) for i in (*MEMBERS, *STRANGERS) for t in TAKES}
    samples, strangers, admitted = [], 0, 0
    for count in range(1, presentations + 1):
        stranger = chance.random() < 0.1
        identity, before = chance.choice(STRANGERS if stranger else MEMBERS), events["granted"]
        rig.camera.show([frames[identity, chance.choice(TAKES)]])
        if chance.random() < 0.005:
            disturb(rig, chance)
        advance(rig, rig.clock.elapsed + 0.35)
        rig.camera.show([])
        advance(rig, rig.clock.elapsed + 0.6)
        strangers += stranger
        admitted += stranger and events["granted"] > before
        if count % (presentations // REPORTS) == 0:
            disk_mb = sum(path.stat().st_size for path in rig.site.folder.rglob("*")) / 2**20
            samples.append((resident_mb(), disk_mb))
            print(f"{count:7}  memory {samples[-1][0]:.1f} MB  disk {disk_mb:.1f} MB", flush=True)
    print(f"{admitted} of {strangers} strangers admitted in {rig.clock.elapsed / 3600:.1f} hours")
    print(", ".join(f"{count} {event}" for event, count in events.most_common()))
    growth = max(last - half for last, half in zip(samples[-1], samples[REPORTS // 2], strict=True))
    return not admitted and growth <= MOST_GROWTH_MB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presentations", type=int, default=100_000)
    presentations = max(parser.parse_args().presentations, REPORTS)
    events: Counter[str] = Counter()
    with TemporaryDirectory() as folder, closing(create_site(Path(folder), by="soak")) as site:
        enrol_members(site)
        retention = replace(site.settings.retention, log_entries=LOG_ENTRIES)
        site.settings = replace(site.settings, retention=retention)
        with rehearsal(site, lambda event: events.update([event.event])) as rig:
            sys.exit(0 if soak(rig, presentations, events) else 1)


if __name__ == "__main__":
    main()
