"""Everything that needs an administrator's attention, with its remedy."""

from veingate.service.protocol import State, Trouble
from veingate.service.reasons import WARNINGS
from veingate.site import status
from veingate.site.site import Site

_STOPPED = Trouble(
    "fault",
    "door_stopped",
    "The door service does not answer, so no hand or code opens the door. Start it with "
    "`sudo systemctl start veingate`, or with `veingate run`.",
)
_URGENCY = ("alarm", "fault", "warning")


def of_door(state: State | None) -> list[Trouble]:
    """The most urgent first, and without the site's concerns, which the door repeats late."""
    troubles = state.troubles if state else [_STOPPED]
    own = [each for each in troubles if each.kind != "warning" or each.reason in WARNINGS]
    return sorted(own, key=lambda trouble: _URGENCY.index(trouble.kind))


def of_site(site: Site) -> list[Trouble]:
    """Slower to find than the door's, and slower to change."""
    return [Trouble("warning", *concern) for concern in status.concerns(site)]
