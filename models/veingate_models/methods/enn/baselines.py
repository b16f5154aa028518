"""The paper's comparison on its 34 lengths: the ENN, a perceptron and k-means."""

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from veingate.arrays import Floats
from veingate.recognition.thermal import features
from veingate.recognition.thermal.enn import Nodes, intervals
from veingate.recognition.thermal.measurements import measurements
from veingate_models.enn_bundle import published_floors
from veingate_models.enn_learning import learn

_HIDDEN_UNITS, _STEPS = 32, 300


def named_rightly(known: list[list[bytes]], probes: list[list[bytes]], seed: int) -> dict[str, int]:
    """Both lists are by hand. Each classifier learns the known pictures, and names the probes."""
    (lengths, labels), (asked, truths) = _lengths(known), _lengths(probes)
    mean, deviation = lengths.mean(0), lengths.std(0) + 1e-6
    standardised = (lengths - mean) / deviation, labels, (asked - mean) / deviation, seed
    answers = {
        "paper_enn": _enn(lengths, labels, asked),
        "perceptron": _perceptron(*standardised),
        "k_means": _k_means(*standardised),
    }
    return {name: int((named == truths).sum()) for name, named in answers.items()}


def _lengths(hands: list[list[bytes]]) -> tuple[Floats, Floats]:
    rows = measurements([each for hand in hands for each in hand])[:, features.PUBLISHED]
    return rows, np.repeat(np.arange(len(hands)), [len(hand) for hand in hands])


def _enn(known: Floats, labels: Floats, probes: Floats) -> Floats:
    hands = [known[labels == label] for label in range(labels.max() + 1)]
    floors = published_floors(known, np.array([np.ptp(hand, axis=0) / 2 for hand in hands]))
    nodes = Nodes(len(floors))
    for label, hand in enumerate(hands):
        nodes.add(str(label), *intervals(hand, floors, np.inf * floors))
    learn(nodes, known, labels.astype(str).tolist())
    return np.array([nodes.distances(probe).argmin() for probe in probes])


def _perceptron(known: Floats, labels: Floats, probes: Floats, seed: int) -> Floats:
    torch.manual_seed(seed)
    hidden = nn.Linear(known.shape[1], _HIDDEN_UNITS)
    network = nn.Sequential(hidden, nn.Tanh(), nn.Linear(_HIDDEN_UNITS, int(labels.max()) + 1))
    optimiser = torch.optim.Adam(network.parameters(), 0.01, weight_decay=1e-3)
    for _ in range(_STEPS):
        optimiser.zero_grad()
        loss = functional.cross_entropy(network(torch.tensor(known)), torch.tensor(labels))
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    return np.asarray(network(torch.tensor(probes)).argmax(1))


def _k_means(known: Floats, labels: Floats, probes: Floats, seed: int) -> Floats:
    """A cluster for each hand, named after most of its members."""
    cv2.setRNGSeed(seed)
    count, until = int(labels.max()) + 1, (cv2.TERM_CRITERIA_MAX_ITER, 100, 0.0)
    unused = np.zeros((len(known), 1), np.int32)
    _, clusters, centres = cv2.kmeans(known, count, unused, until, 10, cv2.KMEANS_PP_CENTERS)
    names = [np.bincount(labels[clusters[:, 0] == at], minlength=1).argmax() for at in range(count)]
    return np.asarray(np.take(names, np.square(probes[:, None] - centres).sum(2).argmin(1)))
