"""Freeze a small site, its backup and two probe pictures, all from rendered hands.

Run it once for each new store format or shipped describer, and keep the earlier folders:
tests/site/test_frozen.py makes every later release open them all and match against them.
"""

import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import click
import cv2

from veingate.simulation.hands import render_hand
from veingate.site import authorisation, backup, codes, enrolment, groups, people
from veingate.site.creation import create_site
from veingate.site.ledger import LEDGER_FILE
from veingate.site.members import Members
from veingate.site.settings import SETTINGS_FILE
from veingate.site.site import Site
from veingate.store.store import DATABASE, KEY_FILE

BY, PASSPHRASE = "admin-01", "four words make one"


def populate(site: Site) -> None:
    members = Members(site)
    for identity in (1, 2):
        allowed = authorisation.authorise(site, f"member-{identity:02}", by=BY, consent=True)
        samples = [members.describe(render_hand("palm", identity, take)) for take in range(3)]
        enrolment.enrol(members, allowed, samples)
    groups.save(site, "evening", by=BY, hours="mon-fri 18:00-22:00")
    people.add(site, "member-03", by=BY, groups=("evening",))
    codes.give(site, "member-03", "4938170265", by=BY)


@click.command(help=__doc__)
@click.argument("out", type=Path)
def main(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder, saved = Path(scratch, "site"), Path(scratch, "site.backup")
        with closing(create_site(folder, by=BY, timezone="Europe/Berlin")) as site:
            populate(site)
            backup.take(site, saved, PASSPHRASE, by=BY)
            people.revoke(site, "member-02", by=BY)
        (out / saved.name).write_bytes(saved.read_bytes())
        with tarfile.open(out / "site.tar.xz", "w:xz") as archive:
            for name in (SETTINGS_FILE, DATABASE, KEY_FILE, LEDGER_FILE):
                archive.add(folder / name, name)
    for name, identity in (("member-01", 1), ("stranger", 4)):
        cv2.imwrite(str(out / f"{name}.jpg"), render_hand("palm", identity, take=3))
    print(f"Wrote {out}.")


if __name__ == "__main__":
    main()
