"""What a thermal bundle says about the network: its inputs, and the limits of its intervals."""

from typing import Annotated

import msgspec

from veingate.errors import VeingateError
from veingate.recognition.bundle import Bundle
from veingate.recognition.calibration import Calibration
from veingate.recognition.thermal.features import COUNT

FILE = "enn.json"
_Positive = Annotated[float, msgspec.Meta(gt=0)]
_AtLeastOne = Annotated[float, msgspec.Meta(ge=1)]


class Constants(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    relative: bool  # Whether features are first divided by the hand's size.
    weights: list[list[float]]  # For each input, how much of each feature it takes.
    average: list[float]  # For each input, its value in the average hand.
    floors: list[_Positive]  # For each input, the least half-width.
    cap: _AtLeastOne  # The greatest half-width, in floors.
    mean_cap: _AtLeastOne  # The same for the harmonic mean of a node's half-widths.
    rarity_power: float  # How much more a likeness counts between unusual hands.
    most_rarity: _Positive
    agreement: float  # A sample with less evidence than this of the most central one is left out.
    node_calibration: Calibration  # The manifest's own is for one picture against another.

    def __post_init__(self) -> None:
        counts = {len(self.weights), len(self.average), len(self.floors)}
        if len(counts) > 1 or {len(row) for row in self.weights} != {COUNT}:
            raise ValueError(f"each input needs an average, a floor and {COUNT} weights")

    @classmethod
    def of(cls, bundle: Bundle) -> "Constants":
        try:
            return msgspec.json.decode(bundle.file(FILE), type=cls)
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            raise VeingateError(f"{bundle.path / FILE} is damaged: {error}.") from None
