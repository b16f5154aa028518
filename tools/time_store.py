"""Time the store at the size of a large site, and measure a backup's and a restore's memory."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click

from veingate.site import codes, entry, log, people
from veingate.site.creation import create_site
from veingate.site.site import Site
from veingate.store.credentials import Hand
from veingate.store.keys import new_id

BY = "admin-01"
TEMPLATE_BYTES = 12_400  # The store never looks inside a template, so random bytes serve.


def fill(site: Site, people_count: int, entries: int) -> list[str]:
    rng, now = random.Random(0), site.now().at
    with site.write():
        ids = [people.add(site, f"member-{n:05}", by=BY).id for n in range(people_count)]
        for number, person_id in enumerate(ids):
            templates = [rng.randbytes(TEMPLATE_BYTES) for _ in range(3)]
            site.store.hands.add(Hand(new_id(), person_id, site.model_kind, now), templates)
            codes.give(site, f"member-{number:05}", str(4938100000 + number), by=BY)
    with site.write():
        for age in range(entries - len(site.store.audit), 0, -1):
            site.store.audit.append(now - 20 * age, "granted", rng.choice(ids), None, {})
    site.store.db.empty_log()
    return ids


def measure(name: str, act: Callable[[int], object], times: int = 21) -> None:
    wall_ms, cpu_started = [], time.process_time()
    for number in range(times):
        started = time.perf_counter()
        act(number)
        wall_ms.append(1000 * (time.perf_counter() - started))
    cpu_ms = 1000 * (time.process_time() - cpu_started) / times
    print(
        f"{name:<28} median {statistics.median(wall_ms):7.1f} ms"
        f"   worst {max(wall_ms):7.1f} ms   CPU {cpu_ms:7.1f} ms"
    )


def measure_command(name: str, *arguments: object) -> None:
    started = time.perf_counter()
    # The child reports its own peak: the kernel's count for it would start from this process's.
    script = (
        "import sys; from veingate.cli.main import run; status = run(sys.argv[1:]);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]); sys.exit(status)"
    )
    cpu_started = sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)],
        env=os.environ | {"VEINGATE_PASSPHRASE": "four words make one"},
        capture_output=True,
        check=True,
    )
    print(
        f"{name:<28} {time.perf_counter() - started:6.2f} s"
        f"   CPU {sum(os.times()[2:4]) - cpu_started:6.2f} s"
        f"   peak {int(done.stdout.split()[-1]) // 1024} MB"
    )


@click.command(help=__doc__)
@click.option("--people", "people_count", default=10_000, show_default=True)
@click.option("--entries", default=1_000_000, show_default=True)
def main(people_count: int, entries: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, saved = Path(scratch, "site"), Path(scratch, "saved")
        site = create_site(folder, by=BY)
        ids = fill(site, people_count, entries)
        megabytes = site.store.db.path.stat().st_size // 10**6
        print(f"{len(ids):,} people, {len(site.store.audit):,} log entries, {megabytes} MB")

        def grant(number: int) -> None:
            site.record("granted", entry.decide(site, ids[number]).person)

        measure("list everybody", lambda _: people.listing(site))
        measure("search by name", lambda n: people.listing(site, f"{n:03}"))
        measure("look up a code", lambda n: codes.look_up(site, str(4938100000 + n)))
        measure("grant and log it", grant)
        measure("revoke", lambda n: people.revoke(site, f"member-{n:05}", by=BY))
        measure("newest 100 log entries", lambda _: list(log.events(site, last=100)))
        measure("one person's log", lambda n: list(log.events(site, person=f"member-{n:05}")))
        site.close()
        measure_command("people list", "people", "list", "--site", folder)
        measure_command("people erase", "people", "erase", "member-00000", "--site", folder, "-y")
        listed = Path(scratch, "list.csv")
        listed.write_text(
            "name,until\n" + "".join(f"member-{n:05},2099-12-31\n" for n in range(len(ids)))
        )
        measure_command(
            "import a new date for all", "people", "import", listed, "--site", folder, "-y"
        )
        measure_command("backup", "backup", saved, "--site", folder)
        measure_command("restore to blank", "restore", saved, "--site", Path(scratch, "new"), "-y")
        measure_command("restore in place", "restore", saved, "--site", folder, "-y")


if __name__ == "__main__":
    main()
