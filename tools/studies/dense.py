"""dense: the shipped describer, fine-tuned on two real cameras and on a spoiled one."""

from dataclasses import replace

import cv2
import numpy as np

from studies import casia
from studies.study import Bench, Findings, beats, percent
from veingate.evaluation.image_set import list_images
from veingate.recognition.images import grey
from veingate_models.methods.dense import METHOD

_FINGERS = "finger-sdumla"
_CROPS, _FLICKER = "palmroi-casia-850", 0.07
_NOTHING_GAINED = (
    "The shipped weights suit this camera already: tuning brings the most alike strangers closer "
    "as fast as it does members, so it is discarded. Recalibrating can only be stricter."
)


def palm(bench: Bench) -> Findings:
    return _study(bench, "palm", casia.COLLECTION, casia.LEARNING, casia.KEPT_BACK, casia.UNSEEN)


def finger(bench: Bench) -> Findings:
    """Six fingers a person, so these are whole people."""
    return _study(bench, "finger", _FINGERS, slice(0, 48), slice(48, 66), slice(120, None))


def flicker(bench: Bench) -> Findings:
    """The shipped model suits every real collection, so this makes a camera that it has not met."""
    spoiled, rng = bench.runs / f"{_CROPS}-flickering", np.random.default_rng(0)
    for path in list_images(bench.data / _CROPS):
        crop, folder = grey(path), spoiled / path.parent.name
        folder.mkdir(parents=True, exist_ok=True)
        banded = np.clip(crop * rng.normal(1, _FLICKER, (len(crop), 1)), 0, 255)
        cv2.imwrite(str(folder / f"{path.stem}.png"), banded.astype(np.uint8))
    parts = slice(0, 30), slice(30, 40), slice(40, None)
    found = _study(replace(bench, data=bench.runs), "palm", spoiled.name, *parts)
    found.title = "`dense`, flickering camera"
    found.section.insert(
        0,
        f"A made-up fault that the shipped model has never met: each row of `{_CROPS}` gets a "
        f"random gain, with a deviation of {100 * _FLICKER:.0f} %.",
    )
    return found


def _study(bench: Bench, modality: str, collection: str, *parts: slice) -> Findings:
    hands = bench.hands(collection, METHOD, modality)
    learning, kept_back = ([hand for hand in hands[part] if hand.paths] for part in parts[:2])
    tuned = bench.train("tuned", METHOD, modality, learning, kept_back)
    names = [hand.name for hand in hands[parts[2]]]
    ours, shipped = (bench.unseen(name, modality, collection, names) for name in ("tuned", None))
    return Findings(
        title=f"`dense`, {modality}",
        paper="–",
        ours="–",
        section=[
            f"The default training on {len(learning)} {modality}s of `{collection}`: "
            f"{tuned['epochs']:.0f} epochs in {tuned['minutes']:.1f} minutes of one core. On the "
            f"{len(kept_back)} kept back, the EER went from {percent(tuned['shipped_eer'])} to "
            f"{percent(tuned['eer'])}, and {100 * tuned['share_of_tuning_kept']:.0f} % "
            "of the tuning was kept. "
            f"On unseen people its EER {beats(ours.eer, shipped.eer)} that of its control, "
            f"the shipped model, and the door refuses {ours.door.refused} members against "
            f"{shipped.door.refused}. Stranger pairs at score 3 number "
            f"{ours.strangers_at[3]} against {shipped.strangers_at[3]}.",
            *([] if tuned["share_of_tuning_kept"] else [_NOTHING_GAINED]),
        ],
        bundle="tuned",
        modality=modality,
        collection=collection,
        unseen=ours,
        shipped=shipped,
    )
