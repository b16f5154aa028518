import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
import pytest

from support.sites import hand, other_bundle
from veingate.simulation.live import live_door
from veingate.site.site import Site


def picture(identity, take):
    name = f"{identity}-{take}.png"
    cv2.imwrite(name, hand(identity, take))
    return name


def answers(result):
    return [(answer["person"], answer["reason"]) for answer in result.objects]


@pytest.fixture(autouse=True)
def enrolled(veingate):
    cv2.imwrite("empty.png", np.zeros((480, 640), np.uint8))
    done = veingate(
        "enroll", "member-01", *(picture(1, n) for n in range(3)), "--consent", "--json"
    )
    assert done.objects == [{"person": "member-01", "enrolled": True, "hands": 1}]


def test_each_picture_gets_an_answer_and_the_worst_sets_the_status(veingate):
    Path("cut.png").write_bytes(Path(picture(1, 3)).read_bytes()[:500])
    veingate("identify", picture(1, 3))
    veingate("identify", picture(1, 3), picture(2, 0), status=1)
    result = veingate("identify", "--json", "cut.png", "1-3.png", "2-0.png", "empty.png", status=2)
    assert answers(result) == [
        (None, "unreadable_image"),
        ("member-01", None),
        (None, "unknown_hand"),
        (None, "no_hand"),
    ]
    assert "cut.png" in result.err


def test_verify_and_revocation(veingate):
    result = veingate("verify", "member-01", picture(1, 3), picture(2, 0), "--json", status=1)
    assert answers(result) == [("member-01", None), (None, "unknown_hand")]
    veingate("people", "revoke", "member-01")
    result = veingate("identify", "1-3.png", "--json", status=1)
    assert answers(result) == [(None, "revoked")]
    assert result.objects[0]["matched"] == "member-01"


def test_a_refused_enrolment_is_a_negative_answer_and_adds_nobody(veingate):
    for images, reason in [
        ([picture(2, 0), "empty.png"], "no_hand"),
        ([picture(2, 0), picture(3, 0)], "inconsistent_samples"),
        ([picture(1, 3)], "duplicate_hand"),
    ]:
        result = veingate("enroll", "member-02", *images, "--consent", "--json", status=1)
        assert result.objects[0]["reason"] == reason
    assert len(veingate("people", "list", "--json").objects) == 1


def test_without_pictures_or_a_door_it_only_authorises(veingate):
    result = veingate("enroll", "member-02", "--consent", "--json")
    assert result.objects == [{"person": "member-02", "enrolled": False, "authorised": True}]
    assert "veingate run" in result.err


def test_identify_draws_what_it_saw(veingate):
    veingate("identify", picture(1, 3), "--draw", "seen.png")
    seen = cv2.imread("seen.png")
    assert (seen[..., 0] != seen[..., 2]).any()
    veingate("identify", "1-3.png", "--draw", "1-3.png", status=2)


def test_changing_the_model_keeps_everybody_enrolled(veingate, tmp_path):
    (moved,) = veingate("model", "use", other_bundle(tmp_path / "bundle"), "--json").objects
    assert moved["hands_on_older_models"] == 1
    assert "older_model" in veingate("people", "list", "--enrol-again").out
    veingate("identify", picture(1, 3))
    veingate("model", "use", "shipped")
    assert veingate("model", "show", "--json").objects[0]["hands_on_older_models"] == 0


@pytest.mark.parametrize(("identity", "status"), [(2, 0), (1, 1)], ids=["new", "somebody else's"])
def test_without_pictures_it_follows_a_running_door(veingate, identity, status):
    def place_hand(live, done):
        for take in cycle(range(4)):
            for frames in ([hand(identity, take)], []):
                with live.acting() as rig:
                    rig.camera.show(frames)
                if done.wait(0.8):
                    return

    done = threading.Event()
    with (
        live_door(Site.open(Path("door")), lambda event: None) as live,
        ThreadPoolExecutor() as pool,
    ):
        pool.submit(place_hand, live, done)
        try:
            result = veingate("enroll", "member-02", "--consent", "--json", status=status)
        finally:
            done.set()
    assert result.objects[0].get("reason") == ("duplicate_hand" if status else None)
    assert "Placements: 1 of" in result.err
