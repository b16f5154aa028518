"""From a crop to two maps of short vectors: a fine one to match, and a coarse one to search."""

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.dense.whitening import quantized, whitened
from veingate.recognition.network import Network

CELL_PX = 4
CHANNELS = 8
COARSE_CHANNELS = 16  # Of a map with cells twice as wide, which serves the shortlist.
LOCAL_CELLS, COARSE_LOCAL_CELLS = 5, 7  # Each map loses its mean over a square this wide.
_SHADING_SIGMA_PX = 6  # Anything broader than this is lighting.
_BLACK_LEVEL = 8  # Keeps noise in the dark from passing for contrast.
_LEAST_CONTRAST = 0.002


def network_input(crop: Image) -> Floats:
    """Local contrast, at one scale whatever the exposure, with the hand's edges compressed."""
    levels = cv2.log(crop.astype(np.float32) + _BLACK_LEVEL)
    detail = levels - cv2.GaussianBlur(levels, (25, 25), _SHADING_SIGMA_PX)
    sample = np.abs(detail[::3, ::3]).ravel()
    typical = np.partition(sample, len(sample) // 2)[len(sample) // 2] + np.float32(_LEAST_CONTRAST)
    return np.asarray(3 * detail / (np.abs(detail) + 4 * typical), np.float32)


def describe(network: Network, crop: Image) -> tuple[Image, Image]:
    """Each map is rows × columns × channels, int8."""
    raw = network(network_input(crop)[None, None])[0]
    _, rows, columns = raw.shape
    folded = raw[CHANNELS:].reshape(-1, rows // 2, 2, columns // 2, 2)
    coarse = folded.transpose(0, 2, 4, 1, 3).reshape(COARSE_CHANNELS, rows // 2, columns // 2)
    return _stored(raw[:CHANNELS], LOCAL_CELLS), _stored(coarse, COARSE_LOCAL_CELLS)


def half_turn_signs(channels: int) -> Image:
    """Half of the channels describe lines, which a half turn keeps, and half edges, which flip."""
    return np.repeat(np.array([1, -1], np.int8), channels // 2)


def _stored(raw: Floats, local_cells: int) -> Image:
    bounded = raw / np.sqrt(1 + np.einsum("cyx,cyx->yx", raw, raw))
    return quantized(whitened(bounded, local_cells), len(raw)).transpose(1, 2, 0)
