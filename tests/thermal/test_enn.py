"""The extension neural network: its formulas, its learning rule, and a gallery made of it."""

from functools import cache

import msgspec
import numpy as np
import pytest

from veingate import Recognizer
from veingate.errors import VeingateError
from veingate.recognition.bundle import Bundle
from veingate.recognition.thermal.constants import FILE, Constants
from veingate.recognition.thermal.enn import Nodes, extension_distance, intervals
from veingate.recognition.thermal.model import Model
from veingate.simulation.rendering.thermal import render_thermal
from veingate_models.enn_bundle import build
from veingate_models.enn_learning import correct, learn

recognizer = Recognizer("thermal")
MEMBERS, STRANGERS = range(0, 24, 2), range(100, 220, 2)


@cache
def template(identity, take):
    return recognizer.extract(render_thermal(identity, take))


def full_gallery(recognizer, false_accept):
    gallery = recognizer.gallery(false_accept)
    for identity in MEMBERS:
        gallery.add(str(identity), [template(identity, take) for take in range(3)])
    return gallery


def nodes_of(**bounds):
    nodes = Nodes(1)
    for label, each in bounds.items():
        nodes.add(label, *intervals(np.array(each)[:, None], 0.01, 100))
    return nodes


def test_a_term_is_nought_at_the_centre_and_one_on_a_bound():
    node = intervals(np.array([[10.0], [14], [11]]), 0.1, 5)
    assert extension_distance(np.array([[12], [14], [18]]), *node).tolist() == [0, 1, 3]


def test_widths_keep_between_floor_and_cap():
    assert intervals(np.array([[1.0, 0], [1, 100]]), 0.5, 4)[1].tolist() == [0.5, 4]


def test_a_mistake_slides_two_nodes_and_no_other():
    nodes = nodes_of(true=[10, 14], winner=[15, 19], other=[40, 44])
    correct(nodes, np.array([18.0]), "true")
    moved = [nodes.node(label).ravel() for label in nodes.labels]
    assert np.ravel(moved) == pytest.approx([13.2, 2, 16.8, 2, 42, 2])
    correct(nodes, np.array([42.5]), "other")
    assert nodes.node("other").ravel().tolist() == [42, 2]


def test_learning_ends_its_errors_or_keeps_its_best_epoch():
    samples = np.array([[10.0], [15.5], [17], [19]])
    assert learn(nodes_of(a=[10, 14], b=[15, 19]), samples, "aabb")[-1] == 0
    nodes = nodes_of(a=[10, 14], b=[15, 19])
    errors = learn(nodes, samples, "abab")
    wrong = [
        nodes.labels[nodes.distances(x).argmin()] != y for x, y in zip(samples, "abab", strict=True)
    ]
    assert (len(errors), sum(wrong)) == (101, min(errors))


def test_members_are_known_and_strangers_keep_to_their_share():
    gallery = full_gallery(recognizer, 1e-2)
    assert [gallery.identify(template(each, 3)).label for each in MEMBERS] == [*map(str, MEMBERS)]
    passed = [gallery.verify(str(m), template(s, 0)) for m in MEMBERS for s in STRANGERS]
    assert sum(map(bool, passed)) <= len(passed) / 100
    assert not any(
        map(full_gallery(recognizer, 1e-4).identify, (template(s, 0) for s in STRANGERS))
    )


def test_adding_and_removing_changes_no_other_score():
    gallery, probe = full_gallery(recognizer, 1), template(0, 3)
    before = {each: gallery.verify(str(each), probe) for each in MEMBERS[1:]}
    for each in STRANGERS:
        gallery.add(f"new-{each}", [template(each, 0)])
    for label in ["0", *(f"new-{each}" for each in STRANGERS[::2])]:
        gallery.remove(label)
    assert {each: gallery.verify(str(each), probe) for each in MEMBERS[1:]} == before
    assert gallery.identify(template(STRANGERS[-1], 0)).label == f"new-{STRANGERS[-1]}"


@pytest.mark.parametrize("mixed", [2, 3, 12])
def test_a_node_made_of_several_people_attracts_no_more_strangers(mixed):
    gallery = recognizer.gallery(1e-2)
    for start in range(12):
        gallery.add(str(start), [template(MEMBERS[(start + n) % 12], 0) for n in range(mixed)])
    passed = [gallery.verify(str(n), template(s, 0)) for n in range(12) for s in STRANGERS]
    assert sum(map(bool, passed)) <= len(passed) / 100


def test_many_samples_do_not_widen_a_node():
    model = Model(Constants.of(recognizer.bundle))
    samples = model.inputs([template(2, take).features for take in range(20)])
    centres, half_widths = model.node(samples)
    assert np.mean(1 / half_widths) == pytest.approx(np.mean(1 / model.node(centres[None])[1]))


def test_compare_is_symmetric_and_survives_storage():
    one, other = template(2, 0), recognizer.load(bytes(template(2, 1)))
    assert recognizer.compare(one, other) == recognizer.compare(other, one) > 3


def test_the_papers_variant_is_built_and_reads_the_same_templates(tmp_path):
    paper = Recognizer("thermal", model=build(tmp_path, "paper", 100, seed=0).path)
    assert len(Constants.of(paper.bundle).floors) == 34
    gallery = full_gallery(paper, 1)
    assert sum(gallery.identify(template(each, 3)).label == str(each) for each in MEMBERS) >= 7


def test_constants_that_do_not_fit_are_refused(tmp_path):
    constants = msgspec.json.decode(recognizer.bundle.file(FILE))
    constants["floors"].pop()
    Bundle.write(tmp_path, recognizer.bundle.manifest, {FILE: msgspec.json.encode(constants)})
    with pytest.raises(VeingateError, match=r"enn\.json is damaged"):
        Recognizer("thermal", model=tmp_path)
