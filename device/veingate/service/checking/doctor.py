"""The self-check. Every failure names its remedy."""

import signal
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from veingate.errors import VeingateError
from veingate.hardware.keypad import UsbKeypad
from veingate.service.checking.bench import Bench
from veingate.service.client import DoorClient, DoorUnavailable
from veingate.service.launch import THERMAL_DRIVERS, check_complete, only_door
from veingate.service.pins import OUTPUTS_OF, Pins
from veingate.service.reasons import explain
from veingate.service.seeing import exposure
from veingate.service.seeing.feed import Feed
from veingate.service.seeing.strobe import Shot, Strobe
from veingate.site import status
from veingate.site.door_settings import INPUTS, OUTPUTS
from veingate.site.members import Members
from veingate.site.settings import Settings
from veingate.site.site import Site
from veingate.store.files import StoreError

CAMERA_SECONDS = 6
PULSE_SECONDS = 2
LEAST_THERMAL_PIXELS = 160 * 120  # About ten pixels across a finger.
_SUBJECTS = {"clock": ("clock",), "disk": ("disk",), "backup": ("backup", "ledger")}


class Check(NamedTuple):
    check: str
    problem: str | None = None
    note: str = ""


def examine(
    folder: Path, settings: Settings, bench: Bench, system: Path = Path("/")
) -> Iterator[Check]:
    yield from _site(folder)
    yield from _board(system)
    try:
        check_complete(settings, folder)
    except VeingateError as error:
        yield Check("settings", str(error))
        return
    yield Check("settings")
    try:
        state = DoorClient(folder).state()
    except DoorUnavailable:
        yield from _devices(settings, bench)
        return
    # The running door holds the devices, and watches them all the time.
    troubles = [trouble for trouble in state.troubles if trouble.kind != "warning"]
    yield from (Check(trouble.reason, trouble.remedy) for trouble in troubles)
    if not troubles:
        yield Check("devices", note="as the running door reports them")


def _site(folder: Path) -> Iterator[Check]:
    try:
        with closing(Site.open(folder)) as site:
            site.store.db.check()
            site.remember_time()
            hands = len(Members(site))
            concerns, modality = status.concerns(site), site.modality
    except VeingateError as error:
        unusable = isinstance(error, StoreError) and error.reason == "model_unusable"
        yield Check("model" if unusable else "store", str(error))
        return
    yield Check("store", note=f"{hands} hands")
    yield Check("model", note=f"on {site.settings.recognition.runtime}")
    for subject, words in _SUBJECTS.items():
        found = [each for each in concerns if any(word in each.reason for word in words)]
        concerns = [each for each in concerns if each not in found]
        yield Check(subject, " ".join(each.message for each in found) or None)
    yield from (Check(*concern) for concern in concerns)
    driver = site.settings.camera.driver
    if driver and (driver in THERMAL_DRIVERS) != (modality == "thermal"):
        yield Check("modality", f'A {modality} site cannot use driver = "{driver}". Change it.')


def _board(system: Path) -> Iterator[Check]:
    alarms = [
        (name.parent / "in0_lcrit_alarm").read_text().strip()
        for name in system.glob("sys/class/hwmon/*/name")
        if name.read_text().strip() == "rpi_volt"
    ]
    if "1" in alarms:
        yield Check("supply", "The voltage is too low. Use a stronger supply, with the LEDs apart.")
    else:
        yield Check("supply", note="" if alarms else "this computer does not measure it")
    persistence = system.glob("sys/module/pinctrl_*/parameters/persist_gpio_outputs")
    if any(path.read_text().strip() == "Y" for path in persistence):
        yield Check(
            "boot_settings",
            "Lines keep their level after a crash. Add dtparam=strict_gpiod to "
            "/boot/firmware/config.txt and reboot.",
        )


def _devices(settings: Settings, bench: Bench) -> Iterator[Check]:
    wiring = settings.wiring
    if wiring.keypad:
        try:
            with closing(UsbKeypad(wiring.keypad)) as keypad:
                keypad.read()
            yield Check("keypad")
        except VeingateError as error:
            yield Check("keypad", str(error))
    try:
        pins = Pins(bench.open_gpio(), wiring, OUTPUTS, INPUTS)
    except VeingateError as error:
        yield Check("pins", str(error))
        return
    with closing(pins), closing(Feed(bench.open_camera)) as feed:
        bench.sleep(0.05)  # Pull-ups need a moment.
        active = ", ".join(name for name in INPUTS if pins.read(name))
        remedy = "At rest, buttons are open and contacts closed. Check the wire, or unset the line."
        yield Check("pins", f"Active now: {active}. {remedy}" if active else None)
        yield from _camera(settings, bench, pins, feed)


def _camera(settings: Settings, bench: Bench, pins: Pins, feed: Feed) -> Iterator[Check]:
    thermal = settings.camera.driver in THERMAL_DRIVERS
    leds = [name for name in OUTPUTS_OF["capture"] if name in settings.wiring.lines]
    shots = {led: _shoot(feed, pins, led, bench) for led in ([None] if thermal else leds)}
    for led, shot in shots.items():
        if shot is None:
            reason, detail = next(iter(feed.troubles.items()), ("camera_stalled", ""))
            yield Check("camera", detail or explain(reason))
            return
        height, width = shot.pixels.shape
        if led is not None:
            problem = exposure.lighting_problem(shot, settings.camera.exposure_us)
            yield Check(led, problem and explain(problem))
    if thermal and width * height < LEAST_THERMAL_PIXELS:
        yield Check(
            "camera", f"{width}×{height} is too coarse for hand geometry. Use 160×120 or more."
        )
    else:
        yield Check("camera", note=f"{width}×{height}")


def _shoot(feed: Feed, pins: Pins, led: str | None, bench: Bench) -> Shot | None:
    strobe = Strobe(feed, None if led is None else lambda on: pins.set(led, on), bench.monotonic)
    ends_at = bench.monotonic() + CAMERA_SECONDS
    while not feed.troubles and (now := bench.monotonic()) < ends_at:
        if (shot := strobe.step(now)) and feed.live:
            return shot
        bench.sleep(0.01)
    return None


def pulse(folder: Path, settings: Settings, bench: Bench, by: str) -> None:
    """Release the lock for a moment, with an installer watching it."""
    check_complete(settings, folder)
    with only_door(folder), closing(Pins(bench.open_gpio(), settings.wiring, ("relay",))) as pins:
        with closing(Site.open(folder)) as site:
            site.record("relay_tested", by=by)
        # Neither Ctrl-Z nor a dropped SSH session may leave the relay on.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            pins.set("relay", True)
            bench.sleep(PULSE_SECONDS)
        finally:
            pins.set("relay", False)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
