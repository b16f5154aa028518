"""Damps what is broad or repeats in a map: swellings, folds and scratches are not personal."""

from functools import cache

import cv2
import numpy as np

from veingate.arrays import Floats, Image

UNIT = 56  # A typical vector's length. Values keep to seven bits, which no int8 product overflows.
_STRENGTH = 0.6  # 0.5 would level every strong frequency, and more pushes it below the rest.


def whitened(vectors: Floats, local_cells: int) -> Floats:
    """Takes and gives channels × rows × columns.

    At this size matrix products beat an FFT, and one channel's are too small to wake BLAS threads.
    """
    _, rows, columns = vectors.shape
    detail = vectors - _mean(rows, local_cells) @ vectors @ _mean(columns, local_cells).T
    (down, up), (across, back, shares) = _fourier(rows), _real_fourier(columns)
    spectrum = down @ (detail @ across).view(np.complex64)
    parts = spectrum.view(np.float32)
    power = np.einsum("cyx,cyx->yx", parts, parts)
    power = power[:, ::2] + power[:, 1::2]
    gain = np.maximum(power * (rows / ((power @ shares).sum() + 1e-9)), 1) ** -_STRENGTH
    parts *= gain.repeat(2, 1)
    return np.asarray((up @ spectrum).view(np.float32) @ back)


def quantized(vectors: Floats, channels: int) -> Image:
    """As int8, with the cells' vectors at one typical length."""
    length = (float(np.vdot(vectors, vectors)) * channels / vectors.size) ** 0.5
    return np.asarray(np.rint(vectors * (UNIT / (length + 1e-6))).clip(-63, 63), np.int8)


@cache
def _mean(size: int, width: int) -> Floats:
    return cv2.blur(np.eye(size, dtype=np.float32), (1, width))


@cache
def _fourier(size: int) -> tuple[Floats, Floats]:
    forward = np.fft.fft(np.eye(size), norm="ortho").astype(np.complex64)
    return forward, forward.conj()


@cache
def _real_fourier(size: int) -> tuple[Floats, Floats, Floats]:
    """To half a spectrum, with its parts side by side; back; and each frequency's share."""
    forward = np.fft.rfft(np.eye(size), norm="ortho").astype(np.complex64, order="C").view("f4")
    copies = np.array([1, *[2] * (size // 2 - 1), 1], np.float32)
    return forward, (forward * copies.repeat(2)).T.copy(), copies / size
