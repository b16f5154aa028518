"""The six-network ensemble on FV-USM: one picture of the first sitting, against the second."""

from dataclasses import replace
from functools import cache, partial

import cv2
import numpy as np

from studies import usm
from studies.study import Bench, Findings, beats, percent
from veingate import Recognizer
from veingate.arrays import Floats
from veingate.evaluation.image_set import person_of
from veingate.recognition.vector.feature_maps import NAMES
from veingate_models.methods.ensemble import METHOD, frozen, prepared
from veingate_models.methods.ensemble.committee import Committee, Variant
from veingate_models.trainer.hands import Hand
from veingate_models.trainer.method import Job

EPOCHS = 40
_VARIANTS = {  # With how many times the study's length each one trains, and the paper's figure.
    "basic": (Variant(shared_learning=False, speed_adjustment=False), 1, "not available"),
    "shared learning": (Variant(speed_adjustment=False), 1, "92.31 %"),
    "speed adjustment": (Variant(shared_learning=False), 1, "not available"),
    "both": (Variant(), 1, "94.17 %"),
    "both, no augmentation": (Variant(augmentation=False), 1, "it mentions none"),
    "both, twice as long": (Variant(), 2, ""),
}
_VEINS = NAMES.index("veins")
_SLID = np.s_[6:-6, 5:-5]  # The part of a vein map that the control slides over another.


def run(bench: Bench, epochs: int = EPOCHS) -> Findings:
    bench = usm.both_sittings(bench)
    hands = bench.hands(usm.COLLECTION, METHOD, "finger")
    kept_back, taught, unseen = (
        [hand for hand in hands if int(person_of(hand.name)) in people]
        for people in (usm.RULE_FITTED_ON, range(13, 38), range(38, 63))
    )
    job = Job(METHOD.manifest("finger"), _first(taught), _first(kept_back), bench.runs)
    probes = [
        (number, sighting)
        for number, hand in enumerate(taught)
        for path, sighting in zip(hand.paths, hand.sightings, strict=True)
        if path.name.startswith("s2")
    ]
    truths, sightings = zip(*probes, strict=True)
    lessons, veins = prepared(job)
    maps = cache(lambda: lessons.maps([sighting.crop for sighting in sightings]))

    def right(named: Floats) -> list[int]:
        return np.equal(named, truths).sum(-1).tolist()

    def committee(name: str) -> Committee:
        variant, times, _ = _VARIANTS[name]
        learned = Committee(lessons, variant, job.seed)
        learned.learn(times * epochs, bench.runs / f"{name}-{epochs}.pt")
        return learned

    def closed_set(name: str) -> dict:
        learned = committee(name)
        chances = learned.chances(maps())
        vote = right(learned.vote(chances)) if learned.weights.any() else None
        return {"vote": vote, "alone": right(chances.argmax(2))}

    def controls() -> dict:
        shipped, enrolled = Recognizer("finger"), lessons.maps(lessons.crops)[:, _VEINS]
        known = [shipped.describe(hand.sightings[0]) for hand in job.hands]
        evidence = shipped.evidence([*map(shipped.describe, sightings)], known)
        slid = [[_likeness(each, probe[_VEINS]) for each in enrolled] for probe in maps()]
        return {"template": right(np.argmax(slid, 1)), "shipped": right(evidence.argmax(1))}

    def share(count: int | None) -> str:
        return (
            "no network admitted" if count is None else f"{percent(count / len(probes))} ({count})"
        )

    results = {
        name: bench.once(f"{name}-{epochs}", partial(closed_set, name)) for name in _VARIANTS
    }
    control, both, bundle = bench.once("controls", controls), results["both"], f"bundle-{epochs}"
    method = replace(METHOD, fit=lambda job: frozen(job, committee("both"), veins, epochs))
    bench.train(bundle, method, "finger", job.hands, job.kept_back)
    names = [hand.name for hand in unseen]
    return Findings(
        title="`ensemble`",
        paper="rank-1 94.17 % on 492 or 246 fingers (FV-USM)",
        ours=f"rank-1 {percent(both['vote'] / len(probes))} on {len(taught)} fingers (FV-USM)",
        section=[
            f"The first picture of each of {len(taught)} fingers (people 13 to 37) trains, and "
            f"{len(probes)} pictures of the second sitting are named. Each variant had {epochs} "
            "nominal epochs, in steps of 4; the paper peaks after 40 steps. With both, that took "
            f"{both['minutes']:.1f} minutes of one core. The paper's formulas were not available, "
            "so ours are stand-ins. The networks have the paper's convolutions and read maps of "
            "32×96 pixels. The Gabor wavelength is 8 pixels, since π/2 is finer than any picture.",
            "The two sittings were cropped by different rules. One fixed window, placed on people "
            "1 to 12, brings the second to the first's frame, mostly to within 15 of 100 pixels. "
            "Of its 1,485 pictures, 227 are truncated, lack that window and are left out.",
            [["Variant", "Weighted vote", "Best network alone", "The paper"]]
            + [
                [name, share(results[name]["vote"]), share(max(results[name]["alone"])), paper]
                for name, (*_, paper) in _VARIANTS.items()
            ]
            + [
                [
                    "Vein maps slid over each other (control)",
                    share(control["template"]),
                    "",
                    "92.29 % (its best baseline)",
                ],
                ["The shipped recognizer", share(control["shipped"]), "", ""],
            ],
            f"With both, the vote {beats(-both['vote'], -control['template'])} the control. "
            "Shared learning is what holds it back: the basic ensemble is level with the control, "
            "and training twice as long does not close the gap. Our stand-in may make the networks "
            "alike, so that they err together, but that was not tested. The control also searches "
            "over shifts, which the networks must learn from perturbed copies of one picture. Each "
            "row is one run, so a gap of a point or two means nothing.",
            "The door's bundle is the one with both. It compares by the weighted cosine of the "
            "six vectors, which the paper does not do. One picture a finger of people 1 to 12 "
            "calibrated it, and people 38 to 62 are the unseen ones. Three pictures of `050_3` "
            "seem to show `050_4`, and count as errors there.",
        ],
        bundle=bundle,
        modality="finger",
        collection=usm.COLLECTION,
        unseen=bench.unseen(bundle, "finger", usm.COLLECTION, names),
        shipped=bench.unseen(None, "finger", usm.COLLECTION, names),
    )


def _first(hands: list[Hand]) -> list[Hand]:
    return [Hand(hand.name, hand.paths[:1], hand.sightings[:1]) for hand in hands]


def _likeness(enrolled: Floats, probe: Floats) -> float:
    return float(cv2.matchTemplate(enrolled, probe[_SLID], cv2.TM_CCOEFF_NORMED).max())
