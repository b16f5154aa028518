"""Hand geometry: the shipped extension neural network, refitted to an owner's camera and people."""

import msgspec
import numpy as np
from msgspec.structs import replace

from veingate.recognition.bundle import Bundle, shipped_path
from veingate.recognition.thermal.constants import FILE, Constants
from veingate.recognition.thermal.measurements import measure
from veingate.recognition.thermal.model import Model
from veingate_models.methods.enn.baselines import named_rightly
from veingate_models.methods.enn.scales import rescaled
from veingate_models.methods.enn.trials import trials
from veingate_models.trainer.method import Fitted, Job, Method
from veingate_models.trainer.strangers import cautious_calibration

_MOST_COMPARED = 100  # Hands. The paper's learning rule takes time with their square.


def fit(job: Job) -> Fitted:
    hands = [[measure(sighting) for sighting in hand.sightings] for hand in job.hands]
    constants = rescaled(Constants.of(Bundle.open(shipped_path("thermal"))), hands)
    at_pairs, _ = trials(Model(constants), job.kept_back, job.hands)
    constants = replace(constants, agreement=float(np.quantile(at_pairs.against_learned, 0.98)))
    _, at_nodes = trials(Model(constants), job.kept_back, job.hands)
    constants = replace(constants, node_calibration=cautious_calibration(at_nodes))

    compared = hands[:_MOST_COMPARED]
    known, probes = [hand[:-1] for hand in compared], [hand[-1:] for hand in compared]
    rightly = named_rightly(known, probes, job.seed)
    return Fitted(
        replace(job.manifest, calibration=cautious_calibration(at_pairs)),
        {FILE: msgspec.json.encode(constants) + b"\n"},
        {f"rank_1_{name}": round(count / len(probes), 3) for name, count in rightly.items()},
        calibrated=True,
    )


METHOD = Method("enn", fit, {"thermal": None})
