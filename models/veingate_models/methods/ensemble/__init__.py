"""Six networks, each on its own feature map of a finger. One picture of each finger is enough."""

import math

import numpy as np
from msgspec.structs import replace

from veingate.errors import VeingateError
from veingate.recognition.network import Network
from veingate_models.export import exported
from veingate_models.methods.ensemble.committee import Committee, Variant
from veingate_models.methods.ensemble.lessons import BATCH, Lessons
from veingate_models.methods.ensemble.networks import VECTOR, Describer
from veingate_models.methods.ensemble.veins import train_veins
from veingate_models.trainer.method import Fitted, Job, Method

_USUAL_BATCHES, _BATCHES_A_FINGER = 60, 2  # For each network: so many, and more for each finger.
_EXAMPLES = 24


def fit(job: Job) -> Fitted:
    lessons, files = prepared(job)
    batches = _USUAL_BATCHES + _BATCHES_A_FINGER * len(job.hands)
    epochs = job.epochs or math.ceil(batches / max(1, job.pictures / BATCH))
    committee = Committee(lessons, Variant(), job.seed)
    committee.learn(epochs, job.workshop / "ensemble.pt")
    return frozen(job, committee, files, epochs)


def prepared(job: Job) -> tuple[Lessons, dict[str, bytes]]:
    """The lessons, and the files of the vein network that three of their maps come from."""
    crops = [crop for hand in job.hands for crop in hand.crops]
    labels = np.repeat(np.arange(len(job.hands)), [len(hand.crops) for hand in job.hands])
    files = train_veins(crops, job.seed, job.workshop / "veins.pt")
    return Lessons(crops, labels, Network(files["veins.float32.onnx"])), files


def frozen(job: Job, committee: Committee, veins: dict[str, bytes], epochs: int) -> Fitted:
    weights, examples = committee.weights, committee.close_test[0]
    if not weights.any():
        raise VeingateError(
            f"After {epochs} epochs, no network names even half of the fingers that it was taught. "
            "Give more --epochs, and check that no finger is in two folders."
        )
    describer = Describer(committee.classifiers, weights, examples)
    either_way = np.concatenate([examples[:_EXAMPLES], examples[:_EXAMPLES, :, ::-1, ::-1]])
    return Fitted(
        replace(job.manifest, vector_length=VECTOR * len(describer.scales)),
        veins | exported("describer", describer, either_way, clip=False),
        {"epochs": epochs, "weights": weights.round(3).tolist()},
    )


METHOD = Method("ensemble", fit, {"finger": None}, least_pictures=1)
