"""veingate doors"""

import click

from veingate.cli.options import administrator, confirm, json_option, pass_site, yes_option
from veingate.cli.output import answer_no, report, report_table, tell
from veingate.site.sharing import doors, following, pairing
from veingate.site.sharing.cards import own_card, read_card, write_card
from veingate.site.site import Site


@click.group("doors")
def command() -> None:
    """Share one site's people with other doors, through the MQTT broker."""


@command.command()
@json_option
@pass_site
def card(site: Site, as_json: bool) -> None:
    """Print this site's card: its name and public keys. It is no secret."""
    text = write_card(own_card(site))
    report({"door": site.settings.name, "card": text}, text, as_json=as_json)


@command.command()
@click.argument("text", metavar="CARD")
@json_option
@pass_site
def add(site: Site, text: str, as_json: bool) -> None:
    """At the managing site: share every person with the door whose card this is."""
    door = read_card(text)
    pairing.add_door(site, door, by=administrator())
    own = write_card(own_card(site))
    words = f"Added {door.name}. Now run this at {door.name}:\nveingate doors follow {own}"
    report({"door": door.name, "card": own}, words, as_json=as_json)
    _mention_missing_broker(site)


@command.command()
@click.argument("text", metavar="CARD")
@json_option
@pass_site
def follow(site: Site, text: str, as_json: bool) -> None:
    """At a new door: take people from the managing site whose card this is."""
    manager = read_card(text)
    pairing.follow(site, manager, by=administrator())
    report({"follows": manager.name}, f"This door follows {manager.name}.", as_json=as_json)
    _mention_missing_broker(site)


@command.command("list")
@json_option
@pass_site
def list_doors(site: Site, as_json: bool) -> None:
    """Show which doors are behind. Exits with 1 unless all are up to date."""
    rows = [
        _row(site, door.name, "follower", doors.state(site, door), door.heard_at)
        | {"needs_own_enrolment": doors.needs_own_enrolment(site, door)}
        for door in doors.paired(site)
    ]
    if state := following.current(site):
        rows.append(
            _row(site, state.manager.name, "manager", _copy_state(site, state), state.heard_at)
            | {"needs_own_enrolment": following.needs_own_enrolment(site, state)}
        )
    columns = ["door", "role", "state", "last_heard", "needs_own_enrolment"]
    report_table(rows, columns, as_json=as_json)
    if any(row["state"] != "up_to_date" for row in rows):
        answer_no()


@command.command()
@click.argument("name", metavar="DOOR")
@json_option
@pass_site
def remove(site: Site, name: str, as_json: bool) -> None:
    """At the managing site: tell a door nothing more."""
    pairing.remove_door(site, name, by=administrator())
    words = (
        f"Removed {name}. Run `veingate doors leave` there: until then it keeps its copy, and "
        "admits from it up to its staleness limit."
    )
    report({"door": name}, words, as_json=as_json)


@command.command()
@yes_option
@json_option
@pass_site
def leave(site: Site, yes: bool, as_json: bool) -> None:
    """At a following door: stop following, and delete the copy of the people."""
    if following.current(site):
        confirm(f"Delete this door's copy of {len(site.store.people)} people?", yes=yes)
    pairing.leave(site, by=administrator())
    report({"follows": None}, "This door is on its own, and admits nobody.", as_json=as_json)


def _copy_state(site: Site, state: following.Following) -> str:
    if (age_s := following.age_s(site, state)) is None:
        return "never_heard"
    if following.is_stale(site):
        return "stale"
    return "silent" if age_s > doors.SILENT_AFTER_S else "up_to_date"


def _row(site: Site, name: str, role: str, state: str, heard_at: float | None) -> dict[str, object]:
    heard = heard_at and site.local(heard_at).isoformat(timespec="seconds")
    return {"door": name, "role": role, "state": state, "last_heard": heard}


def _mention_missing_broker(site: Site) -> None:
    if site.settings.mqtt is None:
        tell("Nothing is shared until veingate.toml has an [mqtt] table and the door restarts.")
