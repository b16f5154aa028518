"""Six views of one finger: its pixels and its veins, and the LBP and Gabor maps of each."""

from collections.abc import Callable

import cv2
import numpy as np

from veingate.arrays import Floats, Image

NAMES = ("grey", "veins", "LBP of grey", "Gabor of grey", "LBP of veins", "Gabor of veins")
SHAPE = (96, 32)
_NEIGHBOURS = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
_WAVELENGTH_PX = 8  # Twice a vein's width. At the paper's π/2, the filters find only noise.
_GABOR_KERNELS = [
    (kernel.mean() - kernel).astype(np.float32)  # Positive on a dark line.
    for size in range(7, 18, 2)
    for angle in np.arange(4) * np.pi / 4
    for kernel in [cv2.getGaborKernel((size, size), size / 5, angle, _WAVELENGTH_PX, 0.5, 0)]
]


def feature_maps(crop: Image, find_veins: Callable[[Floats], Floats]) -> Floats:
    """`find_veins` takes a batch of one standardised picture, and gives each pixel's chance."""
    grey = shrunk(crop)
    chances = find_veins(standardised(grey)[None, None])[0, 0]
    veins = cv2.convertScaleAbs(1 - chances, alpha=255)  # Dark, as in the picture.
    maps = grey, veins, binary_patterns(grey), gabor(grey), binary_patterns(veins), gabor(veins)
    return np.stack([standardised(each) for each in maps])


def shrunk(crop: Image) -> Image:
    return cv2.resize(crop, SHAPE[::-1], interpolation=cv2.INTER_AREA)


def standardised(picture: Image) -> Floats:
    mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(picture))
    return np.asarray((picture.astype(np.float32) - mean) / (deviation + 1e-3))


def binary_patterns(picture: Image) -> Image:
    """For each pixel, a bit for each of its eight neighbours that is no darker."""
    padded, (rows, columns) = (
        cv2.copyMakeBorder(picture, 1, 1, 1, 1, cv2.BORDER_REFLECT),
        picture.shape,
    )
    codes = np.zeros_like(picture)
    for bit, (y, x) in enumerate(_NEIGHBOURS):
        codes |= (padded[y : y + rows, x : x + columns] >= picture).view(np.uint8) << bit
    return codes


def gabor(picture: Image) -> Floats:
    """The strongest response among six sizes and four directions."""
    levels = picture.astype(np.float32)
    return np.asarray(np.max([cv2.filter2D(levels, -1, each) for each in _GABOR_KERNELS], 0))
