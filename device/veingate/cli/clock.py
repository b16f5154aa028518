"""veingate clock"""

import click

from veingate.cli.options import administrator, json_option, pass_site
from veingate.cli.output import answer_no, report
from veingate.site.site import Site


@click.command("clock")
@click.option("--confirm", is_flag=True, help="Vouch for this computer's time until it restarts.")
@json_option
@pass_site
def command(site: Site, confirm: bool, as_json: bool) -> None:
    """Show the time that the site goes by, and whether it is trusted."""
    if confirm:
        site.confirm_clock(by=administrator())
    now = site.now()
    time, reading = (
        site.local(at).isoformat(timespec="seconds") for at in (now.at, site.clock.now())
    )
    report(
        {"time": time, "trusted": now.trusted, "reading": reading},
        f"{time}, trusted."
        if now.trusted
        else f"The clock says {reading}, untrusted. Using {time}.",
        as_json=as_json,
    )
    if not now.trusted:
        answer_no()
