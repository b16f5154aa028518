"""From a crop to two maps of short vectors: a fine one to match, and a coarse one to search."""

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.network import Network

CELL_PX = 4
CHANNELS = 8
COARSE_CHANNELS = 16  # Of a map with cells twice as wide, which serves the shortlist.
UNIT = 56  # A typical vector's length. Values keep to seven bits, which no int8 product overflows.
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
    return _whitened(raw[:CHANNELS], 5), _whitened(coarse, 7)


def half_turn_signs(channels: int) -> Image:
    """Half of the channels describe lines, which a half turn keeps, and half edges, which flip."""
    return np.repeat(np.array([1, -1], np.int8), channels // 2)


def _whitened(raw: Floats, local_cells: int) -> Image:
    """Damp what is broad or repeats: swellings, parallel folds and scratches are not personal."""
    vectors = np.ascontiguousarray((raw / np.sqrt(1 + np.square(raw).sum(0))).transpose(1, 2, 0))
    vectors -= cv2.blur(vectors, (local_cells, local_cells))
    spectrum = np.fft.rfft2(vectors, axes=(0, 1))
    power = np.square(np.abs(spectrum)).sum(2, keepdims=True)
    spectrum *= np.maximum(power / (power.mean() + 1e-9), 1) ** -0.6
    return quantized(np.fft.irfft2(spectrum, axes=(0, 1)))


def quantized(vectors: Floats) -> Image:
    """As int8, with the cells' vectors at one typical length."""
    length = np.sqrt(np.vdot(vectors, vectors) * vectors.shape[2] / vectors.size)
    return np.asarray(np.clip(np.rint(vectors * (UNIT / (length + 1e-6))), -63, 63), np.int8)
