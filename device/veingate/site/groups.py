"""Groups, their weekly hours, and the site's holidays."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from msgspec.structs import replace

from veingate.access.schedule import Hours
from veingate.errors import VeingateError
from veingate.site.entry import holidays
from veingate.site.names import clean_name
from veingate.site.sharing import following
from veingate.site.site import Site
from veingate.store.people import Group, name_key


def named(site: Site, name: str) -> Group:
    if (group := site.store.groups.all().get(name_key(name))) is None:
        raise VeingateError(f"There is no group {name!r}. Make it with `veingate groups set`.")
    return group


def save(site: Site, name: str, *, by: str, **rules: Any) -> Group:
    """Make a group, or change its `hours`, `open_house` or `doors`."""
    following.refuse_local_change(site)
    name = clean_name(name)
    if {",", ";"} & set(name):
        raise VeingateError("Commas and semicolons separate groups in a list. Choose another name.")
    with site.write():
        group = replace(site.store.groups.all().get(name_key(name), Group(name)), **rules)
        for hours in (group.hours, group.open_house):
            if hours is not None:
                Hours.parse(hours)
        site.store.groups.put(group)
        site.record("group_changed", by=by, group=group.name, **rules)
    return group


def remove(site: Site, name: str, *, by: str) -> None:
    following.refuse_local_change(site)
    with site.write():
        group = named(site, name)
        # A person in no group enters at all hours, so removal could widen their rights.
        if inside := [p.name for p in site.store.people.search() if group.name in p.groups]:
            raise VeingateError(
                f"{group.name} still has {len(inside)} in it, such as {inside[0]}. "
                "Move them with `veingate people set --group` first."
            )
        site.store.groups.delete(group.name)
        site.record("group_removed", by=by, group=group.name)


def set_holidays(site: Site, days: Iterable[date], *, closed: bool, by: str) -> None:
    following.refuse_local_change(site)
    changed = set(days)
    with site.write():
        before = set(holidays(site))
        site.store.state.set("holidays", sorted(before | changed if closed else before - changed))
        site.store.state.next_generation()
        site.record("holidays_added" if closed else "holidays_removed", by=by, days=sorted(changed))
