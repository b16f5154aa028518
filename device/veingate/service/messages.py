"""What Lock, Door and Capture tell each other. No message holds a picture, template or score."""

from typing import Literal

from msgspec import Struct

# Each part repeats its state this often, so that silence means trouble and a restart loses nothing.
REPORT_SECONDS = 1.0
SILENCE_SECONDS = 4.0


class Release(Struct, frozen=True, tag=True):
    """Door to Lock."""

    at: float
    cause: Literal["grant", "open_house"]
    seconds: float


class LockStatus(Struct, frozen=True, tag=True):
    """Lock to Door, sent after the relay line has been set."""

    at: float
    released_by: str | None = None
    exit_pressed: bool = False
    door_open: bool | None = None
    troubles: frozenset[str] = frozenset()


class Restarted(Struct, frozen=True, tag=True):
    """The supervisor to Door: a part crashed or hung."""

    part: str


class Task(Struct, frozen=True):
    """What to do with the next hand."""

    mode: Literal["identify", "verify", "enrol", "refuse"]
    since: float = 0  # Tells two like tasks apart.
    person_id: str | None = None  # To verify.
    guess_chance: float = 1  # Of the code that named them.
    authorisation: bytes = b""  # To enrol. Packed, so that Lock need not import the site.
    new_hand: bool = False  # The hand now in view is someone else's.


class Orders(Struct, frozen=True, tag=True):
    """Door to Capture."""

    task: Task
    watched: bool  # Whether any client wants views.


class CaptureStatus(Struct, frozen=True, tag=True):
    troubles: dict[str, str]  # Reason code to its detail, if any.


class View(Struct, frozen=True, tag=True):
    """What a kiosk or an installer may see of the hand."""

    present: bool = False
    reason: str | None = None
    outline: list[tuple[float, float]] = []  # Fractions of the frame's width and height.
    aspect: float = 4 / 3
    size: float = 0
    offset: tuple[float, float] = (0, 0)
    sharpness: float = 0
    level: float = 0
    stray_light: float = 0  # The share of the light that does not come from our LEDs.


class Hint(Struct, frozen=True, tag=True):
    reason: str


class Verdict(Struct, frozen=True, tag=True):
    """The one answer to a presentation. A match is not yet a grant."""

    at: float
    task: Task
    person_id: str | None = None
    hand_id: str | None = None
    reason: str | None = None


class Placed(Struct, frozen=True, tag=True):
    task: Task
    placements: int


class EnrolmentEnded(Struct, frozen=True, tag=True):
    task: Task
    name: str
    reason: str | None = None  # None if the hand is now enrolled.


Message = (
    Release
    | LockStatus
    | Restarted
    | Orders
    | CaptureStatus
    | View
    | Hint
    | Verdict
    | Placed
    | EnrolmentEnded
)
