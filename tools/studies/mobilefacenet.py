"""mobilefacenet at the paper's size, with a smaller square and no network as controls."""

from dataclasses import replace
from functools import partial

from msgspec import structs
from torch import nn

from studies import casia
from studies.study import Bench, Findings, beats, percent
from veingate_models.embedding.learning import as_describer, outputs
from veingate_models.embedding.lessons import BATCH, contrast_of
from veingate_models.methods.mobilefacenet import METHOD, learn
from veingate_models.trainer.method import Fitted, Job, Method

EPOCHS, ABLATION_EPOCHS, ABLATION_WIDTH = 100, 12, 16


def run(bench: Bench) -> Findings:
    split = casia.Split.of(bench, METHOD)

    def fit(job: Job) -> Fitted:
        describer = learn(job).describer()
        fitted = as_describer(job, describer, job.steps(BATCH, 0))
        return replace(fitted, facts={**fitted.facts, **_measured(split, describer)})

    full = bench.train(
        "full", replace(METHOD, fit=fit), "palm", split.learning, split.kept_back, EPOCHS
    )
    crop = METHOD.crops["palm"]
    small = replace(METHOD, crops={"palm": structs.replace(crop, spans=crop.spans / 2)})
    rows = {
        "**Paper's size**": full,
        "Narrow, the whole square": bench.once("narrow", partial(_narrow, bench, METHOD)),
        "Narrow, a square of half the side": bench.once("small", partial(_narrow, bench, small)),
        "No network: cosine of the pixels": _measured(split, nn.Flatten()),
    }
    ours, whole, half, pixels = (each["unseen_eer"] for each in rows.values())
    names = casia.unseen_names(bench)
    return Findings(
        title="`mobilefacenet`",
        paper="CASIA, split 8:2: EER 0.60 % (printed as 0.005951 %)",
        ours=f"CASIA, 28 hands: EER {percent(full['closed_eer'])}",
        section=[
            f"The HRNet locator's square and a MobileFaceNet of 1.0 M parameters, trained for "
            f"{EPOCHS} epochs in {full['minutes']:.0f} minutes of one core. The closed set has "
            f"{casia.pair_counts(split.tested)}. The narrow networks have a quarter of the width "
            f"and {ABLATION_EPOCHS} epochs, one run each.",
            [
                ["Recognizer", "Closed EER", "Unseen EER"],
                *(
                    [name, percent(r["closed_eer"]), percent(r["unseen_eer"])]
                    for name, r in rows.items()
                ),
            ],
            f"On unseen people the network {beats(ours, pixels)} the bare pixels. The whole square "
            f"{beats(whole, half)} the smaller one, which is the paper's ablation.",
        ],
        bundle="full",
        collection=casia.COLLECTION,
        unseen=bench.unseen("full", "palm", casia.COLLECTION, names),
        shipped=bench.unseen(None, "palm", casia.COLLECTION, names),
    )


def _narrow(bench: Bench, method: Method) -> dict:
    split = casia.Split.of(bench, method)
    with split.job(method, ABLATION_EPOCHS) as job:
        return _measured(split, learn(job, ABLATION_WIDTH).describer())


def _measured(split: casia.Split, describer: nn.Module) -> dict:
    tested, unseen = (
        [outputs(describer, contrast_of(hand)) for hand in hands if hand.paths]
        for hands in (split.tested, split.unseen)
    )
    return {"closed_eer": casia.all_pairs_eer(tested), "unseen_eer": split.unseen_eer(unseen)}
