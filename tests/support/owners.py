"""An owner's folder of rendered hands, and what a trained bundle makes of other people."""

import json
from functools import cache

import cv2
import numpy as np
from click.testing import CliRunner

from support.rendered import frame, recognizer
from veingate.cli.train import command
from veingate.simulation.rendering.canvas import clouds
from veingate.simulation.rendering.optics import expose


@cache
def finger_crop(identity, take):
    """As on a rest: a take moves and relights the finger a little, and its joints stay put."""
    rng = np.random.default_rng([identity, take])
    crop = recognizer("finger").look(frame("finger", identity, 0)).crop
    moved = np.roll(crop, rng.integers(-3, 4, 2), (0, 1)) / np.float32(crop.mean())
    return expose(rng, moved * np.exp(0.1 * clouds(rng, crop.shape, 60)), 110, noise=1.5)


def folder_of(path, render, hands, takes):
    for hand in hands:
        (path / f"hand-{hand}").mkdir(parents=True)
        for take in range(takes):
            cv2.imwrite(str(path / f"hand-{hand}" / f"{take}.png"), render(hand, take))
    return path


def trained(method, folder, out, *options):
    arguments = [method, str(folder), "--out", str(out), "--json", *options]
    return json.loads(CliRunner().invoke(command, arguments, catch_exceptions=False).stdout)


def scores_across_takes(model, render, hands):
    """A row for each hand's first picture, and a column for each one's second."""
    first, second = ([model.extract(render(hand, take)) for hand in hands] for take in (0, 1))
    return np.array([[model.compare(one, other) for other in second] for one in first])


def named_rightly(scores):
    return int((scores.argmax(0) == np.arange(len(scores))).sum())


def of_strangers(scores):
    return scores[~np.eye(len(scores), dtype=bool)]
