"""The extension neural network's learning rule. A door never runs it: it moves others' nodes."""

from collections.abc import Sequence

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.thermal.enn import Nodes

RATE = 0.2
MOST_EPOCHS = 100


def correct(nodes: Nodes, inputs: Floats, label: str) -> None:
    """If the wrong node wins, slide it away from the sample and the right one towards it."""
    winner = _winner(nodes, inputs)
    if winner != label:
        for name, rate in ((label, RATE), (winner, -RATE)):
            centres = nodes.node(name)[0]
            centres += rate * (inputs - centres)


def learn(nodes: Nodes, samples: Floats, labels: Sequence[str]) -> list[int]:
    """Leaves the nodes as they were at their best. Returns the errors at first and by epoch."""
    errors: list[int] = []
    best: list[Floats] = []
    for epoch in range(MOST_EPOCHS + 1):
        for inputs, label in zip(samples, labels, strict=True) if epoch else ():
            correct(nodes, inputs, label)
        wrong = sum(_winner(nodes, x) != label for x, label in zip(samples, labels, strict=True))
        if not errors or wrong < min(errors):
            best = [nodes.node(name).copy() for name in nodes.labels]
        errors.append(wrong)
        if not wrong:
            break
    for name, weights in zip(nodes.labels, best, strict=True):
        nodes.node(name)[:] = weights
    return errors


def _winner(nodes: Nodes, inputs: Floats) -> str:
    return nodes.labels[int(np.argmin(nodes.distances(inputs)))]
