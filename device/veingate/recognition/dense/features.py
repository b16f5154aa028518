"""What a dense template holds."""

from dataclasses import dataclass

import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.dense.describer import CELL_PX, CHANNELS, COARSE_CHANNELS, half_turn_signs


@dataclass(frozen=True, eq=False, slots=True)
class Features:
    placing: Floats  # The affine map from the fine map's cells to the frame's pixels.
    fine: Image
    coarse: Image

    def __bytes__(self) -> bytes:
        return self.placing.astype("<f4").tobytes() + self.fine.tobytes() + self.coarse.tobytes()

    def turned(self) -> "Features":
        """As if the crop had been upside down, for a network that was taught this rule."""
        rows, columns, _ = self.fine.shape
        half_turn = np.array([[-1, 0, columns - 1], [0, -1, rows - 1], [0, 0, 1]], np.float32)
        maps = (
            cells[::-1, ::-1] * half_turn_signs(cells.shape[2])
            for cells in (self.fine, self.coarse)
        )
        return Features(self.placing @ half_turn, *maps)


def layout(crop_shape: tuple[int, int]) -> np.dtype[np.void]:
    """Of `bytes(features)`."""
    rows, columns = (side // CELL_PX for side in crop_shape)
    return np.dtype(
        [
            ("placing", "<f4", (2, 3)),
            ("fine", np.int8, (rows, columns, CHANNELS)),
            ("coarse", np.int8, (rows // 2, columns // 2, COARSE_CHANNELS)),
        ]
    )


def placing_of(box: Floats, fine: Image) -> Floats:
    """All zeros for a crop that came without its frame, and so has no box."""
    if not len(box):
        return np.zeros((2, 3), np.float32)
    rows, columns, _ = fine.shape
    across = (box[1] - box[0] + box[2] - box[3]) / (2 * columns)
    down = (box[3] - box[0] + box[2] - box[1]) / (2 * rows)
    origin = box.mean(0) - (across * (columns - 1) + down * (rows - 1)) / 2
    return np.column_stack([across, down, origin]).astype(np.float32)
