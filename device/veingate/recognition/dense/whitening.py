"""Damps what is broad or repeats in a map: swellings, folds and scratches are not personal."""

from functools import cache

import cv2
import numpy as np

from veingate.arrays import Floats, Image

UNIT = 56  # A typical vector's length. Values keep to seven bits, which no int8 product overflows.
_STRENGTH = 0.6  # 0.5 would level every strong frequency, and more pushes it below the rest.


def whitened(vectors: Floats, local_cells: int) -> Floats:
    """Takes and gives rows × columns × channels, in float32."""
    rows, columns, _ = vectors.shape
    down, across = _fourier(rows), _fourier(columns)
    # Two channels travel as one complex number, and at this size products beat an FFT.
    pairs = (vectors - cv2.blur(vectors, (local_cells, local_cells))).view(np.complex64)
    spectrum = _transformed(pairs, down, across)
    parts = spectrum.view(np.float32)
    power = np.einsum("yxc,yxc->yx", parts, parts)
    power += power[-np.arange(rows)][:, -np.arange(columns)]  # Undoes the pairing.
    parts *= (np.maximum(power / (power.mean() + 1e-9), 1) ** -_STRENGTH)[..., None]
    return _transformed(spectrum, down.conj(), across.conj()).view(np.float32)


def quantized(vectors: Floats) -> Image:
    """As int8, with the cells' vectors at one typical length."""
    length = float(np.vdot(vectors, vectors) * vectors.shape[2] / vectors.size) ** 0.5
    scaled = np.rint(vectors * (UNIT / (length + 1e-6)))
    return np.asarray(np.minimum(np.maximum(scaled, -63), 63), np.int8)


def _transformed(cells: Floats, down: Floats, across: Floats) -> Floats:
    return np.asarray(across @ (down @ cells.reshape(len(cells), -1)).reshape(cells.shape))


@cache
def _fourier(size: int) -> Floats:
    return np.fft.fft(np.eye(size), norm="ortho").astype(np.complex64)
