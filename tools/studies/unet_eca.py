"""unet-eca at the paper's size, and its ablations at a quarter of the width."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from studies import casia
from studies.study import Bench, Findings, beats, percent
from veingate.arrays import Floats
from veingate_models.embedding.learning import Pupil, outputs
from veingate_models.embedding.lessons import contrast_of
from veingate_models.methods import unet_eca
from veingate_models.methods.unet_eca import LOSSES, METHOD, VeinUNet, vein_labels
from veingate_models.trainer.hands import Hand
from veingate_models.trainer.method import Fitted, Job

EPOCHS, ABLATION_EPOCHS, ABLATION_WIDTH, UNET_STEPS = 24, 9, 16, 200
Maps = Callable[[Hand], Floats]
_UNETS = {  # Attention, residual units, and the paper's Dice.
    "Plain": (False, False, 97.75),
    "With attention gates": (True, False, 97.87),
    "With residual units": (False, True, 98.04),
    "With both": (True, True, 98.09),
}


def run(bench: Bench) -> Findings:
    split, weights = casia.Split.of(bench, METHOD), bench.runs / "unet.pt"

    def fit(job: Job) -> Fitted:
        unet, pupil = unet_eca.learn(job)
        torch.save(unet.state_dict(), weights)
        fitted = unet_eca.joined(job, unet, pupil)
        measured = _recognition(split, pupil, _drawn_by(unet)) | _segmentation(split, unet)
        return replace(fitted, facts={**fitted.facts, **measured})

    full = bench.train(
        "full", replace(METHOD, fit=fit), "palm", split.learning, split.kept_back, EPOCHS
    )
    unet = VeinUNet()
    unet.load_state_dict(torch.load(weights))
    veins = _drawn_by(unet)
    variants = {  # The recognizer's input, its losses, and the paper's accuracy and EER.
        "U-Net, all three losses": (veins, LOSSES, "100 %, 0.018 %"),
        "Grey crop, no U-Net": (contrast_of, LOSSES, "98.4 %, 0.547 %"),
        "Jerman map, no U-Net": (vein_labels, LOSSES, "–"),
        "ArcFace only": (veins, ("arcface",), "99.6 %, 0.065 %"),
        "Triplet only": (veins, ("triplet",), "99.0 %, 0.096 %"),
        "Focal only": (veins, ("focal",), "96.3 %, 0.400 %"),
    }
    narrow = {
        name: bench.once(f"narrow-{at}", partial(_narrow, split, *variants[name][:2]))
        for at, name in enumerate(variants)
    }
    plain = bench.once("narrow-plain", partial(_narrow, split, veins, LOSSES, plain_average=True))
    unets = {
        name: bench.once(f"unet-{at}", partial(_short_unet, split, *_UNETS[name][:2]))
        for at, name in enumerate(_UNETS)
    }
    ours, grey, jerman, *_ = (each["unseen_eer"] for each in narrow.values())
    names = casia.unseen_names(bench)
    return Findings(
        title="`unet-eca`",
        paper="CASIA, 200 hands, closed set: accuracy 100 %, EER 0.018 %",
        ours=f"CASIA, 28 hands: accuracy {percent(full['plain'])} (ArcFace head "
        f"{percent(full['arcface'])}), EER {percent(full['closed_eer'])}",
        section=[
            "The contour's square, a U-Net of 2.1 M parameters and an ECA-ResNet of 21.3 M, "
            f"trained for {EPOCHS} epochs in {full['minutes']:.0f} minutes of one core. The paper "
            "trains for 60 epochs on seven times the hands, in five hours of four GPUs. The closed "
            f"set has {casia.pair_counts(split.tested)}. The ablations have a quarter of the "
            f"ResNet's width and {ABLATION_EPOCHS} epochs, one run each. The heads' columns give "
            "rank-1 accuracy.",
            [
                ["Recognizer", "Paper", "Plain head", "ArcFace head", "Closed EER", "Unseen EER"],
                _row("**Paper's size**", "100 %, 0.018 %", full, LOSSES),
                *(
                    _row(name, variants[name][2], narrow[name], variants[name][1])
                    for name in narrow
                ),
                _row("The paper's plain average pooling", "–", plain, LOSSES),
            ],
            f"On unseen people the U-Net's map {beats(ours, grey)} the grey crop, the paper's "
            f"control, and {beats(ours, jerman)} the Jerman map that it imitates. Our grey "
            "crop is local contrast, which has lost the lighting already, and a two-level map "
            "discards how dark each vein is. One unseen genuine pair is 0.7 %, so rows within "
            "three points of each other are not told apart. Without whitening, the full-size "
            f"network's unseen EER is {percent(full['unseen_eer_unwhitened'])}.",
            "Segmentation is agreement with Jerman's filter on the vein class, not with true "
            f"veins. The four variants have the paper's size and {UNET_STEPS} steps.",
            [
                ["U-Net", "Paper's Dice", "Dice", "IoU"],
                ["**As trained above**", "98.09 %", percent(full["dice"]), percent(full["iou"])],
                *(
                    [name, f"{_UNETS[name][2]} %", percent(each["dice"]), percent(each["iou"])]
                    for name, each in unets.items()
                ),
            ],
        ],
        bundle="full",
        collection=casia.COLLECTION,
        unseen=bench.unseen("full", "palm", casia.COLLECTION, names),
        shipped=bench.unseen(None, "palm", casia.COLLECTION, names),
    )


def _row(name: str, paper: str, result: dict, losses: tuple[str, ...]) -> list[str]:
    """A head that no loss has taught names nobody."""
    heads = [("plain", "focal"), ("arcface", "arcface")]
    cells = [percent(result[head]) if loss in losses else "–" for head, loss in heads]
    return [name, paper, *cells, percent(result["closed_eer"]), percent(result["unseen_eer"])]


def _drawn_by(unet: VeinUNet) -> Maps:
    drawn = {}

    def maps(hand: Hand) -> Floats:
        if (key := tuple(hand.paths)) not in drawn:
            drawn[key] = outputs(unet, contrast_of(hand))
        return drawn[key]

    return maps


def _narrow(split: casia.Split, maps: Maps, losses: tuple[str, ...], **design: bool) -> dict:
    with split.job(METHOD, ABLATION_EPOCHS) as job:
        pupil = unet_eca.learn_hands(job, [*map(maps, job.hands)], ABLATION_WIDTH, losses, **design)
    return _recognition(split, pupil, maps)


def _short_unet(split: casia.Split, attention: bool, residual: bool) -> dict:
    torch.manual_seed(0)
    with split.job(METHOD, 1) as job:
        unet = unet_eca.learn_veins(job, VeinUNet(16, attention, residual), UNET_STEPS)
    return _segmentation(split, unet)


def _recognition(split: casia.Split, pupil: Pupil, maps: Maps) -> dict:
    tested, unseen = (
        [outputs(pupil.network, maps(hand)) for hand in hands]
        for hands in (split.tested, split.unseen)
    )
    owners = np.repeat(np.arange(len(tested)), [len(each) for each in tested])
    plain, arcface = (
        outputs(head, np.concatenate(tested))[:, : len(tested)].argmax(1)
        for head in (pupil.heads.plain, pupil.heads.margin)
    )
    return {
        "plain": float(np.mean(plain == owners)),
        "arcface": float(np.mean(arcface == owners)),
        "closed_eer": casia.all_pairs_eer([outputs(pupil.whitening, each) for each in tested]),
        "unseen_eer": split.unseen_eer([outputs(pupil.whitening, each) for each in unseen]),
        "unseen_eer_unwhitened": split.unseen_eer(unseen),
    }


def _segmentation(split: casia.Split, unet: VeinUNet) -> dict:
    drawn = np.concatenate([*map(_drawn_by(unet), split.tested)]) > 0.5
    labels = np.concatenate([*map(vein_labels, split.tested)]) > 0.5
    iou = float((drawn & labels).sum() / (drawn | labels).sum())
    return {"iou": iou, "dice": 2 * iou / (1 + iou)}
