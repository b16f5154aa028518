"""Turns files and camera arrays into grey pictures."""

import os
import warnings

import cv2
import numpy as np

from veingate.arrays import Image
from veingate.errors import VeingateError

Picture = Image | str | os.PathLike[str]

MOST_PIXELS = 50_000_000
_SENSOR_DEPTHS = (8, 10, 12, 16)


def read_image(path: str | os.PathLike[str]) -> Image:
    """Grey, upright, and 8 or 16 bits as stored."""
    # Unlike OpenCV, Pillow refuses a truncated file and tells the size before decoding.
    from PIL import Image as Pillow
    from PIL import ImageOps, UnidentifiedImageError

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow's size limit is looser than ours.
            with Pillow.open(path) as opened:
                _check_size(opened.width, opened.height)
                ImageOps.exif_transpose(opened, in_place=True)
                if opened.mode.startswith("I"):
                    return np.asarray(opened).astype(np.uint16)
                return np.asarray(opened if opened.mode in ("L", "F") else opened.convert("L"))
    except UnidentifiedImageError:
        cause = "it is not an image. Use PNG, JPEG, BMP or TIFF"
    except Pillow.DecompressionBombError:
        cause = f"it has more than {MOST_PIXELS:,} pixels. Use a smaller picture"
    except (OSError, ValueError, SyntaxError, VeingateError) as error:
        cause = getattr(error, "strerror", None) or str(error)
    raise VeingateError(f"Cannot read {os.fspath(path)}: {cause.rstrip('.')}.")


def grey(picture: Picture) -> Image:
    """A path, or an array in OpenCV's layout, as one channel of 8 or 16 bits."""
    name = "The image"
    if isinstance(picture, str | os.PathLike):
        name, picture = os.fspath(picture), read_image(picture)
    if not isinstance(picture, np.ndarray):
        raise VeingateError(f"An image is a NumPy array or a path, not {type(picture).__name__}.")
    if picture.dtype not in (np.uint8, np.uint16):
        raise VeingateError(f"{name} has {picture.dtype} pixels. Use uint8 or uint16.")
    if picture.ndim == 3 and picture.shape[2] == 1:
        picture = picture[..., 0]
    if not picture.size or not (picture.ndim == 2 or picture.shape[2:] in ((3,), (4,))):
        raise VeingateError(
            f"{name} has shape {picture.shape}. Use rows × columns, with 1, 3 or 4 channels."
        )
    _check_size(picture.shape[1], picture.shape[0])
    picture = np.ascontiguousarray(picture)
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def eight_bit(frame: Image) -> Image:
    """Sensors put 10 or 12 bits in a 16-bit word, so the brightest pixel tells the depth."""
    if frame.dtype == np.uint8:
        return frame
    used = int(frame.max()).bit_length()
    depth = next(depth for depth in _SENSOR_DEPTHS if depth >= used)
    return (frame >> (depth - 8)).astype(np.uint8)


def _check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise VeingateError(
            f"{width}×{height} is more than {MOST_PIXELS:,} pixels. Use a smaller picture."
        )
