"""What a dense template holds."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.bundle import Crop
from veingate.recognition.dense import window_print
from veingate.recognition.dense.describer import CELL_PX, CHANNELS, COARSE_CHANNELS, half_turn_signs


@dataclass(frozen=True, eq=False, slots=True)
class FineMap:
    cells: Image
    box: Floats  # Its corners, in the spots of `marks`. Zeros if the crop came without a frame.
    marks: Image  # See `window_print`.

    @property
    def is_loose(self) -> bool:
        """It came as a crop, so nothing is known of its scale or angle."""
        return not self.box.any()

    def turned(self) -> "FineMap":
        return FineMap(upside_down(self.cells), self.box[[2, 3, 0, 1]], self.marks)

    def explained_by_marks(
        self, other: "FineMap", peaks: tuple[float, float]
    ) -> tuple[float, float]:
        if self.is_loose or other.is_loose:
            return 0.0, 0.0
        return window_print.explained(self.marks, self.box, other.marks, other.box, peaks)

    def placing(self) -> Floats:
        """The affine map from its cells to spots of the window."""
        box, (rows, columns, _) = self.box, self.cells.shape
        across = (box[1] - box[0] + box[2] - box[3]) / (2 * columns)
        down = (box[3] - box[0] + box[2] - box[1]) / (2 * rows)
        origin = box.sum(0) / 4 - (across * (columns - 1) + down * (rows - 1)) / 2
        return np.column_stack([across, down, origin])


class Packed:
    """One hand's fine maps at four bits a value: half the memory, for scores a little off."""

    __slots__ = ("_boxes", "_marks", "_nibbles")

    def __init__(self, records: Floats) -> None:
        steps = np.clip((records["fine"] + 4) >> 3, -7, 7)
        top, bottom = np.split(steps, 2, axis=1)
        self._nibbles = top * np.int8(16) | bottom & 15
        self._boxes, self._marks = records["box"].copy(), records["marks"].copy()

    def __len__(self) -> int:
        return len(self._nibbles)

    def maps(self) -> list[FineMap]:
        halves = np.concatenate([self._nibbles & -16, self._nibbles * np.int8(16)], 1)
        return list(map(FineMap, halves >> 1, self._boxes, self._marks))


def fine_map(record: Floats) -> FineMap:
    return FineMap(record["fine"], record["box"], record["marks"])


def layout(crop_shape: tuple[int, int]) -> np.dtype[np.void]:
    """Of a template's bytes."""
    rows, columns = (side // CELL_PX for side in crop_shape)
    return np.dtype(
        [
            ("box", "<f4", (4, 2)),
            ("marks", np.uint8, (np.prod(window_print.SHAPE) // 8,)),
            ("fine", np.int8, (rows, columns, CHANNELS)),
            ("coarse", np.int8, (rows // 2, columns // 2, COARSE_CHANNELS)),
        ]
    )


def upside_down(cells: Image) -> Image:
    """The map of the same crop turned half round, for a network that was taught this rule."""
    rows, columns, channels = cells.shape
    flipped = cv2.flip(cells, -1).reshape(rows, -1)
    return np.asarray(flipped * _signs(columns, channels)).reshape(cells.shape)


@cache
def _signs(columns: int, channels: int) -> Image:
    return np.tile(half_turn_signs(channels), columns)


def ways_up(crop: Crop) -> tuple[bool, ...]:
    """Whether to turn a map, for each way in which a crop may lie."""
    return (False, True) if crop.reversible else (False,)
