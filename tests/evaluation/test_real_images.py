"""The headline figures, on real hands."""

import json

import pytest

from support.rendered import recognizer
from veingate.cli.main import run
from veingate.evaluation import metrics
from veingate.evaluation.door import door_protocol, small_sites
from veingate.evaluation.image_set import extract_all, list_images
from veingate.evaluation.pairs import compare_pairs
from veingate.evaluation.report import strangers_at_scores
from veingate.evaluation.spoiling import SHARED_FAULTS, careless, cluttered, spoiled


@pytest.mark.parametrize(
    ("modality", "name", "most_eer", "most_refused"),
    [
        ("palm", "palm-casia-940", 0.002, 0.01),
        ("palm", "palm-freepose", 0.01, 0.03),
        ("palm", "palmroi-casia-850", 0.006, 0.02),
        ("finger", "finger-sdumla", 0.006, 0.04),
    ],
)
def test_error_rates(data, modality, name, most_eer, most_refused):
    model = recognizer(modality, cropped="roi" in name)
    samples = extract_all(model, list_images(data / name))
    pairs, door = compare_pairs(model, samples), door_protocol(model, samples)
    assert metrics.equal_error_rate(pairs.genuine, pairs.strangers) <= most_eer
    assert door.refused <= most_refused * door.members
    assert door.strangers_admitted == door.mistaken == 0
    at_score = strangers_at_scores(model.bundle.calibration, pairs.strangers)
    assert at_score[2] <= 2e-2 * len(pairs.strangers) and at_score[3] <= 3e-3 * len(pairs.strangers)


@pytest.mark.parametrize("spoil", [careless, cluttered])
def test_carelessly_held_palms_match(data, spoil):
    model, paths = recognizer("palm"), list_images(data / "palm-casia-940")[:150]
    first, later = ([path for path in paths if path.name[1] == sitting] for sitting in "12")
    samples = extract_all(model, first) + extract_all(model, later, spoiled(spoil))
    pairs = compare_pairs(model, samples)
    assert metrics.equal_error_rate(pairs.genuine, pairs.strangers) <= 0.01


@pytest.mark.parametrize("fault", ["blur of 3 px", "blur of 6 px", "heavy smudge"])
@pytest.mark.parametrize(
    ("modality", "name"), [("palm", "palm-casia-940"), ("finger", "finger-sdumla")]
)
def test_a_fault_on_every_picture_admits_no_stranger(data, modality, name, fault):
    model, paths = recognizer(modality), list_images(data / name)[:120]
    samples = extract_all(model, paths, spoiled(SHARED_FAULTS[fault]))
    assert small_sites(model, samples, size=5).strangers_admitted == 0


@pytest.mark.parametrize("modality", ["palm", "finger"])
def test_fists_give_no_template(data, modality):
    reasons = [recognizer(modality).look(path).reason for path in (data / "not-a-palm").iterdir()]
    assert reasons and all(reasons)


def test_a_real_palm_opens_the_simulated_door_and_a_stranger_s_does_not(data, tmp_path, capsys):
    member, stranger = sorted((data / "palm-casia-940").iterdir())[:2]
    site = ["--site", str(tmp_path / "site")]
    assert run(["init", *site]) == 0
    assert run(["enroll", "member-01", *map(str, member.glob("s1_*")), "--consent", *site]) == 0
    steps = [
        {"at": 1, "show": str(min(stranger.glob("s2_*")))},
        {"at": 4, "show": None},
        {"at": 6, "show": str(min(member.glob("s2_*")))},
        {"at": 8, "show": None},
        {"at": 15, "end": True},
    ]
    (tmp_path / "visit.jsonl").write_text("\n".join(map(json.dumps, steps)))
    capsys.readouterr()
    assert run(["simulate", str(tmp_path / "visit.jsonl"), "--json", *site]) == 0
    events = [json.loads(line)["event"] for line in capsys.readouterr().out.splitlines()]
    assert [each for each in events if each not in ("started", "ready", "hint")] == [
        "denied",
        "granted",
        "unlocked",
        "locked",
    ]
