"""Fills a site with made-up members and their comings and goings."""

import random

from veingate.simulation.hands import synthetic_templates
from veingate.site import codes, models, people
from veingate.site.site import Site
from veingate.store.credentials import Hand
from veingate.store.keys import new_id

BY = "admin-01"
_DISTINCT_HANDS = 50  # Repeated, they cost the store and the search as much as different ones.
_LOGGED_DAYS = 30


def name(number: int) -> str:
    return f"member-{number:05}"


def code(number: int) -> str:
    return str(4938100000 + number)


def fill(site: Site, count: int, entries: int = 0) -> None:
    """Each person has a hand and a code. The entries are spread over the last month."""
    made = synthetic_templates(models.recognizer(site, site.model_kind), _DISTINCT_HANDS, seed=0)
    hands = [list(map(bytes, templates)) for templates in made]
    rng, now, ids = random.Random(0), site.now().at, []
    with site.write():
        for number in range(count):
            ids.append(people.add(site, name(number), by=BY).id)
            hand = Hand(new_id(), ids[-1], site.model_kind, now)
            site.store.hands.add(hand, hands[number % _DISTINCT_HANDS])
            codes.give(site, name(number), code(number), by=BY)
        for age in range(entries, 0, -1):
            at = now - age / entries * _LOGGED_DAYS * 86_400
            site.store.audit.append(at, "granted", rng.choice(ids), None, {"method": "hand"})
    site.store.db.empty_log()
