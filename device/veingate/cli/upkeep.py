"""veingate upkeep"""

from dataclasses import asdict

import click

from veingate.cli.options import json_option, pass_site
from veingate.cli.output import report_fields
from veingate.site import upkeep
from veingate.site.site import Site


@click.command("upkeep")
@json_option
@pass_site
def command(site: Site, as_json: bool) -> None:
    """Apply retention, and take the scheduled backup if due. A running door does this hourly."""
    report_fields(asdict(upkeep.run(site)), as_json=as_json)
