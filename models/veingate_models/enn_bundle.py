"""Builds a thermal bundle from rendered hands. Real ones can only make its calibration stricter."""

from collections.abc import Sequence
from itertools import combinations, islice
from pathlib import Path

import click
import msgspec
import numpy as np
from msgspec.structs import replace

from veingate.arrays import Floats
from veingate.recognition.bundle import Bundle, Crop, Manifest
from veingate.recognition.calibration import Calibration
from veingate.recognition.thermal import features
from veingate.recognition.thermal.constants import FILE, Constants
from veingate.recognition.thermal.enn import extension_distance
from veingate.recognition.thermal.measurements import measurements
from veingate.recognition.thermal.model import Model
from veingate_models.calibration import fit_calibration
from veingate_models.enn_hands import TAKES, Hand, pictured_hands, rendered_hands

ENROLMENT = 3
WORKING_SENSOR = (120, 160)
_EDGE_NOISE = 8e-4  # Of the hand's size, so about 0.1 mm: roughness that rendered edges lack.
_MARGIN = 0.5  # Allows for three times the strangers counted, since few people were.
_EXTRAPOLATION = 2
_UNCALIBRATED = Calibration((0, 1), (0, 1), 0, 0)


def whitened(lengths: Floats) -> Constants:
    """Inputs from which the ways that one hand varies have been evened out."""
    used = (lengths / features.hand_size(lengths)[..., None])[..., features.FOUR_FINGERS]
    means = used.mean(1)
    within = np.cov((used - means[:, None]).reshape(-1, used.shape[2]).T) * TAKES / (TAKES - 1)
    within += np.diag(0.02 * np.diag(within) + _EDGE_NOISE**2)
    whitening = np.linalg.inv(np.linalg.cholesky(within))
    between, directions = np.linalg.eigh(whitening @ np.cov(means.T) @ whitening.T)
    # Real hands differ in ways that rendered ones do not, so a dull direction is only damped.
    damped = (1 + 1 / np.maximum(between, 1e-3))[:, None] ** -0.25 * directions.T @ whitening
    # Turned back so that each input stays near one feature. Then a ring or a bent finger spoils a
    # few inputs, which the extension distance forgives, and not all of them.
    _, scales, axes = np.linalg.svd(damped)
    weights = np.zeros((len(axes), features.COUNT))
    weights[:, features.FOUR_FINGERS] = (axes.T * scales @ axes).round(1)
    inputs = means @ weights[:, features.FOUR_FINGERS].T
    rarities = np.abs(inputs - inputs.mean(0)).mean(1)
    return Constants(
        relative=True,
        weights=weights.tolist(),
        average=inputs.mean(0).round(3).tolist(),
        floors=[1.0] * len(weights),
        cap=1.5,
        mean_cap=1,
        rarity_power=0.3,
        most_rarity=round(1.5 * float(np.median(rarities)), 3),
        agreement=0,
        node_calibration=_UNCALIBRATED,
    )


def published(lengths: Floats) -> Constants:
    """The paper's 34 lengths as they are."""
    used = lengths[..., features.PUBLISHED]
    floors = published_floors(np.concatenate(used), np.ptp(used[:, :ENROLMENT], axis=1) / 2)
    return Constants(
        relative=False,
        weights=np.eye(features.COUNT)[features.PUBLISHED].tolist(),
        average=[0.0] * len(floors),
        floors=floors.round(4).tolist(),
        cap=4,
        mean_cap=2,
        rarity_power=0,
        most_rarity=1,
        agreement=0,
        node_calibration=_UNCALIBRATED,
    )


def published_floors(lengths: Floats, half_widths: Floats) -> Floats:
    """The least half-widths, from a row for each picture and one for each node."""
    return np.asarray(np.maximum(0.01 * lengths.mean(0), np.median(half_widths, 0) / 2))


VARIANTS = {"whitened": whitened, "paper": published}


def build(out: Path, variant: str, count: int, seed: int, real: Path | None = None) -> Bundle:
    # Even identities are all right hands, so that no stranger is told apart by side alone.
    identities = range(2 * count * (1000 + seed), 2 * count * (1001 + seed), 2)
    parts = [identities[: count * 2 // 5], identities[count * 2 // 5 : count * 4 // 5]]
    fitted = rendered_hands(parts[0], WORKING_SENSOR, seed)
    fitted += rendered_hands(parts[1], (192, 256), seed + 1)
    whole = [measurements(hand)[:, :-1] for hand in _usable(fitted) if len(hand) == TAKES]
    constants = VARIANTS[variant](np.array(whole, np.float64))

    others = identities[count * 4 // 5 :]
    sets = [rendered_hands(others, shape, seed + 2) for shape in (WORKING_SENSOR, (62, 80))]
    if real:
        sets += [pictured_hands(real, shape) for shape in (None, WORKING_SENSOR, (62, 80))]
    usable = [_usable(hands) for hands in sets]
    # Pictures of one person are not independent, so it is pairs of people that count.
    people = len(usable[-1])
    measured_to = round(float(np.log10(people * (people - 1) / 2)), 1)

    def calibrated(evidence: Sequence[Floats]) -> Calibration:
        curve = fit_calibration(evidence, _MARGIN)
        return replace(curve, measured_to=measured_to, trusted_to=measured_to + _EXTRAPOLATION)

    pairs = [_stranger_pairs(Model(constants), hands) for hands in usable]
    agreement = max(round(float(np.quantile(each, 0.98)), 3) for each in pairs)
    model = Model(replace(constants, agreement=agreement))
    nodes = calibrated([_strangers_at_nodes(model, hands) for hands in usable])
    about = Manifest(1, "thermal", "enn", Crop((1, 1), 1), calibrated(pairs))
    encoded = msgspec.json.encode(replace(model.constants, node_calibration=nodes))
    return Bundle.write(out, about, {FILE: encoded + b"\n"})


def _usable(hands: list[Hand]) -> list[list[bytes]]:
    return [kept for hand in hands if (kept := [each for each in hand if each])]


def _stranger_pairs(model: Model, hands: list[list[bytes]]) -> Floats:
    inputs, owners = _stacked(model, hands)
    return np.asarray(model.pair_evidence(inputs, inputs)[owners[:, None] < owners])


def _strangers_at_nodes(model: Model, hands: list[list[bytes]]) -> Floats:
    inputs, owners = _stacked(model, hands)
    evidence = []
    for owner in range(len(hands)):
        own, strangers = inputs[owners == owner], inputs[owners != owner]
        for samples in islice(combinations(own, ENROLMENT), 10):
            distances = extension_distance(strangers, *model.node(np.array(samples)))
            evidence.append(model.evidence(distances, strangers))
    return np.concatenate(evidence)


def _stacked(model: Model, hands: list[list[bytes]]) -> tuple[Floats, Floats]:
    owners = np.repeat(np.arange(len(hands)), [len(hand) for hand in hands])
    return model.inputs([each for hand in hands for each in hand]), owners


@click.command(help=__doc__)
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--variant", type=click.Choice(list(VARIANTS)), default="whitened", show_default=True)
@click.option("--hands", type=click.IntRange(100), default=1000, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--calibrate",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Real hands, a folder for each.",
)
def main(out: Path, variant: str, hands: int, seed: int, calibrate: Path | None) -> None:
    click.echo(f"Wrote {build(out, variant, hands, seed, calibrate).path}")


if __name__ == "__main__":
    main()
