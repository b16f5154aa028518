"""The extension neural network against the paper's baselines, and refitted, on silhouettes."""

from collections import Counter

import numpy as np

from studies.study import Bench, Findings, percent
from thermal_figures import DOOR_SCORE, figures
from veingate.recognition.bundle import Bundle, shipped_path
from veingate.recognition.thermal.constants import Constants
from veingate.recognition.thermal.enn import extension_distance
from veingate.recognition.thermal.measurements import measure
from veingate.recognition.thermal.model import Model
from veingate_models.methods.enn import METHOD
from veingate_models.methods.enn.baselines import named_rightly
from veingate_models.methods.enn.scales import rescaled

COLLECTION = "hand-outlines"
_SPLITS = 10
_ROWS = {
    "k_means": "k-means, 34 lengths (control)",
    "perceptron": "Perceptron, 34 lengths (control)",
    "paper_enn": "The paper's ENN, 34 lengths",
    "shipped": "The shipped ENN, 131 inputs",
    "refitted": "The same, refitted by `train enn`",
}


def run(bench: Bench) -> Findings:
    hands = bench.hands(COLLECTION, METHOD, "thermal")
    measured = [[measure(sighting) for sighting in hand.sightings] for hand in hands]
    shipped = Constants.of(Bundle.open(shipped_path("thermal")))
    right = bench.once("closed-set", lambda: _closed_set(measured, shipped))
    probes = right["probes"]

    doors = [["Unseen hands", "Bundle", f"Three pictures enrolled; a door needs {DOOR_SCORE}"]]
    for name, taught, unseen in (("odd", 0, 1), ("even", 1, 0)):
        bench.train(name, METHOD, "thermal", hands[taught::2][4:], hands[taught::2][:4])
        refitted = Constants.of(Bundle.open(bench.runs / name))
        for title, constants in (("refitted", refitted), ("shipped", shipped)):
            outcome = figures(Model(constants), measured[unseen::2], learning=False)
            doors.append([f"{len(measured[unseen::2])} {name} ones", title, outcome])
    names = [hand.name for hand in hands[1::2]]
    return Findings(
        title="`enn`",
        paper="99 % on 30 people (private, thermal)",
        ours=f"rank-1 {percent(right['paper_enn'] / probes)} as published and "
        f"{percent(right['refitted'] / probes)} refitted, on {len(hands)} people (silhouettes)",
        section=[
            "No thermal hands with identities were available, so these are silhouettes from an "
            "ordinary camera, in one sitting. They test the geometry and the classifier only. As "
            f"in the paper, a random half of each hand's pictures trains, here {_SPLITS} times "
            "over. That is 2 or 3 pictures a hand where the paper had 10.",
            [["Classifier", f"Rank-1 of {probes} probes"]]
            + [
                [title, f"{percent(right[key] / probes)} ({right[key]})"]
                for key, title in _ROWS.items()
            ],
            "Intervals from so few pictures are noisy, and the 34 lengths rise and fall together. "
            "The extension distance counts each length separately, but a perceptron can combine "
            "them. Whitening the inputs first is what lifts the ENN above both controls.",
            "For unseen people, every second hand goes to `train enn`, which keeps 4 of them back "
            "to calibrate. So few make the curve cautious, and members pay for that. "
            "The shipped bundle's design and calibration used all of these hands, "
            "which flatters it here. A thermal door asks for a code first, so it needs a far lower "
            "score than the door protocol's.",
            doors,
        ],
        bundle="odd",
        modality="thermal",
        collection=COLLECTION,
        unseen=bench.unseen("odd", "thermal", COLLECTION, names),
        shipped=bench.unseen(None, "thermal", COLLECTION, names),
    )


def _closed_set(hands: list[list[bytes]], shipped: Constants) -> dict:
    right = Counter[str]()
    for seed in range(_SPLITS):
        rng = np.random.default_rng(seed)
        shuffled = [[hand[at] for at in rng.permutation(len(hand))] for hand in hands]
        known, probes = ([hand[start::2] for hand in shuffled] for start in (0, 1))
        right.update(named_rightly(known, probes, seed), probes=sum(map(len, probes)))
        for name, constants in (("shipped", shipped), ("refitted", rescaled(shipped, known))):
            model = Model(constants)
            nodes = np.stack([model.node(model.inputs(hand)) for hand in known], 1)
            for number, hand in enumerate(probes):
                distances = extension_distance(model.inputs(hand)[:, None], *nodes)
                right[name] += int((distances.argmin(1) == number).sum())
    return dict(right)
