"""MobileFaceNet on the square that the HRNet locator's valleys fix, taught by ArcFace."""

import torch

from veingate.recognition.bundle import Crop
from veingate_models.embedding.learning import Pupil, as_describer, learn_identities
from veingate_models.embedding.lessons import BATCH, contrast_of
from veingate_models.methods.mobilefacenet.network import mobilefacenet
from veingate_models.trainer.method import Fitted, Job, Method

_USUAL_STEPS = 300


def learn(job: Job, width: int = 64) -> Pupil:
    torch.manual_seed(job.seed)
    hands, steps = [*map(contrast_of, job.hands)], job.steps(BATCH, _USUAL_STEPS)
    network = mobilefacenet(width)
    return learn_identities(job, network, hands, losses=["arcface"], steps=steps, rate=2e-3)


def fit(job: Job, width: int = 64) -> Fitted:
    return as_describer(job, learn(job, width).describer(), job.steps(BATCH, _USUAL_STEPS))


METHOD = Method("mobilefacenet", fit, {"palm": Crop((112, 112), spans=1.2, drop=0.8)})
