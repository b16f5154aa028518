"""Watches the scene for a hand, doing as little as it can while nothing moves."""

from collections.abc import Callable
from typing import NamedTuple

import cv2

from veingate.hardware.camera import Camera
from veingate.recognition.flat_field import FlatField
from veingate.recognition.recognizer import Recognizer
from veingate.recognition.sighting import Sighting
from veingate.service.seeing import exposure
from veingate.service.seeing.feed import Feed
from veingate.service.seeing.strobe import Shot, Strobe, Thumbnail

IDLE_GAP_SECONDS = 0.12
STILL_LEVEL = 5  # A thumbnail cell that changes by fewer grey levels has not changed.
MOST_STRAY_LIGHT = 0.8


class Glance(NamedTuple):
    shot: Shot
    sighting: Sighting
    reason: str | None  # Why the hand cannot be searched for, if it cannot.
    stray_light: float


class Eye:
    def __init__(
        self,
        open_camera: Callable[[], Camera],
        set_leds: Callable[[bool], None],
        exposure_us: int,
        monotonic: Callable[[], float],
        recognizer: Recognizer,
        flat_field: FlatField,
    ) -> None:
        self.recognizer = recognizer
        self._flat_field = flat_field
        self.feed = Feed(open_camera)
        self.next_at = float("-inf")
        lit = recognizer.bundle.modality != "thermal"
        self._strobe = Strobe(self.feed, set_leds if lit else None, monotonic)
        self._usual_us = exposure_us
        self._lighting = exposure.LightingWatch()
        self._looked: tuple[Thumbnail, Sighting] | None = None

    @property
    def troubles(self) -> dict[str, str]:
        return self.feed.troubles or ({self._lighting.fault: ""} if self._lighting.fault else {})

    def step(self, now: float, *, attentive: bool) -> Glance | None:
        """Unless `attentive`, shots are few and a hand that stays still is not located again."""
        shot = self._strobe.step(now) if now >= self.next_at else None
        if self.feed.troubles:
            self._lighting.note(None, now)
        if shot is None:
            return None
        sighting = self._sight(shot, attentive)
        if not (attentive or sighting.present):
            self.next_at = now + IDLE_GAP_SECONDS
        if not shot.exposure_us:
            return Glance(shot, sighting, sighting.reason, 0)
        self._lighting.note(exposure.lighting_problem(shot, self._usual_us), now)
        if not sighting.present:
            if not attentive:
                self.feed.set_exposure(exposure.for_empty_scene(shot, self._usual_us))
            stray_light = shot.ambient.sum() / max(shot.ambient.sum() + shot.answer.sum(), 1)
            return Glance(shot, sighting, sighting.reason, float(stray_light))
        peak, stray_light = exposure.light_on_hand(shot, sighting.box)
        self.feed.set_exposure(exposure.for_hand(shot.exposure_us, sighting.level, peak))
        # Subtraction hides clipping from the recognizer's own gate.
        swamped = stray_light > MOST_STRAY_LIGHT or (
            stray_light > 0.05 and peak >= exposure.CLIPPED_LEVEL
        )
        return Glance(shot, sighting, "too_bright" if swamped else sighting.reason, stray_light)

    def _sight(self, shot: Shot, attentive: bool) -> Sighting:
        last = None
        if self._looked is not None:
            before, last = self._looked
            still = cv2.norm(before, shot.answer, cv2.NORM_INF) < STILL_LEVEL
            if still and not (attentive and last.present):
                return last
        sighting = self.recognizer.look(self._flat_field.correct(shot.pixels), last)
        self._looked = shot.answer, sighting
        return sighting
