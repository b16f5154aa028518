"""Finds a palm with the locator's network, and tells what is wrong with how it is held."""

import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition import quality
from veingate.recognition.bundle import Bundle, shipped_path
from veingate.recognition.images import eight_bit
from veingate.recognition.palm.heatmaps import BACK, CENTRE, CLOSED, FIST, LEFT, THUMB_ON_RIGHT
from veingate.recognition.palm.judging import judge
from veingate.recognition.palm.locator import Look, locate, look_closer
from veingate.recognition.palm.placing import Placing
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import NO_HAND, Sighting
from veingate.recognition.warping import Pyramid

NETWORK = "hrnet"
_DOUBTFUL_TILT, _MOST_TILT = 22, 58  # Degrees.
_DOUBTFUL_BACK = 2.0  # A logit that one real palm in twenty reaches.
_LEAST_GLIMPSE = 0.35
_NEAR_THE_EDGE = 0.55  # See `Sighting.offset`.


class PalmFinder:
    def __init__(self, bundle: Bundle, runtime: Runtime) -> None:
        own = f"{NETWORK}.float32.onnx" in bundle.manifest.sha256
        source = bundle if own else Bundle.open(shipped_path("palm"))
        self._network = runtime.load(source, NETWORK, "float32")  # Too small to gain from int8.
        self._crop = bundle.manifest.crop

    def look(self, frame: Image) -> Sighting:
        return self._search(Pyramid(eight_bit(frame)))

    def follow(self, frame: Image, last: Sighting) -> Sighting:
        """One look instead of two, and clutter elsewhere in the frame cannot distract it."""
        pyramid = Pyramid(eight_bit(frame))
        valleys = [complex(*point) for point in _reordered(last.landmarks, last.side)[LEFT:]]
        down = complex(*(last.box[3] - last.box[0])) / self._crop.spans
        guess = Placing.rough([*valleys, (valleys[0] + valleys[-1]) / 2 + down], [1] * 4)
        close = look_closer(self._network, pyramid, guess)
        return self._judge(pyramid, close) if close.is_sure else self._search(pyramid)

    def _search(self, frame: Pyramid) -> Sighting:
        wide, close = locate(self._network, frame)
        return self._judge(frame, close) if close else _glimpse(frame, wide)

    def _judge(self, frame: Pyramid, close: Look) -> Sighting:
        placing, shape, traits, tilt = close.exact(), self._crop.shape, close.traits, close.tilt
        side = "right" if traits[THUMB_ON_RIGHT] > 0 else "left"
        valleys = np.array(close.points[:CENTRE], np.complex64)[:, None].view(np.float32)
        doubts = {
            "tilted": tilt > _DOUBTFUL_TILT,
            "back_of_hand": traits[BACK] > _DOUBTFUL_BACK,
            "fingers_closed": traits[CLOSED] > 0,
        }
        return judge(
            frame,
            placing.view(self._crop.spans, self._crop.drop, shape[0]),
            shape,
            span=placing.span,
            side=side,
            landmarks=_reordered(valleys, side),
            close_view=close.picture,
            tilt=tilt,
            fault="tilted" if tilt > _MOST_TILT else None,
            doubt=next((reason for reason, holds in doubts.items() if holds), None),
        )


def _reordered(valleys: Floats, side: str | None) -> Floats:
    """Between the order in which they lie and that from the thumb on."""
    return valleys[[0, 3, 2, 1]] if side == "right" else valleys


def _glimpse(frame: Pyramid, wide: Look) -> Sighting:
    """What to say when no open hand could be measured."""
    if wide.is_fist:
        return Sighting("fingers_closed", glimpsed=True)
    surest = int(np.argmax(wide.confidences))
    point = wide.points[surest]
    offset = quality.offset_of((point.real, point.imag), frame.shape)
    if wide.confidences[surest] < _LEAST_GLIMPSE:
        return NO_HAND
    if max(map(abs, offset)) > _NEAR_THE_EDGE:
        return Sighting("off_centre", offset=offset, glimpsed=True)
    whole = min(wide.confidences[LEFT:FIST]) >= _LEAST_GLIMPSE
    return Sighting("tilted", offset=offset, glimpsed=True) if whole else NO_HAND
