import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veingate.recognition.calibration import Calibration
from veingate.recognition.vector.index import VectorIndex, closeness

AS_IT_IS = Calibration((-1, 9), (0, 10), 1, 1)


def units(samples):
    vectors = np.array([np.random.default_rng(list(each)).normal(size=8) for each in samples])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(1, 4)), max_size=30), st.integers(1, 2))
def test_an_index_agrees_with_plain_comparison_after_any_changes(changes, ways_up):
    index, enrolled, probe = VectorIndex(units, ways_up, AS_IT_IS), {}, b"probe"
    for step, (number, count) in enumerate(changes):
        label = f"member-{number}"
        if enrolled.pop(label, None):
            index.remove(label)
        else:
            enrolled[label] = [bytes([step, take]) for take in range(count)]
            index.add(label, enrolled[label])
        expected = {
            label: max(
                0, closeness(units(each), units([probe]), ways_up).max() + 1 - np.log10(len(each))
            )
            for label, each in enrolled.items()
        }
        assert {label: index.score(label, probe) for label in enrolled} == pytest.approx(
            expected, abs=1e-4
        )
        if enrolled:
            assert max(index.nearest(probe).values()) == pytest.approx(
                max(expected.values()), abs=1e-4
            )


def test_a_half_turn_changes_nothing_where_either_way_up_will_do():
    vectors = units([bytes([number]) for number in range(6)])
    upright = closeness(vectors, vectors, 2)
    assert upright == pytest.approx(upright.T)
    assert closeness(np.roll(vectors, 4, 1), vectors, 2) == pytest.approx(upright)
