"""Locates a palm by its outline, with no network."""

from veingate.arrays import Image
from veingate.recognition.bundle import Bundle
from veingate.recognition.images import eight_bit
from veingate.recognition.palm.contour import trace_hand
from veingate.recognition.palm.judging import judge
from veingate.recognition.palm.locator import SIDE
from veingate.recognition.palm.placing import CLOSE_VIEW_DROP, CLOSE_VIEW_SPANS
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import NO_HAND, Sighting
from veingate.recognition.warping import Pyramid


class ContourFinder:
    def __init__(self, bundle: Bundle, runtime: Runtime) -> None:
        self._crop = bundle.manifest.crop
        self._between_edges = bundle.manifest.method == "unet-eca"

    def look(self, frame: Image) -> Sighting:
        frame = eight_bit(frame)
        hand = trace_hand(frame)
        if hand is None:
            return NO_HAND
        pyramid, shape = Pyramid(frame), self._crop.shape
        if self._between_edges:
            view = hand.view_between_edges(shape[0])
        else:
            view = hand.view(self._crop.spans, self._crop.drop, shape[0])
        close_view = pyramid.cut(hand.view(CLOSE_VIEW_SPANS, CLOSE_VIEW_DROP, SIDE), (SIDE, SIDE))
        return judge(
            pyramid,
            view,
            shape,
            span=hand.span,
            side=hand.side,
            landmarks=hand.valleys,
            close_view=close_view,
        )
