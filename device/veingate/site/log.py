"""The audit trail, read back as events."""

from collections.abc import Iterator
from typing import Any

from veingate.site.site import Site

COLUMNS = ("time", "event", "person", "reason", "by", "details")


def events(site: Site, *, person: str | None = None, **filters: Any) -> Iterator[dict[str, Any]]:
    """Oldest first. The filters are those of `AuditTrail.entries`."""
    person_id = None if person is None else site.person(person).id
    for entry in site.store.audit.entries(person_id=person_id, **filters):
        event: dict[str, Any] = {"at": round(entry.at, 3), "event": entry.event}
        if entry.person_id:
            event |= {"person": entry.person, "person_id": entry.person_id}
        if entry.by:
            event["by"] = entry.by
        time = site.local(entry.at).isoformat(timespec="seconds")
        yield entry.details | event | {"time": time, "entry": entry.id}


def as_row(event: dict[str, Any]) -> list[str]:
    """An event as the cells of `COLUMNS`."""
    cells = {name: str(event.get(name) or "") for name in COLUMNS}
    if "person_id" in event and event["person"] is None:
        cells["person"] = f"(erased {event['person_id']})"
    shown = {*COLUMNS, "at", "person_id", "entry"}
    cells["details"] = " ".join(
        f"{key}={value}" for key, value in event.items() if key not in shown
    )
    return list(cells.values())
