"""How well each locator places the four finger valleys, on rendered hands."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
import torch

from studies.study import Bench, Findings, percent
from studies.valleys import BACKGROUNDS, BATCH, HANDS, Scenes
from veingate import Recognizer
from veingate.arrays import Floats, Image
from veingate.recognition.palm import heatmaps
from veingate.recognition.warping import Pyramid, square
from veingate.simulation.hands import FRAME_SHAPE
from veingate_models.locator.loss import locator_loss
from veingate_models.locator.network import LightHRNet
from veingate_models.training import train

STEPS = 1200
_PAPER_SIDE, _PAPER_THRESHOLD_PX = 512, 5

Locator = Callable[[Image], Floats]  # The valleys from the thumb's on, or none.


def run(bench: Bench, steps: int = STEPS) -> Findings:
    sides = (_PAPER_SIDE, 128)
    minutes = [
        bench.once(f"{side}-{steps}", partial(_train, bench, side, steps))["minutes"]
        for side in sides
    ]
    locators: dict[str, Locator] = {
        "Shipped HRNet, two looks at 128×128": partial(_looked, Recognizer(locator="hrnet")),
        "Contour": partial(_looked, Recognizer(locator="contour")),
    } | {
        f"HRNet at {side}×{side}, one look, {steps:,} steps": _one_look(bench, side, steps)
        for side in sides
    }
    misses: dict[tuple[str, str], list[Floats]] = {
        each: [] for each in product(locators, BACKGROUNDS)
    }
    scenes, spans = Scenes.random(1, max(FRAME_SHAPE)), np.empty(HANDS)
    for number, background in product(range(HANDS), BACKGROUNDS):
        rng = np.random.default_rng(number)  # The same view before either background.
        frame, truth, _ = scenes.frame(rng, number, BACKGROUNDS[background])
        spans[number] = np.linalg.norm(truth[3] - truth[1])
        for name, locate in locators.items():
            found = locate(frame)
            miss = np.linalg.norm(found - truth[:4], axis=1) if len(found) else np.full(4, np.inf)
            misses[name, background].append(miss)
    cells = {key: _cells(np.array(each), spans) for key, each in misses.items()}
    shipped = next(iter(locators))
    heading = "Locator|Background|Hands found|Within 5 px|Finger valleys alone|Median error"
    return Findings(
        title="The keypoints of `mobilefacenet`",
        paper="97.36 to 98.74 % within 5 px",
        ours=" and ".join(f"{cells[shipped, each][1]} {each}" for each in BACKGROUNDS)
        + " (rendered)",
        section=[
            f"No real keypoint labels were available, so these are {HANDS} new rendered hands at "
            "any rotation, in 640×480 frames. That flatters the networks, which learn from the "
            "same renderer. The paper does not say on which grid its 5 pixels lie. Here it is "
            "the 512×512 input, and a hand that is not found misses all four keypoints. The median "
            "error is of the three finger valleys in the hands found, as a share of their span.",
            [heading.split("|"), *([*key, *row] for key, row in cells.items())],
            f"The last two networks have the shipped layers and the same short training, {BATCH} "
            f"pictures a step from scratch. That took {minutes[0]:.1f} minutes of one core at the "
            f"paper's size and {minutes[1]:.1f} at 128×128. They learn from scenes like these "
            "alone and always answer, whereas the shipped one learned far more and may refuse. "
            "Neither has converged. The larger input is the more exact in one look, for 16 times "
            "the pixels; the shipped locator gains its precision from a second, closer look.",
        ],
    )


def _cells(misses: Floats, spans: Floats) -> list[str]:
    within = misses * _PAPER_SIDE / max(FRAME_SHAPE) <= _PAPER_THRESHOLD_PX
    found = np.isfinite(misses[:, 0])
    error = np.median((misses[:, 1:] / spans[:, None])[found]) if found.any() else np.nan
    shares = within.mean(), within[:, 1:].mean(), error
    return [f"{found.sum()} of {len(found)}", *map(percent, shares)]


def _looked(recognizer: Recognizer, frame: Image) -> Floats:
    return recognizer.look(frame).landmarks


def _train(bench: Bench, side: int, steps: int) -> dict:
    torch.manual_seed(0)
    network, lessons = LightHRNet(), Scenes.random(0, side).lessons
    checkpoint = bench.runs / f"{side}-{steps}.pt"
    train(network, lessons, locator_loss, steps=steps, rate=5e-3, seed=0, checkpoint=checkpoint)
    torch.save(network.state_dict(), checkpoint.with_suffix(".weights"))
    return {}


def _one_look(bench: Bench, side: int, steps: int) -> Locator:
    network = LightHRNet().eval()
    network.load_state_dict(torch.load(bench.runs / f"{side}-{steps}.weights"))
    view = square((np.array(FRAME_SHAPE[::-1]) - 1) / 2, np.array([0, max(FRAME_SHAPE)]), side)

    @torch.no_grad()
    def locate(frame: Image) -> Floats:
        picture = heatmaps.network_input(Pyramid(frame).cut(view, (side, side)))
        thumb, *valleys = heatmaps.read(
            network(torch.tensor(picture)[None, None])[0].numpy()
        ).points[:4]
        valleys = valleys if abs(thumb - valleys[0]) < abs(thumb - valleys[2]) else valleys[::-1]
        return np.array([(at.real, at.imag, 1) for at in (thumb, *valleys)]) @ view.T

    return locate
