"""The errors that callers of veingate handle."""


class VeingateError(Exception):
    """A fault an operator can act on. The command line prints it without a traceback."""


class Rejected(VeingateError):
    """The picture yields no template. `reason` is a stable code, and the message is the remedy."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.reason}: {ADVICE[self.reason]}"


ADVICE = {
    "no_hand": "Show one open hand to the camera.",
    "too_near": "Move your hand further away.",
    "too_far": "Move your hand closer.",
    "off_centre": "Move your hand to the middle.",
    "tilted": "Hold your hand flat, facing the camera.",
    "fingers_closed": "Spread your fingers.",
    "back_of_hand": "Turn your palm to the camera.",
    "two_hands": "Show one hand only.",
    "sensor_too_coarse": "This sensor has too few pixels to measure a hand. Use 160×120 or more.",
    "blurred": "Hold still.",
    "too_bright": "The picture is too bright. Move your hand back, or shade the reader.",
    "too_dark": "The picture is too dark. Move your hand closer.",
}
