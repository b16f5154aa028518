import shutil

import pytest
from msgspec.structs import replace

from support.sites import ADMIN, PASSPHRASE, enrol, files_holding, hand, other_bundle, states
from veingate.errors import VeingateError
from veingate.site import authorisation, backup, log, models, people, privacy, restore, status
from veingate.site import enrolment as rules
from veingate.site.members import Members
from veingate.site.site import Site
from veingate.store.keys import new_id


@pytest.fixture
def members(site):
    return Members(site)


def who(members, identity, take=3):
    answer = members.identify(members.describe(hand(identity, take)))
    person = answer.person_id and members.site.store.people.get(answer.person_id)
    return person.name if person else answer.reason


def allow(site, name="member-01", **options):
    return authorisation.authorise(site, name, by=ADMIN, **{"consent": True, **options})


def test_members_follow_changes_made_elsewhere(site, members):
    elsewhere = Site.open(site.folder, site.clock)
    assert who(members, 1) == "unknown_hand"
    enrol(elsewhere, "member-01", 1)
    enrol(elsewhere, "member-02", 2, takes=[0])
    enrol(elsewhere, "member-01", 3)
    assert [who(members, n) for n in (1, 2, 3, 4)] == [
        *("member-01", "member-02", "member-01", "unknown_hand")
    ]
    privacy.erase(elsewhere, "member-01", by=ADMIN)
    assert [who(members, n) for n in (1, 2)] == ["unknown_hand", "member-02"]


def test_verifying_checks_only_the_claimed_person(site, members):
    first, second = enrol(site, "member-01", 1, members), enrol(site, "member-02", 2, members)
    sample = members.describe(hand(1, 3))
    assert members.verify(first.id, sample).person_id == first.id
    assert members.verify(second.id, sample, guess_chance=1e-9).reason == "unknown_hand"
    assert members.verify("nobody", sample).reason == "unknown_hand"


def test_a_hand_that_fits_two_people_names_neither(site, members):
    enrol(site, "member-01", 1, members)
    (original,) = site.store.hands.all()
    twin = original._replace(id=new_id(), person_id=people.add(site, "twin", by=ADMIN).id)
    site.store.hands.add(twin, site.store.hands.templates(original))
    assert who(members, 1) == "ambiguous_hand"


def test_templates_are_encrypted_and_matching_never_changes_them(site, members):
    enrol(site, "member-01", 1, members)
    before = list(site.store.db.rows("select * from hands"))
    assert not files_holding(
        site.folder, site.store.hands.templates(site.store.hands.all()[0])[0][:64]
    )
    for take in (3, 4):
        site.record("granted", site.person(who(members, 1, take)))
    assert list(site.store.db.rows("select * from hands")) == before


def test_consent_comes_first_and_is_recorded(site, members):
    with pytest.raises(VeingateError, match="--consent"):
        allow(site, consent=False)
    allowed = allow(site, guardian="guardian-01")
    consent = rules.enrol(members, allowed, [members.describe(hand(1, 0))]).consent
    assert (consent.notice, consent.given_at, consent.guardian) == (
        "1",
        site.clock.at,
        "guardian-01",
    )


@pytest.mark.parametrize("identities", [(1, 2), (1, 1, 2), (2, 1, 1), (1, 1, 2, 2)])
def test_two_different_hands_save_nothing(site, members, identities):
    samples = [members.describe(hand(n, take)) for take, n in enumerate(identities)]
    with pytest.raises(rules.EnrolmentRefused) as raised:
        rules.enrol(members, allow(site), samples)
    assert raised.value.reason == "inconsistent_samples"
    assert states(site) == {}


@pytest.mark.parametrize("ban", [people.reinstate, people.suspend, people.revoke])
def test_one_hand_belongs_to_one_person(site, members, ban):
    enrol(site, "member-01", 1)
    ban(site, "member-01", by=ADMIN)
    with pytest.raises(rules.EnrolmentRefused, match="already enrolled for member-01"):
        enrol(site, "member-02", 1, members, takes=(3, 4))
    assert list(states(site)) == ["member-01"]
    assert [e["reason"] for e in log.events(site, event="enrolment_refused")] == ["duplicate_hand"]


