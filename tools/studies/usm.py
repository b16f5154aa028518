"""Brings the two sittings of FV-USM, which were cropped by different rules, to one frame."""

import shutil
from dataclasses import replace

import cv2

from studies.study import Bench
from veingate.evaluation.image_set import list_hands
from veingate.recognition.images import grey

COLLECTION = "fingerroi-usm"
# The second sitting shows the whole finger at the first's scale. This is the median place of the
# first's window in it for people 001 to 012, who are therefore never tested.
_TOP, _ROWS, _COLUMNS = 88, 300, 100
RULE_FITTED_ON = range(1, 13)
_LEAST_LENGTH = 400  # A shorter picture is truncated, at one end or the other.


def both_sittings(bench: Bench) -> Bench:
    """A bench whose data has the joined collection, less the truncated pictures."""
    folder = bench.runs / COLLECTION

    def join() -> dict:
        for finger, paths in list_hands(bench.data / "fingerroi-usm-a").items():
            (folder / finger).mkdir(parents=True, exist_ok=True)
            for path in paths:
                shutil.copyfile(path, folder / finger / path.name)
        for finger, paths in list_hands(bench.data / "fingerroi-usm-b").items():
            for path in paths:
                upright = cv2.rotate(grey(path), cv2.ROTATE_90_CLOCKWISE)
                left = (upright.shape[1] - _COLUMNS) // 2
                if len(upright) >= _LEAST_LENGTH:
                    window = upright[_TOP : _TOP + _ROWS, left : left + _COLUMNS]
                    cv2.imwrite(str(folder / finger / f"{path.stem}.png"), window)
        return {}

    bench.once(COLLECTION, join)
    return replace(bench, data=bench.runs)
