"""Reads a scenario: JSON Lines, one step a line."""

import io
import json
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from veingate.errors import VeingateError

LARGEST_BYTES = 64 << 20
LATEST_SECONDS = 366 * 86_400
RUN_ON_SECONDS = 10  # After the last step of a scenario that has no end.
ACTIONS = ("show", "press", "type", "input", "fault", "run", "clock", "restart", "end")

Button = Literal["enroll", "exit"]
Contact = Literal["door_open", "fire", "tamper"]
Fault = Literal[
    "camera_stall", "camera_freeze", "camera_unplugged", "leds_dead", "daylight", "disk_full"
]


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    at: Annotated[float, Meta(ge=0, le=LATEST_SECONDS)]
    show: str | Annotated[list[str], Meta(min_length=1, max_length=1000)] | UnsetType | None = UNSET
    press: Button | UnsetType = UNSET
    type: Annotated[str, Meta(max_length=1000)] | UnsetType = UNSET
    input: Contact | UnsetType = UNSET
    fault: Fault | UnsetType = UNSET
    on: bool | UnsetType = UNSET
    run: Annotated[list[str], Meta(min_length=1)] | UnsetType = UNSET
    clock: Annotated[datetime, Meta(tz=True)] | UnsetType = UNSET
    restart: bool | UnsetType = UNSET
    end: bool | UnsetType = UNSET

    def __post_init__(self) -> None:
        if sum(getattr(self, action) is not UNSET for action in ACTIONS) != 1:
            raise ValueError(f"a step needs exactly one of {', '.join(ACTIONS)}")
        if (self.on is UNSET) != (self.input is UNSET and self.fault is UNSET):
            raise ValueError('"on" goes with "input" and "fault", and with nothing else')
        if False in (self.restart, self.end):
            raise ValueError('"restart" and "end" can only be true')
        if self.clock is not UNSET and not 1970 <= self.clock.year <= 2999:
            raise ValueError("the year must be from 1970 to 2999")

    @property
    def pictures(self) -> list[str]:
        return [self.show] if isinstance(self.show, str) else self.show or []


def read_scenario(path: Path) -> list[Step]:
    """The steps in order of time. Steps with the same time keep the file's order."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_BYTES + 1)
        if len(content) > LARGEST_BYTES:
            raise VeingateError(f"{path} is over {LARGEST_BYTES >> 20} MB. Split the scenario.")
        text = content.decode(json.detect_encoding(content))
    except OSError as error:
        raise VeingateError(f"Cannot read the scenario {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise VeingateError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    lines = enumerate(io.StringIO(text, newline=None), start=1)
    steps = [_step(line, path, number) for number, line in lines if line.strip()]
    if not steps:
        raise VeingateError(f'{path} has no steps. Write one a line: {{"at": 1, "show": "a.jpg"}}')
    steps.sort(key=lambda step: step.at)
    return [*steps, Step(steps[-1].at + RUN_ON_SECONDS, end=True)]


def _step(line: str, path: Path, number: int) -> Step:
    try:
        step = msgspec.json.decode(line, type=Step)
    except msgspec.DecodeError as error:
        raise VeingateError(
            f"{path}, line {number}: {error}. A step is one JSON object on one line, such as "
            '{"at": 2, "press": "exit"}; docs/simulation.md lists them all.'
        ) from error
    for name in step.pictures:
        if "\0" in name or len(name) > 255 or not (path.parent / name).is_file():
            raise VeingateError(
                f"{path}, line {number}: there is no picture {name!r}. "
                "Paths are relative to the scenario."
            )
    return step
