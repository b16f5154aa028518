"""Whether bundles made from very few hands keep their promise to refuse strangers."""

from dataclasses import replace
from functools import partial

from studies.study import Bench, Findings, percent
from veingate_models.methods import mobilefacenet, pca_lda
from veingate_models.trainer.hands import Hand, split

_PALMS, _FINGERS = "palmroi-polyu", "fingerroi-usm-a"
_UNSEEN = slice(100, 200)
_NARROW = replace(mobilefacenet.METHOD, fit=partial(mobilefacenet.fit, width=16))
_CASES = {  # Method, collection, hands, pictures of each, and epochs.
    "narrow mobilefacenet, 1 epoch": (_NARROW, _PALMS, 8, 3, 1),
    "narrow mobilefacenet": (_NARROW, _PALMS, 10, 6, None),
    "pca-lda, least": (pca_lda.METHOD, _FINGERS, 8, 3, None),
    "pca-lda": (pca_lda.METHOD, _FINGERS, 48, 6, None),
}


def run(bench: Bench) -> Findings:
    scores = [f"Score {score}" for score in (2, 3, 4)]
    rows = [["Model", "Hands × pictures", "EER", *scores, "Members refused", "Strangers admitted"]]
    collections = {}
    for number, (name, (method, collection, count, takes, epochs)) in enumerate(_CASES.items()):
        modality = next(iter(method.crops))
        if collection not in collections:
            collections[collection] = bench.hands(collection, method, modality)
        hands = collections[collection]
        few = [Hand(h.name, h.paths[:takes], h.sightings[:takes]) for h in hands[:count]]
        bench.train(f"case-{number}", method, modality, *split(few, seed=0), epochs)
        result = bench.unseen(
            f"case-{number}", modality, collection, [h.name for h in hands[_UNSEEN]]
        )
        counts, door = result.strangers_at, result.door
        rows.append(
            [
                name,
                f"{count} × {takes}",
                percent(result.eer),
                *(f"{counts[s]} / {result.strangers / 10**s:,.0f}" for s in (2, 3, 4)),
                f"{door.refused:,} of {door.members:,}",
                f"{door.strangers_admitted} of {door.strangers:,}",
            ]
        )
    return Findings(
        title="Calibration on few hands",
        paper="–",
        ours="–",
        section=[
            "A weak bundle must refuse members rather than admit strangers. Each of these was "
            f"trained on a few hands of `{_PALMS}` or `{_FINGERS}`, and measured on 100 others. "
            "Under each score are the stranger pairs that reached it, and how many it allows.",
            rows,
        ],
    )
