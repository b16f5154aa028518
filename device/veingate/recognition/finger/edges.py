"""Traces the two long edges of a finger that lies over the middle of the frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from veingate.arrays import Floats
from veingate.recognition.warping import Pyramid

STATIONS = 32  # Places along the finger at which its edges are found.
_ROWS = 128
_LENGTH = 0.96  # Of the frame. Its last pixels are often the rig.
_LEAST_HALF_WIDTH = 7  # Rows between an edge and the middle of the frame.
_BEND_COST = 0.04  # For each row that an edge moves, in units of `_steps`.
_MOVES = np.arange(-2, 3)


@dataclass(frozen=True)
class Edges:
    points: Floats  # 2 × STATIONS × (x, y), in frame pixels.
    strength: float  # Of the weaker edge, over most of its length. 1 is a bold edge.
    roughness: float  # How far they stray from smooth curves, in finger widths.
    clutter: float  # The edges between the two. Flesh has none, and a spread hand has many.


def trace_edges(frame: Pyramid) -> Edges:
    view = _level_view(frame)
    wide = frame.cut(view, (_ROWS, 4 * STATIONS), cv2.BORDER_REPLICATE).astype(np.float32)
    steps = _steps(cv2.resize(wide, (STATIONS, _ROWS), interpolation=cv2.INTER_AREA))
    half = _ROWS // 2 - _LEAST_HALF_WIDTH
    inward = np.stack([steps[:half], -steps[: -half - 1 : -1]])
    # The finger is brighter than a dark surround, or darker than a lit one.
    paths, merits = _best_paths(np.concatenate([inward, -inward]))
    pick = slice(0, 2) if merits[:2].sum() >= merits[2:].sum() else slice(2, 4)
    rows = np.stack([paths[pick][0], _ROWS - 1 - paths[pick][1]])

    stations = np.arange(STATIONS)
    smooth = rows @ _SMOOTHER
    width = float((smooth[1] - smooth[0]).mean())
    across = rows[0] + np.linspace(0.15, 0.85, 24)[:, None] * (rows[1] - rows[0])
    inside = np.abs(steps[across.astype(int), stations]).max(0)
    columns = np.broadcast_to(4 * stations + 1.5, smooth.shape)
    return Edges(
        points=np.stack([columns, smooth], 2) @ view[:, :2].T + view[:, 2],
        strength=float(np.sort(np.abs(steps[rows, stations]))[:, STATIONS // 4].min()),
        roughness=float(np.abs(rows - smooth).mean(1).max()) / width,
        clutter=float(np.sort(inside)[-STATIONS // 4]),
    )


def _level_view(frame: Pyramid) -> Floats:
    """The affine map to the frame from a view in which the finger lies left to right."""
    height, width = frame.shape
    scale = max(frame.shape) / 80
    small = frame.cut(np.eye(2, 3) * scale, (round(height / scale), round(width / scale)), 1)
    gradients = cv2.spatialGradient(small)
    x, y = (each.astype(np.float32).ravel() for each in gradients)
    angle = 0.5 * np.arctan2(2 * x @ y, x @ x - y @ y) - np.pi / 2
    along = np.array([np.cos(angle), np.sin(angle)])
    lying = abs(along[0]) >= abs(along[1])
    along *= np.sign(along[0 if lying else 1])
    length, breadth = (width, height) if lying else (height, width)
    axes = np.column_stack(
        [along * _LENGTH * length / (4 * STATIONS), along[::-1] * (-1, 1) * breadth / _ROWS]
    )
    middle = np.array([width - 1, height - 1]) / 2
    return np.column_stack([axes, middle - axes @ (4 * STATIONS - 1, _ROWS - 1) / 2])


def _steps(picture: Floats) -> Floats:
    """The rise in brightness down each column, whatever the exposure, levelling off towards 1."""
    rises = cv2.Sobel(cv2.sqrt(picture / (cv2.mean(picture)[0] + 2)), cv2.CV_32F, 0, 1)
    return np.asarray(rises / (np.abs(rises) + 0.6))


def _best_paths(merit: Floats) -> tuple[Floats, Floats]:
    """For each map of rows × stations, the smooth left-to-right path of most merit."""
    count, rows, _ = merit.shape
    sources = np.clip(np.arange(rows) + _MOVES[:, None], 0, rows - 1)
    costs = (_BEND_COST * np.abs(_MOVES)).astype(np.float32)[:, None]
    totals = [merit[..., 0]]
    for station in range(1, STATIONS):
        totals.append(merit[..., station] + (totals[-1].take(sources, 1) - costs).max(1))
    maps = np.arange(count)
    path = [totals[-1].argmax(1)]
    for total in totals[-2::-1]:
        options = sources[:, path[-1]]
        path.append(options[(total[maps, options] - costs).argmax(0), maps])
    return np.stack(path[::-1], 1), totals[-1].max(1)


_CURVES = np.vander(np.linspace(-1, 1, STATIONS), 6)
_SMOOTHER = _CURVES @ np.linalg.pinv(_CURVES)  # Fits a polynomial.
