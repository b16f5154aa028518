"""PCA + LDA with water-drop selection, on SDUMLA-HMT."""

import time

import numpy as np

from studies.study import Bench, Findings, percent
from veingate.evaluation.image_set import person_of
from veingate_models.methods.pca_lda import METHOD, Features, rows_of
from veingate_models.methods.pca_lda.neighbours import Neighbours
from veingate_models.methods.pca_lda.selection import ITERATIONS, particle_swarm, water_drops
from veingate_models.trainer.hands import Hand

COLLECTION = "finger-sdumla"
_TRAINING_PICTURES, _PICTURES = 3, 6
_RANDOM_SUBSETS = 50
_ROWS = {  # With the paper's accuracy for KNN.
    "PCA": "91.15 %",
    "LDA": "93 %",
    "PCA + LDA, the full vector (control)": "96.35 %",
    "Random subsets of GBS-IWD's size (control)": "not given",
    "GBS-PSO": "98.85 %",
    "GBS-IWD": "99.35 %",
}


def run(bench: Bench) -> Findings:
    hands = bench.hands(COLLECTION, METHOD, "finger")
    groups: dict[str, list[Hand]] = {}
    for hand in hands:
        groups.setdefault(hand.name.partition("_")[2], []).append(hand)
    results = [
        bench.once(name, lambda group=group: _closed_set(group)) for name, group in groups.items()
    ]
    probes = sum(each["probes"] for each in results)
    right = np.sum([each["right"] for each in results], 0)
    sizes = np.mean([each["sizes"] for each in results], 0)
    drops_s, swarm_s = np.mean([each["seconds"] for each in results], 0)
    *_, full, random, _, drops = right

    learning, kept_back, unseen = (
        [hand for hand in hands if int(person_of(hand.name)) in people]
        for people in (range(1, 16), range(16, 21), range(21, 41))
    )
    trained = bench.train("bundle", METHOD, "finger", learning, kept_back)
    names = [hand.name for hand in unseen]
    return Findings(
        title="`pca-lda`",
        paper="99.35 % with 26 features (THU-FVFDT1)",
        ours=f"rank-1 {percent(drops / probes)} with {sizes[-1]:.0f} features (SDUMLA-HMT)",
        section=[
            "THU-FVFDT1 was not available. In its place stand six groups from SDUMLA-HMT, each "
            "with one finger of the same 40 people. A finger's first three pictures train, and the "
            f"others are named by KNN: {probes} probes from one sitting, with refusals as errors. "
            "Selection makes 30 runs of 100 iterations and never sees a probe. The paper's "
            "accuracy counts true negatives too, so its 99.35 % may be as little as 87 % rank-1.",
            [["Features", "Mean count", "Rank-1", "The paper's accuracy"]]
            + [
                [name, f"{size:.0f}", f"{percent(count / probes)} ({count:.0f})", paper]
                for (name, paper), size, count in zip(_ROWS.items(), sizes, right, strict=True)
            ],
            f"GBS-IWD names {drops - random:+.0f} probes against a random subset, and "
            f"{drops - full:+.0f} against the full vector. A subset is judged on one picture a "
            "finger, and among 60,000 subsets many suit those 40 pictures by luck. The features "
            "are also uncorrelated within each sort and all carry some signal, so there is little "
            "for selection to find, and each one dropped loses evidence.",
            f"Fitting and selecting for 40 fingers takes {drops_s:.1f} s of one core with GBS-IWD "
            f"(the paper: 720 s), and {swarm_s:.1f} s with GBS-PSO (630 s). LDA also sees each "
            "picture shifted four ways, a change from the paper that was chosen on people 1 to 12.",
            f"The door's bundle learned from people 1 to 15, kept {trained['features_kept']} of "
            f"{trained['features']} features and was calibrated on people 16 to 20. It compares by "
            "cosine with the nearest enrolled picture. People 21 to 40 are the unseen ones.",
        ],
        bundle="bundle",
        modality="finger",
        collection=COLLECTION,
        unseen=bench.unseen("bundle", "finger", COLLECTION, names),
        shipped=bench.unseen(None, "finger", COLLECTION, names),
    )


def _closed_set(group: list[Hand]) -> dict:
    usable = [hand.crops for hand in group if len(hand.crops) > _TRAINING_PICTURES]
    training = [crops[:_TRAINING_PICTURES] for crops in usable]
    started = time.process_time()
    features = Features.of(training)
    fitting_s, subsets, seconds = time.process_time() - started, [], []
    for search in (water_drops, particle_swarm):
        started = time.process_time()
        subsets.append(features.selected(search, ITERATIONS, 0))
        seconds.append(fitting_s + time.process_time() - started)
    (drops, swarm), project = subsets, features.projection
    principal, rng = np.arange(len(drops)) < project.principal, np.random.default_rng(0)
    random = [rng.permutation(drops) for _ in range(_RANDOM_SUBSETS)]
    rows = [[principal], [~principal], [principal | True], random, [swarm], [drops]]

    known, labels = rows_of(training)
    probes, truths = rows_of([crops[_TRAINING_PICTURES:] for crops in usable])
    knn = Neighbours(project(known), labels, project(probes), truths)
    return {
        "probes": len(group) * (_PICTURES - _TRAINING_PICTURES),
        "right": [float(knn.right(np.array(row)).sum(1).mean()) for row in rows],
        "sizes": [int(row[0].sum()) for row in rows],
        "seconds": seconds,
    }
