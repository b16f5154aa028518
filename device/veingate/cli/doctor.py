"""veingate doctor"""

from pathlib import Path

import click

from veingate.cli.options import administrator, json_option, pass_folder
from veingate.cli.output import answer_no, report, tell


@click.command("doctor")
@click.option("--pulse", is_flag=True, help="Also release the lock for 2 s. Stop the door first.")
@json_option
@pass_folder
def command(folder: Path, pulse: bool, as_json: bool) -> None:
    """Check the settings, store, clock, disk, backups, supply, pins, camera and LEDs."""
    from veingate.service.checking import doctor
    from veingate.service.checking.bench import Bench
    from veingate.site.settings import load_settings

    settings = load_settings(folder)
    bench, failed = Bench.real(settings), False
    for name, problem, note in doctor.examine(folder, settings, bench):
        failed |= problem is not None
        result = {"check": name, "ok": problem is None, "message": problem or note}
        words = f"{'FAIL' if problem else 'ok':5}{name:14} {problem or note}"
        report(result, words.rstrip(), as_json=as_json)
    if pulse:
        doctor.pulse(folder, settings, bench, by=administrator())
        tell("The lock should have released, and locked again.")
    if failed:
        answer_no()
