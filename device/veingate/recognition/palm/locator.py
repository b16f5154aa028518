"""Finds a hand's landmarks: once in the whole frame, then precisely in an upright view."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.network import Network
from veingate.recognition.warping import cut, square

SIDE = 128
STRIDE = 4
LANDMARKS = 5  # The valleys from the thumb on, then the palm's centre.
THUMB, INDEX, MIDDLE, LITTLE, CENTRE = range(LANDMARKS)
PEAK_RADIUS = 2  # Cells around a heatmap's peak that vote on its position.
CLOSE_VIEW_SPANS = 3.6  # The second look's side, in valley spans: wide enough for the thumb.
CLOSE_VIEW_DROP = 0.55  # Its centre, in spans from the valleys towards the wrist.
_ZOOMS = (1, 2.2)  # A hand too small to see in the whole frame may still be in its middle.
_WORTH_A_CLOSER_LOOK = 0.12
_LEAST_CONFIDENCE = 0.45
_NEAR = np.arange(-PEAK_RADIUS, PEAK_RADIUS + 1)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Hand:
    landmarks: Floats  # In frame pixels.
    confidences: Floats
    picture: Image  # What the network saw.

    @property
    def confidence(self) -> float:
        """The thumb is often out of the frame, and the centre is only needed roughly."""
        return float(min(*self.confidences[INDEX:CENTRE], 3 * self.confidences[CENTRE]))

    @property
    def span(self) -> float:
        return float(np.hypot(*(self.landmarks[LITTLE] - self.landmarks[INDEX])))

    @property
    def side(self) -> str:
        """Which hand this is, for a camera that does not mirror."""
        (x, y), (thumb_x, thumb_y) = self.landmarks[[LITTLE, THUMB]] - self.landmarks[INDEX]
        return "right" if x * thumb_y - y * thumb_x < 0 else "left"

    @property
    def centre_in_spans(self) -> tuple[float, float]:
        """How far the palm's centre lies aside from the valleys' middle, and below it."""
        x, y = (self.landmarks[LITTLE] - self.landmarks[INDEX]) / self.span**2
        across, down = self.landmarks[CENTRE] - self.landmarks[[INDEX, LITTLE]].mean(0)
        return abs(float(x * across + y * down)), abs(float(x * down - y * across))

    def view(self, spans: float, drop: float, side_px: int) -> Floats:
        """The affine map from an upright square, `drop` spans below the valleys, to the frame."""
        origin = (self.landmarks[INDEX] + self.landmarks[LITTLE]) / 2
        down = (self.landmarks[LITTLE] - self.landmarks[INDEX])[::-1] * (-1, 1)
        if down @ (self.landmarks[CENTRE] - origin) < 0:
            down = -down
        return square(origin + drop * down, spans * down, side_px)


def locate(network: Network, frame: Image) -> Hand | None:
    height, width = frame.shape
    middle = np.array([width - 1, height - 1]) / 2
    for zoom in _ZOOMS:
        hand = _look(network, frame, square(middle, np.array([0, max(frame.shape) / zoom]), SIDE))
        if hand.confidences[INDEX:].mean() >= _WORTH_A_CLOSER_LOOK and hand.span >= 4:
            closer = _look_closer(network, frame, hand)
            if closer.confidence >= _LEAST_CONFIDENCE:
                return closer
    return None


def _look_closer(network: Network, frame: Image, hand: Hand) -> Hand:
    closer = _look(network, frame, hand.view(CLOSE_VIEW_SPANS, CLOSE_VIEW_DROP, SIDE))
    moved = np.abs(closer.landmarks - hand.landmarks)[[INDEX, LITTLE]].max()
    if moved > 0.2 * closer.span > 1:  # The first look was poor, so the second was askew.
        closer = _look(network, frame, closer.view(CLOSE_VIEW_SPANS, CLOSE_VIEW_DROP, SIDE))
    return closer


def network_input(picture: Image) -> Floats:
    """The square root keeps a lamp in the background from flattening a dim hand."""
    levels = cv2.sqrt(picture.astype(np.float32))
    mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(levels))
    return np.asarray((levels - mean) / (deviation + 0.05))


def _look(network: Network, frame: Image, view: Floats) -> Hand:
    picture = cut(frame, view, (SIDE, SIDE))
    cells, confidences = _peaks(network(network_input(picture)[None, None])[0])
    pixels = cells * STRIDE + (STRIDE - 1) / 2
    return Hand(pixels @ view[:, :2].T + view[:, 2], confidences, picture)


def _peaks(logits: Floats) -> tuple[Floats, Floats]:
    """Each landmark's place, to a fraction of a cell, and the height of its peak."""
    heat = 1 / (1 + np.exp(-np.maximum(logits, -30)))
    side = heat.shape[1]
    best = heat.reshape(LANDMARKS, -1).argmax(1)

    # Without a thumb in view the outer valleys look alike, so find both before naming them.
    more_like_index = (heat[INDEX] - heat[LITTLE]).ravel()
    outer = heat[INDEX] + heat[LITTLE]
    summits = (outer * (outer == cv2.dilate(outer, _NEIGHBOURS))).ravel()
    highest = summits.argmax()
    summits[highest] = 0
    pair = np.array([highest, summits.argmax()])
    best[[LITTLE, INDEX]] = pair[np.argsort(more_like_index[pair])]
    if math.dist(*(divmod(at, side) for at in pair.tolist())) > 3 * PEAK_RADIUS:
        heat[INDEX] = heat[LITTLE] = outer

    rows, columns = np.divmod(best[:, None, None], side)
    y = np.minimum(np.maximum(rows + _NEAR[:, None], 0), side - 1)
    x = np.minimum(np.maximum(columns + _NEAR, 0), side - 1)
    votes = heat[np.arange(LANDMARKS)[:, None, None], y, x]
    cells = np.stack([(votes * x).sum((1, 2)), (votes * y).sum((1, 2))], 1)
    return cells / votes.sum((1, 2))[:, None], votes[:, PEAK_RADIUS, PEAK_RADIUS]
