"""veingate enroll"""

import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NoReturn

import click

from veingate.cli.options import administrator, invocation, json_option, pass_site
from veingate.cli.output import answer_no, report, tell
from veingate.errors import Rejected
from veingate.service.client import DoorClient, DoorUnavailable
from veingate.service.protocol import Event, State
from veingate.service.reasons import explain
from veingate.site import authorisation
from veingate.site.authorisation import Authorisation
from veingate.site.site import Site

_SETTLES_WITHIN_S = 1.5  # Between the door taking the authorisation and saying so.


@click.command("enroll")
@click.argument("name", metavar="PERSON")
@click.argument("images", metavar="[IMAGE]...", nargs=-1, type=Path)
@click.option("--consent", is_flag=True, help="They have read the site's notice and agreed.")
@click.option("--guardian", help="Who agreed on their behalf.")
@json_option
@pass_site
def command(
    site: Site,
    name: str,
    images: tuple[Path, ...],
    consent: bool,
    guardian: str | None,
    as_json: bool,
) -> None:
    """Enrol one more hand, and add the person if they are new.

    Give pictures of one hand; three are best. With none, the door's camera is used.
    """
    allowed = authorisation.authorise(
        site, name, by=administrator(), consent=consent, guardian=guardian
    )
    if images:
        _from_files(site, allowed, images, as_json)
    elif not _at_the_door(site, allowed, as_json):
        result = {"person": allowed.name, "enrolled": False, "authorised": True}
        report(result, f"{allowed.name} may enrol within 2 minutes.", as_json=as_json)
        return
    hands = len(site.store.hands.of(site.person(allowed.name).id))
    result = {"person": allowed.name, "enrolled": True, "hands": hands}
    report(result, f"Enrolled {allowed.name}. Hands: {hands}.", as_json=as_json)


def _from_files(
    site: Site, allowed: Authorisation, images: tuple[Path, ...], as_json: bool
) -> None:
    from veingate.recognition.images import read_image
    from veingate.site.enrolment import EnrolmentRefused, check_sample_count, enrol
    from veingate.site.members import Members

    check_sample_count(len(images))
    frames = [read_image(image) for image in images]
    members, samples = Members(site), []
    for image, frame in zip(images, frames, strict=True):
        try:
            samples.append(members.describe(frame))
        except Rejected as rejection:
            _refuse(allowed, rejection.reason, f"{image}: {rejection}", as_json)
    try:
        enrol(members, allowed, samples)
    except EnrolmentRefused as refusal:
        _refuse(allowed, refusal.reason, str(refusal), as_json)


def _at_the_door(site: Site, allowed: Authorisation, as_json: bool) -> bool:
    """Authorise, and follow the door if one is running. True once the hand is enrolled."""
    authorisation.offer(site, allowed)
    if invocation().site:  # A scenario's door stands still until this command ends.
        return False
    door = DoorClient(site.folder)
    try:
        door.state()
    except DoorUnavailable as error:
        tell(str(error))
        return False
    try:
        _follow(site, door, allowed, as_json)
    except KeyboardInterrupt:
        authorisation.withdraw(site)
        with suppress(DoorUnavailable):
            door.cancel_enrolment()
        raise
    return True


def _follow(site: Site, door: DoorClient, allowed: Authorisation, as_json: bool) -> None:
    reason, busy_at, shown = "authorisation_lapsed", time.monotonic(), None
    with closing(door.follow()) as updates:
        next(updates)  # Subscribed, so no event can be missed.
        if site.settings.wiring.enroll_button is None:
            door.start_enrolment()
        else:
            tell("Press the enrol button within 2 minutes.")
        for update in updates:
            if isinstance(update, Event):
                if update.event == "enrolled" and update.person == allowed.name:
                    return
                if update.reason:
                    reason = update.reason
                    tell(explain(reason))
            elif isinstance(update, State):
                if update.enrolment and update.enrolment != shown:
                    shown = update.enrolment
                    tell(f"Placements: {shown.placements} of {shown.needed}.")
                if update.enrolment or authorisation.pending(site) == allowed:
                    busy_at = time.monotonic()
                elif time.monotonic() - busy_at > _SETTLES_WITHIN_S:
                    _refuse(allowed, reason, "The door ended the enrolment.", as_json)


def _refuse(allowed: Authorisation, reason: str, message: str, as_json: bool) -> NoReturn:
    tell(f"{message} Nothing was saved.")
    if as_json:
        report({"person": allowed.name, "enrolled": False, "reason": reason}, "", as_json=True)
    answer_no()
