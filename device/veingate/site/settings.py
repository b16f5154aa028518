"""veingate.toml. Light to import, because the lock process reads it too."""

import json
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta, Struct, field

from veingate.errors import VeingateError
from veingate.site.console_settings import ConsoleSettings
from veingate.site.door_settings import NEW_SITE_TOML, CameraSettings, DoorSettings, WiringSettings
from veingate.site.mqtt_settings import MqttSettings

SETTINGS_FILE = "veingate.toml"
_LARGEST_FILE = 100_000

Days = Annotated[int, Meta(ge=1, le=3650)]


class RecognitionSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    runtime: Literal["onnxruntime", "litert"] = "onnxruntime"
    precision: Literal["int8", "float32"] | None = None
    locator: Literal["hrnet", "contour"] | None = None


class RetentionSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    hands_after_membership_days: Annotated[int, Meta(ge=0, le=365)] = 30
    unused_hands_days: Annotated[int, Meta(ge=1, le=1095)] = 1095
    log_days: Days = 365
    log_entries: Annotated[int, Meta(ge=1000, le=10_000_000)] = 1_000_000
    backup_days: Days = 35


class BackupSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    folder: str = "backups"
    every_days: Days = 7
    ledger_mirror: str | None = None


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str = "door"
    timezone: str = "UTC"
    trust_clock: bool = False
    consent_notice: str = "1"
    door: DoorSettings = field(default_factory=DoorSettings)
    camera: CameraSettings = field(default_factory=CameraSettings)
    wiring: WiringSettings = field(default_factory=WiringSettings)
    recognition: RecognitionSettings = field(default_factory=RecognitionSettings)
    retention: RetentionSettings = field(default_factory=RetentionSettings)
    backup: BackupSettings = field(default_factory=BackupSettings)
    console: ConsoleSettings = field(default_factory=ConsoleSettings)
    mqtt: MqttSettings | None = None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def optics(self) -> str | None:
        """Names the camera and its light, or is None for a site that has no camera."""
        camera, leds = self.camera, [name for name in self.wiring.lines if name.startswith("led_")]
        seen = camera.driver and " ".join(filter(None, [camera.driver, camera.tuning, *leds]))
        return camera.optics or seen

    def __post_init__(self) -> None:
        if not is_time_zone(self.timezone):
            raise ValueError(
                f'`timezone` = {self.timezone!r} is unknown. Use a name such as "Europe/Berlin"'
            )


def load_settings(folder: Path) -> Settings:
    path = folder / SETTINGS_FILE
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise VeingateError(
            f"There is no site in {folder}: {SETTINGS_FILE} is missing. "
            "Check --site, or make one with `veingate init`."
        ) from error
    except OSError as error:
        raise VeingateError(
            f"Cannot read {path}: {error.strerror}. Run this as the account that owns the site."
        ) from error
    return parse_settings(content, path)


def parse_settings(content: bytes, origin: Path) -> Settings:
    if len(content) > _LARGEST_FILE:
        raise VeingateError(f"{origin} is over {_LARGEST_FILE:,} bytes, so it is not a site's.")
    try:
        return msgspec.toml.decode(content.decode(json.detect_encoding(content)), type=Settings)
    except UnicodeError as error:
        raise VeingateError(f"{origin} is not UTF-8 text. Save it again as UTF-8.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise VeingateError(f"{origin}: {error}. Correct the file and try again.") from error


def is_time_zone(name: str) -> bool:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return False
    return True


def host_time_zone() -> str:
    name = str(Path("/etc/localtime").resolve()).partition("/zoneinfo/")[2]
    return name if is_time_zone(name) else "UTC"


def new_settings_text(timezone: str) -> str:
    return f"""\
# This door's name, for people and groups that may use only some doors.
name = "door"
# Hours, holidays and end dates are in this zone.
timezone = {json.dumps(timezone)}
# true if the clock has a battery, or is set by something other than systemd-timesyncd.
trust_clock = false
# The version of the notice that people read before they enrol. It is kept with their consent.
consent_notice = "1"

{NEW_SITE_TOML}
[recognition]
# Everybody stays enrolled when these change. `tools/benchmark.py runtimes` finds the fastest.
# runtime = "litert"             # or "onnxruntime", the default
# precision = "int8"             # or "float32"; by default, each network has its own
# locator = "contour"            # or "hrnet", the default; palms only

[retention]
# Hands are deleted this long after a membership ends, or after this long without an entry.
hands_after_membership_days = 30
unused_hands_days = 1095
log_days = 365
log_entries = 1_000_000
backup_days = 35

[backup]
# The door backs itself up once `veingate backup FILE` has set a passphrase.
# Point both paths at another disk: a dead card takes this folder with it.
# The installed service may write to /mnt/veingate.
folder = "backups"
every_days = 7
# ledger_mirror = "/mnt/veingate/ledger.jsonl"
"""
