"""veingate status"""

import click

from veingate.cli.options import json_option, pass_site
from veingate.cli.output import answer_no, report, report_fields
from veingate.service.client import DoorClient, DoorUnavailable
from veingate.site import backup, people, status
from veingate.site.site import Site
from veingate.site.status import Concern


@click.command("status")
@json_option
@pass_site
def command(site: Site, as_json: bool) -> None:
    """Summarise the site. Exits with 1 if something needs attention, so a monitor can call it."""
    door, concerns = _door(site)
    concerns += status.concerns(site)
    everybody, backups = people.listing(site), backup.taken(site)
    summary: dict[str, object] = {
        "door": door,
        "modality": site.modality,
        "people": len(everybody),
        "active": sum(listed.state == "active" for listed in everybody),
        "hands": sum(listed.hands for listed in everybody),
        "should_enrol_again": len(status.should_enrol_again(site)),
        "log_entries": len(site.store.audit),
        "last_backup": site.local(max(taken.at for taken in backups)).date() if backups else None,
    }
    if as_json:
        summary["concerns"] = [concern._asdict() for concern in concerns]
    report_fields(summary, as_json=as_json)
    for concern in [] if as_json else concerns:
        report({}, f"! {concern.message}", as_json=False)
    if concerns:
        answer_no()


def _door(site: Site) -> tuple[str, list[Concern]]:
    try:
        state = DoorClient(site.folder).state()
    except DoorUnavailable as error:
        wired = site.settings.wiring.filled_in and not site.rehearsal
        return "stopped", [Concern("door_stopped", str(error))] if wired else []
    return state.mode, [Concern(trouble.reason, trouble.remedy) for trouble in state.troubles]
