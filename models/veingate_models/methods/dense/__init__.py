"""Fine-tunes the shipped describer for an owner's camera, as far as that helps."""

from dataclasses import replace

import msgspec
import numpy as np
from torch import Tensor

from veingate.arrays import Floats, Rng
from veingate.errors import VeingateError
from veingate.evaluation.metrics import equal_error_rate
from veingate.recognition.bundle import Bundle, shipped_path
from veingate.recognition.calibration import Calibration
from veingate.recognition.dense.describer import network_input
from veingate.recognition.network import Network
from veingate.recognition.recognizer import Recognizer
from veingate_models.describer.lessons import DescriberLessons
from veingate_models.describer.loss import describer_loss
from veingate_models.export import to_int8
from veingate_models.methods.dense.lessons import BATCH, OwnerLessons, aligned_pairs
from veingate_models.methods.dense.recalibration import recalibrated
from veingate_models.methods.dense.weights import blended, describer_from
from veingate_models.trainer.method import Fitted, Job, Method
from veingate_models.trainer.strangers import Trial, try_on
from veingate_models.training import train

_USUAL_STEPS, _RATE = 400, 4e-4
_RENDERED_PART = 0.35  # Of the steps. They keep what it knows of dirt, blur and other cameras.
_SHARES = (1.0, 0.5)  # Of the way from the shipped weights to the tuned ones, tried in turn.
_EXACT, _SMALL = "describer.float32.onnx", "describer.int8.onnx"
_PRODUCT = "product.int8.onnx"


def fit(job: Job) -> Fitted:
    shipped = Bundle.open(shipped_path(job.manifest.modality))
    steps = job.steps(2 * BATCH, _USUAL_STEPS)
    tuned = _tuned(job, shipped, steps)
    before = try_on(Recognizer(shipped.modality), job.kept_back, job.hands)
    usual = recalibrated(shipped.calibration, before, before)
    examples = [network_input(crop)[None, None] for hand in job.hands for crop in hand.crops[:4]]

    def bundled(share: float, calibration: Calibration) -> Fitted:
        exact = blended(shipped.file(_EXACT), tuned, share)
        small = to_int8(exact, examples) if share else shipped.file(_SMALL)
        facts = {
            "epochs": round(steps * 2 * BATCH / job.pictures, 1),
            "share_of_tuning_kept": share,
            "shipped_eer": round(equal_error_rate(before.genuine, before.strangers), 4),
        }
        manifest = msgspec.structs.replace(job.manifest, calibration=calibration)
        files = {_EXACT: exact, _SMALL: small, _PRODUCT: shipped.file(_PRODUCT)}
        return Fitted(manifest, files, facts, calibrated=True)

    for share in _SHARES:
        candidate = bundled(share, usual)
        after = try_on(job.try_out(candidate), job.kept_back, job.hands)
        calibration = recalibrated(shipped.calibration, before, after)
        if (_faults(after, calibration) <= _faults(before, usual)).all():
            manifest = msgspec.structs.replace(job.manifest, calibration=calibration)
            return replace(candidate, manifest=manifest)
    return bundled(0.0, usual)


def _tuned(job: Job, shipped: Bundle, steps: int) -> dict[str, Tensor]:
    aligner, rng = Network(shipped.file(_EXACT)), np.random.default_rng(job.seed)
    hands = [pairs for hand in job.hands if (pairs := aligned_pairs(aligner, hand, rng))]
    if len(hands) < 2:
        raise VeingateError(
            "Hardly any two pictures in one folder show the same veins. Check that each folder "
            "holds one hand, and check --modality and --cropped."
        )
    owner = OwnerLessons(hands, job.manifest.crop.reversible)
    rendered = DescriberLessons(shipped.modality, job.seed, hands=min(BATCH + steps // 4, 2000))

    def lessons(rng: Rng) -> tuple[Floats, Floats, Floats]:
        return rendered(rng) if rng.random() < _RENDERED_PART else owner(rng)

    network = describer_from(shipped.file(_EXACT))
    train(
        network,
        lessons,
        describer_loss,
        steps=steps,
        rate=_RATE,
        seed=job.seed,
        checkpoint=job.workshop / "describer.pt",
        warm_up=1 + steps // 10,
    )
    return network.state_dict()


def _faults(trial: Trial, calibration: Calibration) -> Floats:
    """Lower is better. Few hands seldom show an error, so the weaker genuine scores count too."""
    weaker = np.sort(trial.genuine)[: len(trial.genuine) // 4 + 1]
    error_rate = equal_error_rate(trial.genuine, trial.strangers)
    return np.array([error_rate, -np.mean([*map(calibration.score, weaker)])])


METHOD = Method("dense", fit, {"palm": None, "finger": None})
