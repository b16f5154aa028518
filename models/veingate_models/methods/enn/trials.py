"""The hands kept back, against single pictures and against nodes: each has its own calibration."""

import numpy as np

from veingate.arrays import Floats
from veingate.evaluation.image_set import person_of
from veingate.recognition.thermal.enn import extension_distance
from veingate.recognition.thermal.measurements import measure
from veingate.recognition.thermal.model import Model
from veingate_models.enn_bundle import ENROLMENT
from veingate_models.trainer.hands import Hand
from veingate_models.trainer.strangers import Trial

_MOST_HANDS, _MOST_PICTURES = 150, 8


def trials(model: Model, kept_back: list[Hand], learned: list[Hand]) -> tuple[Trial, Trial]:
    kept = min(len(kept_back), _MOST_HANDS)
    hands = kept_back[:kept] + learned[:_MOST_HANDS]
    inputs = [_sideless(model, hand) for hand in hands]
    owners = np.repeat(np.arange(len(hands)), [len(each) for each in inputs])
    probes, probe_owners = np.vstack(inputs[:kept]), owners[owners < kept]
    people, sides = np.array([(person_of(hand.name), hand.sightings[0].side) for hand in hands]).T
    mirrored = (people[:, None] == people) & (sides[:, None] != sides)
    unrelated = ~(mirrored | np.eye(len(hands), dtype=bool))[probe_owners]

    def trial(table: Floats, columns: Floats) -> Trial:
        strangers, among = unrelated[:, columns], columns < kept
        return Trial(np.empty(0), table[strangers & among], table[strangers & ~among], kept)

    nodes = [model.node(each[:ENROLMENT]) for each in inputs]
    at_nodes = [model.evidence(extension_distance(probes, *node), probes) for node in nodes]
    return (
        trial(model.pair_evidence(probes, np.vstack(inputs)), owners),
        trial(np.transpose(at_nodes), np.arange(len(hands))),
    )


def _sideless(model: Model, hand: Hand) -> Floats:
    """Left against right is no test, so every hand counts as being of one side."""
    inputs = model.inputs([measure(sighting) for sighting in hand.sightings[:_MOST_PICTURES]])
    inputs[:, -1] = 0
    return inputs
