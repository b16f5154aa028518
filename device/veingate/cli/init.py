"""veingate init"""

from pathlib import Path

import click

from veingate.cli.options import administrator, json_option, pass_folder
from veingate.cli.output import report
from veingate.site.creation import create_site
from veingate.site.settings import SETTINGS_FILE


@click.command("init")
@click.option(
    "--modality",
    type=click.Choice(["palm", "finger", "thermal"], case_sensitive=False),
    help="What the camera sees.  [default: palm]",
)
@click.option("--model", type=Path, help="A model bundle other than the shipped one.")
@click.option("--timezone", help="Such as Europe/Berlin.  [default: this computer's]")
@json_option
@pass_folder
def command(
    folder: Path, modality: str | None, model: Path | None, timezone: str | None, as_json: bool
) -> None:
    """Make a site with safe defaults. It admits nobody until somebody is enrolled."""
    site = create_site(
        folder, by=administrator(), modality=modality, model=model, timezone=timezone
    )
    report(
        {"site": folder, "modality": site.modality, "timezone": site.settings.timezone},
        f"Made a {site.modality} site in {folder}, on {site.settings.timezone} time.\n"
        f"Enrol somebody with `veingate enroll`. Before `veingate run`, fill in the camera and "
        f"wiring in {folder / SETTINGS_FILE}.",
        as_json=as_json,
    )
    site.close()
