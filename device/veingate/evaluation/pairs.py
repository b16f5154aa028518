"""The pairs protocol: one picture against one picture."""

from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from veingate.arrays import Floats
from veingate.evaluation.image_set import Sample, by_identity
from veingate.recognition.recognizer import Recognizer
from veingate.recognition.template import Template

_TILE = 256  # Pictures a side, compared in one call.


@dataclass(frozen=True)
class Pairs:
    """Evidence, which orders pairs as scores do. A refused picture's own pairs are at −infinity."""

    genuine: Floats
    strangers: Floats
    genuine_people: Floats  # For each pair, the number of its person.
    stranger_people: Floats  # For each pair, the numbers of its two people.


def compare_pairs(recognizer: Recognizer, samples: list[Sample]) -> Pairs:
    """The first sitting against later ones, or else each hand's first picture against the rest."""
    first_sitting = min(sample.sitting for sample in samples)
    rows = [sample for sample in samples if sample.sitting == first_sitting]
    if len(rows) == len(samples):
        rows = [hand[0] for hand in by_identity(samples).values()]
    enrolled = {sample.path for sample in rows}
    columns = [sample for sample in samples if sample.path not in enrolled]
    table = _evidence_table(recognizer, rows, columns)

    same = np.equal(*_numbered([sample.identity for sample in rows + columns], len(rows)))
    people = np.stack(_numbered([sample.person for sample in rows + columns], len(rows)), 2)
    strangers = ~same & np.isfinite(table)
    return Pairs(table[same], table[strangers], people[same][:, 0], people[strangers])


def _numbered(names: list[str], rows: int) -> list[Floats]:
    """For each cell of the table, a number for its row's name and one for its column's."""
    numbers = np.unique(names, return_inverse=True)[1].astype(np.int32)
    return list(np.meshgrid(numbers[:rows], numbers[rows:], indexing="ij", copy=False))


def _evidence_table(recognizer: Recognizer, rows: list[Sample], columns: list[Sample]) -> Floats:
    table = np.full((len(rows), len(columns)), -np.inf)
    tiles = [(down, across) for down in _tiles(rows) for across in _tiles(columns)]
    for down, across in tqdm(tiles, "comparing", unit="tile", leave=False, disable=None):
        table[np.ix_(list(down), list(across))] = recognizer.evidence(
            list(down.values()), list(across.values())
        )
    return table


def _tiles(samples: list[Sample]) -> list[dict[int, Template]]:
    usable = [(at, sample.template) for at, sample in enumerate(samples) if sample.template]
    return [dict(usable[start : start + _TILE]) for start in range(0, len(usable), _TILE)]
