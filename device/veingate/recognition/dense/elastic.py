"""Elastic matching: one shift common to the whole map, from which each block may slip."""

from collections.abc import Sequence

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.dense.blocks import ZERO, Blocks
from veingate.recognition.dense.describer import UNIT
from veingate.recognition.network import Network

BLOCKS = Blocks(side=8, reach=9)
_SLIP = 2  # Cells.
_AT_ONCE = 64  # Candidates. More would outgrow the cache, and OpenCV's limit on channels.
_SLIP_WINDOW = np.ones((2 * _SLIP + 1,) * 2, np.uint8)


def elastic_match(product: Network, probe: Image, candidates: Sequence[Image]) -> Floats:
    """The probe's likeness to each candidate's fine map."""
    windows = BLOCKS.windows(probe).view(np.uint8)
    windows += ZERO
    count, shifts, _, length = windows.shape
    likeness = []
    for start in range(0, len(candidates), _AT_ONCE):
        blocks = BLOCKS.cut(np.stack(candidates[start : start + _AT_ONCE]))
        sums = product(windows.reshape(count, -1, length), blocks.transpose(1, 2, 0).copy())
        volume = sums.astype(np.float32).reshape(count * shifts, shifts, -1)
        slipped = cv2.dilate(volume, _SLIP_WINDOW).reshape(count, shifts, shifts, -1)
        common = slipped[:, _SLIP:-_SLIP, _SLIP:-_SLIP].sum(0)
        likeness.append(common.max((0, 1)) / (count * BLOCKS.side**2 * UNIT**2))
    return np.concatenate(likeness)
