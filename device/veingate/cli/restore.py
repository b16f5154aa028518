"""veingate restore"""

from pathlib import Path

import click

from veingate.cli.backup import passphrase
from veingate.cli.options import (
    administrator,
    confirm,
    invocation,
    json_option,
    pass_folder,
    yes_option,
)
from veingate.cli.output import report, tell
from veingate.site import restore
from veingate.site.settings import SETTINGS_FILE


@click.command("restore")
@click.argument("file", type=Path)
@click.option("--ledger", type=Path, help="A copy of the old site's ledger.jsonl.")
@yes_option
@json_option
@pass_folder
def command(folder: Path, file: Path, ledger: Path | None, yes: bool, as_json: bool) -> None:
    """Bring a site back from a backup, into a new folder or over the present one.

    The passphrase comes from VEINGATE_PASSPHRASE or the terminal.
    """
    simulated = invocation().site
    with restore.prepare(
        folder,
        file,
        passphrase(twice=False),
        ledger_copy=ledger,
        clock=simulated.clock if simulated else None,
        rehearsal=bool(simulated and simulated.rehearsal),
    ) as ready:
        taken = ready.draft.local(ready.manifest.taken_at).isoformat(" ", timespec="minutes")
        with_ledger = bool(ready.tombstones())
        tell(f"This backup is from {taken}. People in it: {ready.people}.")
        if ready.people_replaced:
            tell(f"It replaces the {ready.people_replaced} here now. Later additions will be gone.")
        if not with_ledger:
            tell(
                "No ledger was found, so whoever was revoked or erased after that date WILL GET "
                "BACK IN. Give --ledger, or revoke them again afterwards."
            )
        confirm("Restore it?", yes=yes)
        touched = ready.apply(by=administrator())
        people = len(ready.present.people)
    if ready.keeps_present_settings:
        tell(f"This folder's own {SETTINGS_FILE} was kept.")
    report(
        {"people": people, "taken": taken, "ledger": with_ledger, "changed_by_ledger": touched},
        f"Restored {folder}. People: {people}. Kept out or changed by the ledger: {touched}.",
        as_json=as_json,
    )
