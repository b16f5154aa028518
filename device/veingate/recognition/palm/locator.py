"""Finds a hand's landmarks: once in the whole frame, then precisely in an upright view."""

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
_WORTH_A_SECOND_LOOK = 0.12
_NEAR = np.arange(-PEAK_RADIUS, PEAK_RADIUS + 1)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Hand:
    landmarks: Floats  # In frame pixels.
    confidences: Floats
    picture: Image  # What the network saw.

    @property
    def confidence(self) -> float:
        """The thumb's valley moves and is often out of the frame, so it has no say."""
        return float(self.confidences[INDEX:].min())

    @property
    def span(self) -> float:
        return float(np.hypot(*(self.landmarks[LITTLE] - self.landmarks[INDEX])))

    @property
    def side(self) -> str:
        """Which hand this is, for a camera that does not mirror."""
        (x, y), (thumb_x, thumb_y) = self.landmarks[[LITTLE, THUMB]] - self.landmarks[INDEX]
        return "right" if x * thumb_y - y * thumb_x < 0 else "left"

    def view(self, spans: float, drop: float, side_px: int) -> Floats:
        """The affine map from an upright square, `drop` spans below the valleys, to the frame."""
        origin = (self.landmarks[INDEX] + self.landmarks[LITTLE]) / 2
        down = (self.landmarks[LITTLE] - self.landmarks[INDEX])[::-1] * (-1, 1)
        if down @ (self.landmarks[CENTRE] - origin) < 0:
            down = -down
        return square(origin + drop * down, spans * down, side_px)


def locate(network: Network, frame: Image) -> Hand | None:
    height, width = frame.shape
    whole = square(np.array([width - 1, height - 1]) / 2, np.array([0, max(frame.shape)]), SIDE)
    hand = _look(network, frame, whole)
    if hand.confidences[INDEX:].mean() < _WORTH_A_SECOND_LOOK or hand.span < 4:
        return None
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
    pair = np.argpartition(summits, -2)[-2:]
    best[[LITTLE, INDEX]] = pair[np.argsort(more_like_index[pair])]
    if np.abs(np.subtract(*np.column_stack(np.divmod(pair, side)))).max() > 2 * PEAK_RADIUS:
        heat[INDEX] = heat[LITTLE] = outer

    rows, columns = np.divmod(best[:, None, None], side)
    y = np.minimum(np.maximum(rows + _NEAR[:, None], 0), side - 1)
    x = np.minimum(np.maximum(columns + _NEAR, 0), side - 1)
    votes = heat[np.arange(LANDMARKS)[:, None, None], y, x]
    cells = np.stack([(votes * x).sum((1, 2)), (votes * y).sum((1, 2))], 1)
    return cells / votes.sum((1, 2))[:, None], votes[:, PEAK_RADIUS, PEAK_RADIUS]
