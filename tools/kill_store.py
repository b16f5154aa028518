"""SIGKILL enrolments, imports, erasures, backups and restores at random moments.

After each kill the site must be exactly as it was before or as the finished act leaves it, and
the latter if the act had been confirmed. Exits with 1 otherwise.
"""

import os
import random
import select
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from pathlib import Path

import click

from veingate.arrays import Image
from veingate.simulation.hands import render_hand
from veingate.site import authorisation, backup, enrolment, people, privacy, restore, roster
from veingate.site.creation import create_site
from veingate.site.members import Members
from veingate.site.site import Site
from veingate.store import archive
from veingate.store.store import DATABASE

BY, PASSPHRASE = "admin-01", "four words make one"
Act = Callable[[], object]


@cache
def pictures(identity: int) -> list[Image]:
    return [render_hand("palm", identity, take) for take in range(3)]


def enrol(folder: Path) -> Act:
    return enrolment_of(Site.open(folder / "site"), identity=3)


def enrolment_of(site: Site, identity: int) -> Act:
    members = Members(site)
    samples = [members.describe(frame) for frame in pictures(identity)]
    allowed = authorisation.authorise(site, f"member-{identity:02}", by=BY, consent=True)
    return partial(enrolment.enrol, members, allowed, samples)


def import_list(folder: Path) -> Act:
    site = Site.open(folder / "site")
    listed = roster.read(b"name,code\n" + b"".join(b"n%d,%d\n" % (n, 5000 + n) for n in range(50)))
    return partial(roster.apply, site, listed, by=BY)


def erase(folder: Path) -> Act:
    return partial(privacy.erase, Site.open(folder / "site"), "member-02", by=BY)


def back_up(folder: Path) -> Act:
    return partial(backup.take, Site.open(folder / "site"), folder / "saved", PASSPHRASE, by=BY)


def bring_back(folder: Path, into: str = "site") -> Act:
    def act() -> None:
        ledger = folder / "site" / "ledger.jsonl"
        with restore.prepare(folder / into, folder / "saved", PASSPHRASE, ledger_copy=ledger) as it:
            it.apply(by=BY)

    return act


ACTS: dict[str, Callable[[Path], Act]] = {
    "enrol": enrol,
    "import": import_list,
    "erase": erase,
    "backup": back_up,
    "restore": bring_back,
    "restore to blank": partial(bring_back, into="blank"),
}


def contents(folder: Path) -> object:
    """What a site holds, once it has passed every check that it has."""
    if not (folder / DATABASE).exists():
        return None
    with closing(Site.open(folder)) as site:
        store = site.store
        assert store.db.value("pragma integrity_check") == "ok"
        assert store.audit.tampering() is None
        assert all(len(store.hands.templates(hand)) == 3 for hand in store.hands.all())
        # A backup is logged only after its file is in place, so that entry may be missing.
        events = [entry.event for entry in store.audit.entries() if entry.event != "backup_taken"]
        listing = [(p.person.name, p.state, p.hands, p.codes) for p in people.listing(site)]
        return listing, events, len(store.hands.all()), len(store.codes)


def outcome(folder: Path, name: str) -> object:
    if name == "backup":
        bring_back(folder, into="blank")()
    found = [contents(folder / "site"), contents(folder / "blank")]
    if name == "erase" and "member-02" not in str(found):
        with closing(Site.open(folder / "site")) as site:
            privacy.finish_deleting(site)
        files = [path for path in (folder / "site").rglob("*") if path.is_file()]
        assert not any(b"member-02" in path.read_bytes() for path in files)
    return found


def run_and_kill(folder: Path, name: str, after_s: float | None) -> tuple[bool, float]:
    """Returns whether the act was confirmed, and how long it ran. None lets it finish."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            act = ACTS[name](folder)
            os.write(writer, b"s")
            act()
            os.write(writer, b"c")
            signal.pause()  # Die by the kill, with the store still open.
        finally:
            traceback.print_exc()
            os._exit(1)
    os.close(writer)
    with os.fdopen(reader, "rb", buffering=0) as news:
        news.read(1)
        started = time.monotonic()
        select.select([news], [], [], after_s)
        ran_s = time.monotonic() - started
        os.kill(child, signal.SIGKILL)
        assert os.WIFSIGNALED(os.waitpid(child, 0)[1]), f"{name} failed by itself"
        return bool(news.read(1)), ran_s


def make_start(folder: Path) -> None:
    """Two members, a backup, and later changes, so that every act has something to change."""
    with closing(create_site(folder / "site", by=BY)) as site:
        for identity in (1, 2):
            enrolment_of(site, identity)()
        backup.take(site, folder / "saved", PASSPHRASE, by=BY)
        people.revoke(site, "member-01", by=BY)
        people.add(site, "member-09", by=BY)


@click.command(help=__doc__)
@click.option("--kills", default=1000, show_default=True, help="Kills in the middle of an act.")
@click.option("--seed", default=0, show_default=True)
def main(kills: int, seed: int) -> None:
    # Otherwise most kills would land in key stretching, which touches no file.
    archive._private_key = cache(archive._private_key)
    rng, tally = random.Random(seed), Counter[tuple[str, str]]()
    with tempfile.TemporaryDirectory() as scratch:
        start, folder = Path(scratch, "start"), Path(scratch, "round")
        make_start(start)
        pictures(3)

        def fresh() -> Path:
            shutil.rmtree(folder, ignore_errors=True)
            return Path(shutil.copytree(start, folder))

        for number, name in enumerate(ACTS):
            before = outcome(fresh(), name)
            duration_s = run_and_kill(fresh(), name, None)[1]
            after = outcome(folder, name)
            assert before != after
            while tally[name, "undone"] + tally[name, "done"] < len(
                range(number, kills, len(ACTS))
            ):
                confirmed, _ = run_and_kill(fresh(), name, rng.uniform(0, 1.1 * duration_s))
                found = outcome(folder, name)
                if found != after and (confirmed or found != before):
                    sys.exit(f"{name}: {'lost' if confirmed else 'half done'}: {found}")
                tally[
                    name, "confirmed" if confirmed else "done" if found == after else "undone"
                ] += 1
            counts = (f"{tally[name, end]} {end}" for end in ("undone", "done", "confirmed"))
            print(f"{name}: {', '.join(counts)}", flush=True)
    print(f"{kills} kills in mid-act: nothing lost, nothing half done.")


if __name__ == "__main__":
    main()
