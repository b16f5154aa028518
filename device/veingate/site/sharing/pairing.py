"""Joining two sites by their cards, and parting them."""

from veingate.errors import VeingateError
from veingate.site import ledger, privacy
from veingate.site.sharing import doors, following
from veingate.site.sharing.cards import Card
from veingate.site.sharing.doors import DOORS, Door
from veingate.site.sharing.following import FOLLOWING, Following
from veingate.site.site import Site
from veingate.store.keys import new_id
from veingate.store.people import name_key


def add_door(site: Site, card: Card, *, by: str) -> None:
    """Let the door with this card have every person, hand and code."""
    with site.write():
        following.refuse_local_change(site)
        _check_other(site, card)
        known = doors.paired(site)
        if any(door.card.site == card.site for door in known):
            raise VeingateError(f"{card.name} is already here. See `veingate doors list`.")
        _check_name(card.name, [site.settings.name, *(door.name for door in known)])
        site.store.state.set(DOORS, [*known, Door(new_id(), card, card.name)])
        site.store.state.next_generation()
        site.record("door_added", by=by, door=card.name, site=card.site)


def remove_door(site: Site, name: str, *, by: str) -> None:
    with ledger.taking_away(site):
        named = [door for door in doors.paired(site) if name_key(door.name) == name_key(name)]
        if not named:
            raise VeingateError(f"No door is called {name!r}. See `veingate doors list`.")
        for door in named:
            ledger.note(site, "withdrawn", door.id)
            site.record("door_removed", by=by, door=door.name, site=door.card.site)
        site.store.state.set(DOORS, doors.paired(site))
        site.store.state.next_generation()


def follow(site: Site, card: Card, *, by: str) -> None:
    """Take people from the site with this card, and from nowhere else."""
    with site.write():
        _check_other(site, card)
        if present := following.current(site):
            raise VeingateError(
                f"This door already follows {present.manager.name}. "
                "Run `veingate doors leave` first."
            )
        if len(site.store.people) or doors.paired(site):
            raise VeingateError(
                "This site has people or doors of its own, which following would replace. "
                "Follow from a new site, made with `veingate init`."
            )
        _check_name(site.settings.name, [card.name])
        site.store.state.set(FOLLOWING, Following(card))
        site.record("following_began", by=by, door=card.name, site=card.site)


def leave(site: Site, *, by: str) -> None:
    """Stop following, and delete the copy, which no revocation could reach any more."""
    with site.write():
        if following.current(site) is None:
            raise VeingateError("This door follows no other site, so there is nothing to leave.")
        everybody = [person.id for person in site.store.people.search()]
        site.store.delete_people(everybody)
        site.store.state.delete(FOLLOWING)
        site.store.codes.share_key(None)
        site.record("following_ended", by=by, people=len(everybody))
        privacy.note_deleting(site)
    privacy.finish_deleting(site)


def _check_other(site: Site, card: Card) -> None:
    if card.site == site.id:
        raise VeingateError(
            "That is this site's own card. Use the other door's. Each door needs a site of its "
            "own from `veingate init`, not a copy."
        )


def _check_name(name: str, taken: list[str]) -> None:
    if name_key(name) in map(name_key, taken):
        raise VeingateError(
            f"Two doors would be called {name!r}, and rights go by name. Change `name` in one "
            "door's veingate.toml, and take its card again."
        )
