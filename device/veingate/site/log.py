"""The audit trail, read back as events."""

from collections.abc import Iterator
from typing import Any

from veingate.site.site import Site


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
