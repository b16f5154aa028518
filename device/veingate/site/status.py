"""What an administrator should hear about before a member does."""

import shutil
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from veingate.access.clock_trust import DAY_S
from veingate.access.presentation import TRIES
from veingate.errors import VeingateError
from veingate.site import backup, codes, ledger, models, thresholds
from veingate.site.sharing import concerns as sharing
from veingate.site.site import Site
from veingate.store.ledger import read_copy
from veingate.store.people import Person

SPARE_BYTES = 100_000_000
_RECENT_DAYS, _RECENT_ENTRIES = 30, 5000
_RETRY_WITHIN_S = 20
_OFTEN_TIMES, _OFTEN_SHARE = 3, 0.2


class Concern(NamedTuple):
    reason: str
    message: str


def concerns(site: Site) -> list[Concern]:
    return [
        *_clock(site),
        *_disk(site),
        *_backups(site),
        *_ledger(site),
        *beyond_the_model(site),
        *map(Concern._make, sharing.concerns(site)),
    ]


def should_enrol_again(site: Site) -> list[tuple[Person, str]]:
    """Who, and why: "often_refused", "older_model" or "other_camera"."""
    with site.store.db.read():
        kind, optics, hands = site.model_kind, site.settings.optics, site.store.hands.all()
        moved = [hand for hand in hands if optics and hand.optics not in (None, optics)]
        reasons = {hand.person_id: "other_camera" for hand in moved}
        reasons |= {hand.person_id: "older_model" for hand in hands if hand.kind != kind}
        reasons |= dict.fromkeys(_often_refused(site), "often_refused")
        return [(p, reasons[p.id]) for p in site.store.people.search() if p.id in reasons]


def _often_refused(site: Site) -> list[str]:
    """A refused hand has no name, so a refusal is put down to whoever gets in just after it."""
    entries: Counter[str] = Counter()
    retries: Counter[str] = Counter()
    refused_at = 0.0
    since = site.now().at - _RECENT_DAYS * DAY_S
    for entry in site.store.audit.entries(since=since, last=_RECENT_ENTRIES):
        if entry.event == "denied" and entry.details.get("reason") == "unknown_hand":
            refused_at = entry.at
        elif entry.event == "granted" and entry.person_id:
            entries[entry.person_id] += 1
            retries[entry.person_id] += entry.at - refused_at <= _RETRY_WITHIN_S
            refused_at = 0.0
    return [
        who for who, n in retries.items() if n >= max(_OFTEN_TIMES, _OFTEN_SHARE * entries[who])
    ]


def _clock(site: Site) -> Iterator[Concern]:
    if not site.now().trusted:
        yield Concern(
            "clock_untrusted",
            f"The clock says {site.local(site.clock.now()):%Y-%m-%d %H:%M} and is not trusted, so "
            "people with limited hours are refused. Reach a time server, or set the time and run "
            "`veingate clock --confirm`.",
        )


def _disk(site: Site) -> Iterator[Concern]:
    free = shutil.disk_usage(site.folder).free
    if free < SPARE_BYTES + 3 * site.store.db.path.stat().st_size:  # A restore needs three copies.
        yield Concern(
            "disk_low",
            f"Only {free // 10**6} MB are free. Make room, or shorten the periods in [retention].",
        )


def _backups(site: Site) -> Iterator[Concern]:
    latest = max((taken.at for taken in backup.taken(site)), default=None)
    if latest is None and len(site.store.people):
        yield Concern(
            "no_backup",
            "There is no backup. Run `veingate backup FILE`, which starts the schedule.",
        )
    elif latest and site.now().at - latest > (site.settings.backup.every_days + 1) * DAY_S:
        yield Concern(
            "backup_overdue",
            f"The last backup is from {site.local(latest):%Y-%m-%d}. "
            "Run `veingate upkeep` to take one, or to see what stops it.",
        )


def _ledger(site: Site) -> Iterator[Concern]:
    tombstones = set(site.store.ledger.all())
    for path in [] if site.rehearsal else ledger.copies(site.folder, site.settings):
        try:
            complete = tombstones <= set(read_copy(path))
        except (OSError, VeingateError):
            complete = False
        if not complete:
            yield Concern(
                "ledger_behind",
                f"{path} lacks recent revocations. Check its disk, then run `veingate upkeep`.",
            )


def beyond_the_model(site: Site) -> Iterator[Concern]:
    counts = site.store.hands.counts().values()
    if not counts:
        return
    if site.code_first:
        needed = thresholds.to_verify(site, max(counts) * TRIES, codes.guess_chance(site))
        remedy = "Use a model that was calibrated on more hands, or loosen false_accept."
    else:
        needed = thresholds.to_identify(site, sum(counts) * TRIES)
        remedy = 'Set entry = "code_then_hand" in [door].'
    calibration = models.bundle(site).calibration
    if needed > calibration.trusted_to:
        yield Concern(
            "too_many_hands_for_model",
            f"This site needs a score of {needed:.1f}, and the model is trusted to "
            f"{calibration.trusted_to:.1f}. The door asks for "
            f"{thresholds.with_margin(needed, calibration):.1f} instead, which refuses members "
            f"more often. {remedy}",
        )
