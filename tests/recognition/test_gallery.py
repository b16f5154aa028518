import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.rendered import recognizer, template
from veingate import VeingateError
from veingate.recognition.dense.blocks import ZERO, Blocks
from veingate.simulation.hands import synthetic_templates


def enrolled(modality, hand):
    return [template(modality, hand, take) for take in range(3)]


@pytest.mark.parametrize("modality", ["palm", "finger"])
def test_members_are_found_in_a_crowd_and_strangers_are_not(modality):
    gallery = recognizer(modality).gallery()
    for number, templates in enumerate(synthetic_templates(recognizer(modality), 530, seed=0)):
        gallery.add(f"other-{number}", templates)
    for hand in range(3):
        gallery.add(f"member-{hand}", enrolled(modality, hand))
    for number in range(30):  # The members move back across a page of the shortlist.
        gallery.remove(f"other-{number}")
    matches = [gallery.identify(template(modality, hand, 3)) for hand in range(5)]
    labels = [match and match.label for match in matches]
    assert labels == ["member-0", "member-1", "member-2", None, None]


def test_the_threshold_follows_hands_and_tries():
    gallery = recognizer("palm").gallery(false_accept=1e-3, tries=5)
    gallery.add("one", enrolled("palm", 0))
    gallery.add("two", enrolled("palm", 1))
    assert gallery.threshold == pytest.approx(math.log10(2 * 5 / 1e-3))


def test_false_accept_of_one_always_names_the_nearest():
    gallery = recognizer("palm").gallery(false_accept=1)
    assert gallery.identify(template("palm", 4, 0)) is None
    gallery.add("one", enrolled("palm", 0))
    gallery.add("two", enrolled("palm", 1))
    assert gallery.identify(template("palm", 4, 0)).label in ("one", "two")


def test_verify_checks_only_the_claim():
    gallery = recognizer("palm").gallery()
    gallery.add("one", enrolled("palm", 0))
    gallery.add("two", enrolled("palm", 1))
    assert gallery.verify("one", template("palm", 0, 3)).label == "one"
    assert gallery.verify("two", template("palm", 0, 3)) is None


@pytest.mark.parametrize("false_accept", [0, -1, 2, math.nan, "low", None])
def test_an_impossible_false_accept_is_refused(false_accept):
    with pytest.raises(VeingateError, match="chance that a stranger gets in"):
        recognizer("palm").gallery(false_accept)


def test_a_refused_change_leaves_the_gallery_whole():
    gallery = recognizer("palm").gallery()
    gallery.add("one", enrolled("palm", 0))
    for templates in ([], [b"raw"], [template("finger", 0, 0)], template("palm", 1, 0)):
        with pytest.raises(VeingateError):
            gallery.add("one", templates)
    with pytest.raises(VeingateError, match="nobody"):
        gallery.remove("nobody")
    assert gallery.identify(template("palm", 0, 3)).label == "one"


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 15), st.none() | st.integers(0, 4)), max_size=60))
def test_a_gallery_holds_what_was_last_added(changes):
    gallery, expected = recognizer("palm").gallery(), {}
    for label, hand in changes:
        if hand is not None:
            gallery.add(str(label), [template("palm", hand, 0)])
            expected[str(label)] = hand
        elif expected.pop(str(label), None) is not None:
            gallery.remove(str(label))
    assert len(gallery) == len(expected)
    for hand in range(5):
        match = gallery.identify(template("palm", hand, 1))
        assert (match and expected[match.label]) == (hand if hand in expected.values() else None)


@pytest.mark.parametrize("gap", [1, 2])
def test_windows_are_the_blocks_of_every_shifted_map(gap):
    blocks = Blocks(side=4, reach=(2, 2))
    cells = np.random.default_rng(0).integers(-63, 64, (24, 8, 3), np.int8)
    padded = np.pad(cells, [(2, 2), (2, 2), (0, 0)])
    shifted = [padded[y : y + 24 : gap, x : x + 8 : gap] for y in range(5) for x in range(5)]
    assert np.array_equal(
        blocks.windows(cells, gap), ZERO + np.stack([*map(blocks.cut, shifted)], 1)
    )
