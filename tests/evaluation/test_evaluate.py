import json

import cv2
import numpy as np
import pytest

from support.rendered import frame
from veingate.cli.main import run


@pytest.fixture
def hands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for hand in range(4):
        (tmp_path / "hands" / f"{hand}_l").mkdir(parents=True)
        for take, name in enumerate(["s1_1", "s1_2", "s1_10", "s2_1", "S2_2"]):
            cv2.imwrite(f"hands/{hand}_l/{name}.PNG", frame("palm", hand, take))
    (tmp_path / "hands/0_l/Thumbs.db").write_text("not a picture")
    (tmp_path / "hands/0_l/._s1_1.png").write_text("not a picture")
    return tmp_path / "hands"


def evaluate(capsys, *arguments):
    assert run(["evaluate", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_two_sittings_are_compared_across_and_plotted(hands, capsys):
    report = evaluate(capsys, hands, "--modality", "palm")
    assert (report["genuine_pairs"], report["stranger_pairs"], report["eer"]) == (24, 72, 0)
    door = report["door"]
    assert (door["members"], door["refused"], door["strangers"]) == (8, 0, 20)
    assert door["stranger_rate_at_most"] == pytest.approx(3 / 20, rel=0.01)
    for name in ("det.png", "scores.png"):
        assert cv2.imread(f"evaluation/hands/{name}").std() > 0


def test_one_sitting_compares_first_pictures_with_the_rest(hands, capsys):
    for path in hands.glob("*/[sS]2_*"):
        path.unlink()
    report = evaluate(capsys, hands)
    assert (report["genuine_pairs"], report["stranger_pairs"]) == (8, 24)


def test_a_refused_picture_is_an_error_and_is_reported_apart(hands, capsys):
    cv2.imwrite(str(hands / "1_l/s2_1.PNG"), np.zeros((480, 640), np.uint8))
    report = evaluate(capsys, hands)
    assert (report["genuine_pairs"], report["stranger_pairs"]) == (24, 63)
    assert report["rejected"] == {"no_hand": 1}
    assert report["missed_at_fmr"]["1e-3"] == 3 and report["door"]["refused"] == 1
    assert report["eer"] > report["eer_of_captured"] == 0


def test_the_words_give_counts_bounds_and_extrapolation(hands, capsys):
    assert run(["evaluate", str(hands)]) == 0
    words = capsys.readouterr().out
    for expected in ("24 genuine", "at 95 % confidence", "score 6 (extrapolated)"):
        assert expected in words


def test_bad_folders_are_explained(hands, capsys):
    for arguments, message in [
        (["nowhere"], "nowhere is not a folder"),
        ([str(hands / "0_l")], "needs a folder for each"),
        ([str(hands), "--modality", "finger"], "Check --modality"),
    ]:
        assert run(["evaluate", *arguments]) == 2
        assert message in capsys.readouterr().err
