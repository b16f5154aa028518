"""The [door], [camera] and [wiring] tables of veingate.toml."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

LONGEST_UNLOCK_SECONDS = 60
LOOSEST_FALSE_ACCEPT = 1e-2
STRICTEST_FALSE_ACCEPT = 1e-9

Line = Annotated[int, Meta(ge=0, le=1023)]
OUTPUTS = ("relay", "led_850", "led_940", "light", "buzzer")
INPUTS = ("enroll_button", "exit_button", "door_contact", "fire", "tamper")


class DoorSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    false_accept: float = 1e-4
    entry: Literal["hand", "code_then_hand"] = "hand"
    unlock_seconds: Annotated[float, Meta(ge=1, le=LONGEST_UNLOCK_SECONDS)] = 5
    held_open_seconds: Annotated[float, Meta(ge=5, le=3600)] = 30
    fire_state: Literal["unlocked", "locked"] = "unlocked"
    remote_unlock: bool = False
    heartbeat_url: Annotated[str, Meta(pattern=r"^https?://\S+$")] | None = None

    def __post_init__(self) -> None:
        if not STRICTEST_FALSE_ACCEPT <= self.false_accept <= LOOSEST_FALSE_ACCEPT:
            raise ValueError(
                f"false_accept = {self.false_accept:g} is refused. It is the chance that a "
                f"stranger gets in, so smaller is stricter. Choose from {LOOSEST_FALSE_ACCEPT:g} "
                f"(1 in 100, the loosest) down to {STRICTEST_FALSE_ACCEPT:g}"
            )


class CameraSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    driver: Literal["picamera2", "uvc", "senxor", "lepton", "infiray"] | None = None
    device: str | None = None
    width: Annotated[int, Meta(ge=160, le=1920)] = 640
    height: Annotated[int, Meta(ge=120, le=1440)] = 480
    exposure_us: Annotated[int, Meta(ge=100, le=16_000)] = 4000
    tuning: str | None = None
    lens_position: Annotated[float, Meta(ge=0, le=32)] | None = None
    optics: str | None = None  # Doors share hands only if this is the same.

    def __post_init__(self) -> None:
        if self.driver not in (None, "picamera2") and self.device is None:
            raise ValueError(
                f'driver = "{self.driver}" needs `device`, a path under /dev/v4l/by-id '
                "or /dev/serial/by-id"
            )


class WiringSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    gpio: Literal["gpiod", "RPi.GPIO", "Jetson.GPIO"] = "gpiod"
    chip: str | None = None
    relay: Line | None = None
    relay_active: Literal["high", "low"] | None = None
    lock: Literal["fail_secure_strike", "fail_safe_strike", "magnetic"] | None = None
    independent_release: bool = False
    led_850: Line | None = None
    led_940: Line | None = None
    light: Line | None = None
    buzzer: Line | None = None
    enroll_button: Line | None = None
    exit_button: Line | None = None
    door_contact: Line | None = None
    exit_always_sensed: bool | None = None
    fire: Line | None = None
    tamper: Line | None = None
    keypad: str | None = None

    @property
    def lines(self) -> dict[str, int]:
        """The GPIO line of everything that is wired, by its key."""
        lines = {name: getattr(self, name) for name in OUTPUTS + INPUTS}
        return {name: line for name, line in lines.items() if line is not None}

    @property
    def filled_in(self) -> bool:
        return bool(self.lines)

    def __post_init__(self) -> None:
        users: dict[int, str] = {}
        for name, line in self.lines.items():
            if users.setdefault(line, name) != name:
                raise ValueError(f"`{users[line]}` and `{name}` share line {line}. Move one")
        if self.filled_in and self.gpio == "gpiod" and self.chip is None:
            raise ValueError("`chip` is missing. Give the label that `gpiodetect` shows")
        if self.relay is not None and self.relay_active is None:
            raise ValueError(
                '`relay_active` is missing. Say whether a "high" or a "low" line '
                "energises the relay; the wrong choice leaves the door open"
            )
        if self.relay is not None and self.lock is None:
            raise ValueError(
                '`lock` is missing. Choose "fail_secure_strike", "fail_safe_strike" or "magnetic"'
            )
        if self.lock == "magnetic" and not self.independent_release:
            raise ValueError(
                "a magnetic lock can trap people. Wire the exit devices and the fire panel to cut "
                "its power directly, test that, then set `independent_release = true`"
            )
        if self.door_contact is not None and self.exit_always_sensed is None:
            raise ValueError(
                "`door_contact` needs `exit_always_sensed`: true if every way out closes the "
                "exit input, false if people can leave by a plain handle"
            )


NEW_SITE_TOML = """\
[door]
# The chance that one presentation by a stranger opens the door. Smaller is stricter.
false_accept = 1e-4
# "hand" or "code_then_hand". A thermal door always takes the code first.
entry = "hand"
unlock_seconds = 5
held_open_seconds = 30
# What the relay does while the fire loop is open: "unlocked" or "locked" against entry.
fire_state = "unlocked"
# Whether the console and MQTT may open the door.
remote_unlock = false
# Fetched once a minute while the door is healthy, so that a monitor notices silence.
# heartbeat_url = "https://monitor.example/ping/front-door"

[camera]
# driver = "picamera2"           # or "uvc"; thermal: "senxor", "lepton", "infiray"
# device = "/dev/v4l/by-id/..."  # every driver but picamera2
# tuning = "imx708_noir.json"    # picamera2 only
# lens_position = 6.5            # picamera2 only; dioptres, so 6.5 is 15 cm

[wiring]
# Only `veingate run` needs this table. Numbers are GPIO lines, not header pins.
# chip = "pinctrl-rp1"           # Pi 5. Pi 4: "pinctrl-bcm2711". Orin: "tegra234-gpio"
# relay = 17
# relay_active = "high"          # the level that energises the relay: "high" or "low"
# lock = "fail_secure_strike"    # or "fail_safe_strike", "magnetic"
# led_850 = 22
# led_940 = 23
# light = 24
# buzzer = 25
# enroll_button = 5              # buttons close to ground
# exit_button = 6
# door_contact = 16              # contacts are closed to ground when all is well
# exit_always_sensed = false     # true turns the forced-open alarm on
# fire = 26
# tamper = 27
# keypad = "/dev/input/by-id/...-event-kbd"
"""