def test_enrolling_the_same_hand_again_replaces_it(site, members):
    enrol(site, "member-01", 1, members)
    enrol(site, "MEMBER-01", 1, members, takes=(3, 4))
    (only,) = site.store.hands.all()
    assert len(site.store.hands.templates(only)) == 2


@pytest.mark.parametrize("act", [people.revoke, privacy.erase])
def test_a_ban_during_the_enrolment_wins(site, members, act):
    people.add(site, "member-01", by=ADMIN)
    allowed = allow(site)
    act(site, "member-01", by=ADMIN)
    with pytest.raises(rules.EnrolmentRefused, match="banned or erased"):
        rules.enrol(members, allowed, [members.describe(hand(1, 0))])
    assert site.store.hands.all() == []


@pytest.mark.parametrize(("wait_s", "valid"), [(0, True), (120, True), (121, False), (-1, False)])
def test_an_authorisation_is_used_once_and_lapses(site, wait_s, valid):
    allowed = allow(site)
    authorisation.offer(site, allowed)
    assert not files_holding(site.folder, b"member-01")
    site.clock.at += wait_s
    assert authorisation.claim(site) == (allowed if valid else None)
    assert authorisation.claim(site) is None


def test_both_describers_run_until_everybody_has_enrolled_again(site, members, tmp_path):
    enrol(site, "member-01", 1, members)
    assert models.use(site, other_bundle(tmp_path / "bundle"), by=ADMIN) == 1
    shutil.rmtree(tmp_path / "bundle")
    members.refresh()
    enrol(site, "member-02", 2, members)
    assert [who(members, n) for n in (1, 2, 4)] == ["member-01", "member-02", "unknown_hand"]
    assert [(p.name, why) for p, why in status.should_enrol_again(site)] == [
        ("member-01", "older_model")
    ]
    with pytest.raises(rules.EnrolmentRefused, match="member-01"):
        enrol(site, "member-03", 1, members)
    enrol(site, "member-01", 1, members)
    assert who(members, 1) == "member-01"
    assert len(members.describe(hand(1, 3))) == 1
    assert site.store.db.value("select count(*) from models") == 1


def test_a_backup_carries_the_sites_own_model(site, tmp_path):
    models.use(site, other_bundle(tmp_path / "bundle"), by=ADMIN)
    shutil.rmtree(tmp_path / "bundle")
    enrol(site, "member-01", 1)
    backup.take(site, tmp_path / "saved", PASSPHRASE, by=ADMIN)
    with restore.prepare(tmp_path / "new", tmp_path / "saved", PASSPHRASE) as ready:
        ready.apply(by=ADMIN)
    assert who(Members(Site.open(tmp_path / "new")), 1) == "member-01"


def test_a_new_camera_lists_those_enrolled_with_the_old_one(site, members):
    def fit_camera(optics):
        site.settings = replace(site.settings, camera=replace(site.settings.camera, optics=optics))

    fit_camera("850 nm")
    enrol(site, "member-01", 1, members)
    assert status.should_enrol_again(site) == []
    fit_camera("940 nm")
    enrol(site, "member-02", 2, members)
    listed = [(person.name, why) for person, why in status.should_enrol_again(site)]
    assert listed == [("member-01", "other_camera")]


def test_a_score_beyond_the_bundles_trust_counts_half(site, members, tmp_path):
    person, shipped = enrol(site, "member-01", 1, members), members.recognizer.bundle
    score = members.identify(members.describe(hand(1, 3))).score

    def admitted(trusted_to):
        """By a bundle under which the member scores 5, where the site needs 4."""
        scores = tuple(each * 5 / score for each in shipped.calibration.scores)
        weak = replace(shipped.calibration, scores=scores, trusted_to=trusted_to)
        shipped.rewrite(tmp_path / "weak", replace(shipped.manifest, calibration=weak))
        models.use(site, tmp_path / "weak", by=ADMIN)
        door = Members(site)
        sample = door.describe(hand(1, 3))
        return [door.identify(sample).person_id, door.verify(person.id, sample).person_id]

    assert admitted(trusted_to=4) == [person.id, person.id]
    assert admitted(trusted_to=2) == [None, None]
