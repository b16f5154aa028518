"""Why a message from the network was not acted on."""

from typing import Literal

Reason = Literal[
    "oversized",
    "malformed",
    "unauthenticated",
    "retained",
    "repeated",
    "late",
    "clock_untrusted",
    "remote_unlock_off",
    "door_stopped",
]


class Dropped(Exception):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason
