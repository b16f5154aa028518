"""Locates a finger, unrolls it between its edges and judges the picture."""

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition import quality
from veingate.recognition.bundle import Bundle
from veingate.recognition.finger.edges import STATIONS, Edges, trace_edges
from veingate.recognition.images import eight_bit
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import NO_HAND, Sighting
from veingate.recognition.warping import Pyramid

_LEAST_STRENGTH = 0.3
_MOST_ROUGHNESS = 0.018
_MOST_CLUTTER = 0.65
_WIDTHS = (0.15, 0.65)  # A finger's width, as a part of the length in view.
_LEAST_WIDTH_PX = 32
_PAST_THE_EDGES = np.linspace(-4 / 3, 4 / 3, 128, dtype=np.float32)
_MOST_BLUR_PX = 1.3  # In such a picture, which has 96 pixels across the finger.
_LEAST_FRAME_PX = 16


class FingerFinder:
    def __init__(self, bundle: Bundle, runtime: Runtime) -> None:
        rows, columns = bundle.manifest.crop.shape
        self._rows = rows
        # Equal steps around a cylinder, so that a roll is a plain shift.
        turn = np.arcsin(bundle.manifest.crop.spans)
        self._across = np.sin(np.linspace(turn, -turn, columns, dtype=np.float32))

    def look(self, frame: Image) -> Sighting:
        frame = eight_bit(frame)
        if min(frame.shape) < max(_LEAST_FRAME_PX, max(frame.shape) / 8):
            return NO_HAND
        pyramid = Pyramid(frame)
        edges = trace_edges(pyramid)
        top, bottom = edges.points
        width = float(np.linalg.norm(bottom - top, axis=1).mean())
        length = float(np.linalg.norm(top[-1] + bottom[-1] - top[0] - bottom[0])) / 2
        if not _is_finger(edges, width / length):
            return NO_HAND

        shrink = max(1, int(width / 64))  # Sampling sparsely would alias the sensor's noise.
        small = cv2.resize(frame, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
        points = (edges.points + 0.5) / shrink - 0.5
        crop = _unrolled(cv2.GaussianBlur(small, (3, 3), 0), points, self._across, self._rows)
        with_edges = _unrolled(frame, edges.points, _PAST_THE_EDGES, STATIONS)
        level, clipped = quality.exposure(crop)
        sharpness = _MOST_BLUR_PX / quality.edge_blur_px(with_edges, rows_adjoin=False)
        return Sighting(
            reason=("too_far" if width < _LEAST_WIDTH_PX else None)
            or quality.exposure_fault(level, clipped)
            or quality.blur_fault(sharpness),
            level=level,
            clipped=clipped,
            size=length / min(frame.shape),
            offset=quality.offset_of(edges.points.mean((0, 1)), frame.shape),
            sharpness=sharpness,
            landmarks=np.vstack([top[::4], bottom[::-4]]).astype(np.float32),
            box=np.array([bottom[0], top[0], top[-1], bottom[-1]], np.float32),
            crop=crop,
            frame=pyramid,
        )


def _is_finger(edges: Edges, relative_width: float) -> bool:
    return (
        edges.strength >= _LEAST_STRENGTH
        and edges.roughness <= _MOST_ROUGHNESS
        and edges.clutter <= min(_MOST_CLUTTER, edges.strength)
        and _WIDTHS[0] <= relative_width <= _WIDTHS[1]
    )


def _unrolled(frame: Image, edges: Floats, across: Floats, rows: int) -> Image:
    """The finger upright. `across` gives each column's place, with the edges at -1 and 1."""
    top, bottom = (cv2.resize(edge.astype(np.float32), (2, rows)) for edge in edges)
    middle, half = (top + bottom) / 2, (bottom - top) / 2
    x, y = (middle[:, axis, None] + half[:, axis, None] * across for axis in (0, 1))
    return cv2.remap(frame, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
