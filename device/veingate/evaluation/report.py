"""Everything that `evaluate` measures, as data and in words."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from veingate.arrays import Floats
from veingate.errors import VeingateError
from veingate.evaluation import door, metrics
from veingate.evaluation.image_set import Sample, by_identity
from veingate.evaluation.pairs import Pairs
from veingate.recognition.calibration import Calibration, threshold
from veingate.recognition.recognizer import Recognizer

Report = dict[str, Any]

_SITE_SIZES = (1, 2, 5, 10, 25)


def measure(recognizer: Recognizer, source: Path, samples: list[Sample], pairs: Pairs) -> Report:
    refusals = Counter(sample.refusal for sample in samples if sample.refusal)
    if not len(pairs.genuine) or not len(pairs.strangers):
        raise VeingateError(
            f"{source} gives {len(pairs.genuine)} genuine and {len(pairs.strangers)} stranger "
            f"pairs, with these pictures refused: {dict(refusals)}. Check --modality and --cropped."
        )
    genuine, strangers, hands = pairs.genuine, pairs.strangers, len(by_identity(samples))
    captured, calibration = genuine[np.isfinite(genuine)], recognizer.bundle.calibration
    misses = {name: metrics.misses_at(genuine, strangers, float(name)) for name in ("1e-3", "1e-4")}
    return {
        "source": str(source),
        "model": recognizer.bundle.kind,
        "images": len(samples),
        "identities": hands,
        "across_sittings": len({sample.sitting for sample in samples}) > 1,
        "rejected": dict(refusals),
        "genuine_pairs": len(genuine),
        "stranger_pairs": len(strangers),
        "eer": metrics.equal_error_rate(genuine, strangers),
        "eer_95": metrics.equal_error_interval(pairs),
        "eer_of_captured": metrics.equal_error_rate(captured, strangers) if len(captured) else None,
        "missed_at_fmr": misses,
        "fnmr_at_fmr": {name: count / len(genuine) for name, count in misses.items()},
        "strangers_at_score": strangers_at_scores(calibration, strangers),
        "measured_to": calibration.measured_to,
        "door": _with_bound(door.door_protocol(recognizer, samples)),
        "small_sites": {
            size: _with_bound(door.small_sites(recognizer, samples, size))
            for size in _SITE_SIZES
            if size < hands
        },
    }


def strangers_at_scores(calibration: Calibration, strangers: Floats) -> dict[int, int]:
    best = np.sort(strangers)[-len(strangers) // 5 - 1000 :].tolist()
    scores = np.array([calibration.score(evidence) for evidence in best])
    return {score: int(np.count_nonzero(scores >= score)) for score in range(2, 7)}


def in_words(report: Report) -> str:
    genuine, strangers, at_door = report["genuine_pairs"], report["stranger_pairs"], report["door"]
    low, high = report["eer_95"]
    large_threshold = threshold(door.FALSE_ACCEPT, door.LARGE_SITE)
    lines = [
        f"{report['source']}: {report['images']:,} pictures of {report['identities']:,} hands, "
        + ("across sittings" if report["across_sittings"] else "one sitting, which flatters"),
        f"Refused by the gate, and counted as errors: {report['rejected'] or 'none'}",
        f"\nPairs: {genuine:,} genuine, {strangers:,} of strangers",
        f"  EER {report['eer']:.3%} (95 % interval by person {low:.3%} to {high:.3%})",
    ]
    for rate, count in report["missed_at_fmr"].items():
        thin = "" if strangers * float(rate) >= 3 else " (too few strangers to fix this threshold)"
        lines.append(f"  missed at FMR {rate}: {count:,} = {count / genuine:.2%}{thin}")
    for score, count in report["strangers_at_score"].items():
        promised = f"{strangers / 10**score:,.2f} promised"
        label = " (extrapolated)" if score > report["measured_to"] else ""
        lines.append(f"  strangers at score {score}{label}: {count:,}, {promised}")
    lines += [
        f"\nDoor at false_accept {door.FALSE_ACCEPT}, each half of the hands enrolled in turn",
        f"  members refused: {at_door['refused']:,} of {at_door['members']:,}",
        f"  at a {door.LARGE_SITE}-hand threshold"
        + (" (extrapolated)" if large_threshold > report["measured_to"] else "")
        + f": {at_door['refused_at_400_hands']:,}",
        f"  taken for somebody else: {at_door['mistaken']:,}",
        f"  {_admitted(at_door)}",
    ]
    lines += [f"  {size}-hand sites, {_admitted(n)}" for size, n in report["small_sites"].items()]
    return "\n".join(lines)


def _with_bound(counts: door.DoorCounts) -> Report:
    bound = metrics.upper_bound(counts.strangers_admitted, counts.strangers)
    return {**asdict(counts), "stranger_rate_at_most": bound}


def _admitted(counts: Report) -> str:
    return (
        f"strangers admitted: {counts['strangers_admitted']:,} of {counts['strangers']:,}, "
        f"so at most {counts['stranger_rate_at_most']:.3%} at 95 % confidence"
    )
