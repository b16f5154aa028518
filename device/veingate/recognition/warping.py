"""Cuts rotated and scaled views out of a frame."""

import cv2
import numpy as np

from veingate.arrays import Floats, Image


def square(centre: Floats, down: Floats, side_px: int) -> Floats:
    """The affine map to the frame from a square whose top-to-bottom edge is the vector `down`."""
    axes = np.array([[down[1], down[0]], [-down[0], down[1]]]) / side_px
    return np.column_stack([axes, centre - axes.sum(1) * (side_px - 1) / 2])


def corners(view: Floats, shape: tuple[int, int]) -> Floats:
    """Where a view's corners lie in the frame, clockwise from its top left."""
    bottom, right = shape[0] - 1, shape[1] - 1
    return np.asarray(
        np.array([[0, 0, 1], [right, 0, 1], [right, bottom, 1], [0, bottom, 1]]) @ view.T
    )


def cut(frame: Image, view: Floats, shape: tuple[int, int], border: int = 0) -> Image:
    """Sample a view without aliasing. `border` is OpenCV's rule for what lies outside the frame."""
    step = float(np.hypot(view[0, :2], view[1, :2]).min())
    if step > 1.9:
        box = corners(view, shape)
        limit = np.array(frame.shape[::-1])
        left, top = np.clip(box.min(0) - 2 * step, 0, limit - 1).astype(int)
        right, bottom = np.clip(box.max(0) + 2 * step, (left + 1, top + 1), limit).astype(int)
        frame, view = frame[top:bottom, left:right], view - [[0, 0, left], [0, 0, top]]
    while step > 1.9 and min(frame.shape) > 1:
        # Halving has a fast path that no other ratio has.
        even = frame[: frame.shape[0] & ~1, : frame.shape[1] & ~1]
        frame = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        view, step = (view - [0, 0, 0.5]) / 2, step / 2
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame, view, shape[::-1], flags=flags, borderMode=border)
