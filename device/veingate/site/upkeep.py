"""What keeps a site within its promises unattended: retention and the scheduled backup."""

from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path

from veingate.access.clock_trust import DAY_S
from veingate.progress import waiting
from veingate.site import backup, ledger, privacy
from veingate.site.sharing import following
from veingate.site.site import Site
from veingate.store.people import Person
from veingate.store.store import SET_ASIDE


@dataclass(frozen=True)
class Done:
    people_whose_hands_went: int
    log_entries_removed: int
    backup_taken: Path | None
    backups_removed: int


def run(site: Site) -> Done:
    """Safe at any time; the door calls it every hour. By age, only a trusted clock deletes."""
    now, retention = site.remember_time(), site.settings.retention
    with ledger.taking_away(site):
        due = _hands_due(site, now.at) if now.trusted else []
        privacy.delete_hands(site, due, by=None)
    privacy.finish_deleting(site)
    # Whole days at a time, or the note about pruning would itself be written every hour.
    with waiting("pruning the log"):
        pruned = site.store.audit.prune(
            before=(now.at // DAY_S - retention.log_days) * DAY_S if now.trusted else 0,
            keep_at_most=retention.log_entries,
        )
    if pruned:
        site.record("log_pruned", count=pruned)
    if now.trusted:
        _clear_set_aside(site, before=now.at - retention.backup_days * DAY_S)
    try:
        taken = backup.take_if_due(site)
    finally:  # If the disk was full, this makes room for the next try.
        expired = backup.delete_expired(site) if now.trusted else 0
    return Done(len(due), pruned, taken, expired)


def _hands_due(site: Site, now: float) -> list[tuple[Person, str]]:
    retention = site.settings.retention
    enrolled: dict[str, float] = {}
    for hand in site.store.hands.all():
        if hand.id.startswith(following.SHARED):
            continue  # The manager, which hears of entries at every door, decides about these.
        enrolled[hand.person_id] = max(hand.enrolled_at, enrolled.get(hand.person_id, 0))
    due = []
    for person in site.store.people.search():
        if (enrolled_at := enrolled.get(person.id)) is None:
            continue
        ended = _membership_end(site, person, now)
        if ended and now - max(ended, enrolled_at) >= retention.hands_after_membership_days * DAY_S:
            due.append((person, "membership_ended"))
        elif (
            now - max(person.last_entry_at or 0, enrolled_at) > retention.unused_hands_days * DAY_S
        ):
            due.append((person, "unused"))
    return due


def _membership_end(site: Site, person: Person, now: float) -> float | None:
    ends = [person.standing_since] if person.standing in ("left", "revoked") else []
    if person.until and person.until < site.local(now).date():
        ends.append(datetime.combine(person.until, time.max, site.settings.zone).timestamp())
    return min(filter(None, ends), default=None)


def _clear_set_aside(site: Site, *, before: float) -> None:
    with site.store.housekeeping():
        for path in (site.folder / SET_ASIDE).glob("*"):
            if path.stat().st_ctime < before:
                path.unlink()
