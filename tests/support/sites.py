"""Real sites on a clock that the test moves, and rendered hands to enrol in them."""

import shutil
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import msgspec
import pytest

from veingate.recognition.bundle import Bundle, shipped_path
from veingate.simulation.hands import render_hand
from veingate.site import authorisation, enrolment, entry, people
from veingate.site.creation import create_site
from veingate.site.members import Members
from veingate.site.settings import SETTINGS_FILE, load_settings
from veingate.store.credentials import Hand
from veingate.store.keys import new_id

ADMIN = "admin-01"
PASSPHRASE = "four words make one"
LONG_CODE = "4938170265"
DAY = 86_400


def instant(text):
    return datetime.fromisoformat(text).timestamp()


@dataclass
class FakeClock:
    at: float = instant("2027-03-01T09:00:00+01:00")  # A Monday.
    synchronised: bool = True

    def now(self):
        return self.at

    def confirmed(self):
        return self.synchronised


def make_site(folder, modality="palm", clock=None):
    return create_site(
        folder, by=ADMIN, modality=modality, timezone="Europe/Berlin", clock=clock or FakeClock()
    )


@pytest.fixture(name="site")
def site_fixture(tmp_path):
    site = make_site(tmp_path / "site")
    yield site
    site.close()


def edit_settings(site, old, new):
    path = site.folder / SETTINGS_FILE
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    site.settings = load_settings(site.folder)


@cache
def hand(identity, take, modality="palm"):
    return render_hand(modality, identity, take)


def enrol(site, name, identity, members=None, takes=(0, 1, 2)):
    members = Members(site) if members is None else members
    allowed = authorisation.authorise(site, name, by=ADMIN, consent=True)
    samples = [members.describe(hand(identity, take, site.modality)) for take in takes]
    return enrolment.enrol(members, allowed, samples)


def add_with_opaque_hand(site, name, template=b"stands for a template " * 400, **terms):
    """For tests of keeping and deleting, which never look inside a template."""
    person = people.add(site, name, by=ADMIN, **terms)
    site.store.hands.add(Hand(new_id(), person.id, site.model_kind, site.now().at), [template] * 3)
    return person


def refusal(site, name):
    return entry.decide(site, site.person(name).id).reason


def states(site):
    return {listed.person.name: listed.state for listed in people.listing(site)}


def files_holding(folder, needle):
    return [p.name for p in folder.rglob("*") if p.is_file() and needle in p.read_bytes()]


def other_bundle(folder):
    """The shipped palm model with a slightly different crop, which makes another kind."""
    shutil.copytree(shipped_path("palm"), folder)
    shipped = Bundle.open(folder)
    crop = msgspec.structs.replace(shipped.manifest.crop, spans=shipped.manifest.crop.spans * 1.02)
    files = {name: shipped.file(name) for name in shipped.manifest.sha256}
    return Bundle.write(folder, msgspec.structs.replace(shipped.manifest, crop=crop), files).path
