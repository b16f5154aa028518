"""One training from start to end: check, crop, split, fit, calibrate and write."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from veingate.errors import VeingateError
from veingate.evaluation.image_set import list_hands
from veingate.evaluation.metrics import equal_error_rate
from veingate.recognition.bundle import Bundle, Manifest
from veingate.recognition.calibration import threshold
from veingate_models import methods
from veingate_models.trainer import destination
from veingate_models.trainer.hands import Hand, check_counts, look_at, split, usable
from veingate_models.trainer.method import Job, Method
from veingate_models.trainer.strangers import cautious_calibration, try_on

Outcome = dict[str, object]


def train_on_folder(
    name: str,
    folder: Path,
    out: Path,
    *,
    modality: str | None,
    cropped: bool,
    epochs: int | None,
    seed: int,
    tell: Callable[[str], None],
) -> Outcome:
    method, out = methods.named(name), out.resolve()
    modality = modality or next(iter(method.crops))
    if modality not in method.crops:
        raise VeingateError(
            f"{name} is not a {modality} method. Use --modality {' or '.join(method.crops)}, "
            "or another method."
        )
    if cropped and modality == "thermal":
        raise VeingateError("Hand geometry needs the whole hand. Leave out --cropped.")
    listed = list_hands(folder)
    check_counts(folder, listed, method.least_pictures)
    destination.check(out)
    manifest = method.manifest(modality)
    hands = usable(*look_at(listed, manifest, cropped), method.least_pictures, tell)
    learning, kept_back = split(hands, seed)
    tell(f"Learning from {len(learning)} hands, and keeping {len(kept_back)} back to calibrate.")
    return train_on_hands(method, manifest, learning, kept_back, out, epochs=epochs, seed=seed)


def train_on_hands(
    method: Method,
    manifest: Manifest,
    hands: list[Hand],
    kept_back: list[Hand],
    out: Path,
    *,
    epochs: int | None = None,
    seed: int = 0,
) -> Outcome:
    workshop = destination.workshop(out, _fingerprint(manifest, hands, [seed, epochs]))
    job = Job(manifest, hands, kept_back, workshop, seed, epochs)
    try:
        fitted = method.fit(job)
    except BaseException:
        if not any(workshop.iterdir()):  # There is nothing to resume.
            workshop.rmdir()
        raise
    trial = try_on(job.try_out(fitted), kept_back, hands)
    calibration = fitted.manifest.calibration if fitted.calibrated else cautious_calibration(trial)
    manifest = replace(fitted.manifest, calibration=calibration)
    bundle = destination.deliver(Bundle.write(workshop / "built", manifest, fitted.files).path, out)

    genuine, needed = trial.genuine, calibration.evidence_for(threshold(1e-4, 1))
    return {
        "method": method.name,
        "modality": bundle.modality,
        "out": str(out),
        "kind": bundle.kind,
        "hands": len(hands),
        "pictures": job.pictures,
        **fitted.facts,
        "kept_back": len(kept_back),
        "eer": round(equal_error_rate(genuine, trial.strangers), 4) if len(genuine) else None,
        "genuine_pairs": len(genuine),
        "genuine_pairs_admitted": int((genuine >= needed).sum()),
        "measured_to": calibration.measured_to,
        "trusted_to": calibration.trusted_to,
    }


def _fingerprint(manifest: Manifest, hands: list[Hand], settings: list[int | None]) -> str:
    """Of everything that a checkpoint depends on."""
    digest = hashlib.sha256(msgspec.json.encode([manifest, settings]))
    for hand in hands:
        digest.update(b"hand")
        for sighting in hand.sightings:
            digest.update(sighting.crop.tobytes() + sighting.landmarks.tobytes())
    return digest.hexdigest()[:12]
