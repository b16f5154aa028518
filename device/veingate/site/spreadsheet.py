"""CSV as spreadsheets save it and open it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from veingate.errors import VeingateError

LARGEST_FILE = 10_000_000
MOST_ROWS = 50_000
_HEADER_WITHIN = 30  # Rows. A title and notes may come first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Sheet:
    rows: dict[int, dict[str, str]]  # By row number. A short row lacks its last columns.
    ignored_columns: list[str]


def read_sheet(content: bytes, columns: Mapping[str, str], required: str) -> Sheet:
    """`columns` maps each accepted heading, in lower case, to the column that it means."""
    if len(content) > LARGEST_FILE:
        raise VeingateError(f"It is over {LARGEST_FILE // 10**6} MB. Save fewer columns.")
    text = _decode(content)

    def known(row: list[str]) -> list[str | None]:
        return [columns.get(" ".join(re.split(r"[\s_-]+", cell.lower()))) for cell in row]

    # The header is the row that names the most known columns, under whichever separator.
    headers = [
        (len(set(known(row)) - {None}), len(row), -number, separator, row)
        for separator in ",;\t|"
        for number, row in islice(_rows(text, separator, strict=False), _HEADER_WITHIN)
        if required in known(row)
    ]
    if not headers:
        raise VeingateError(f"No row near the top has the heading `{required}`. Add a header row.")
    _, _, minus_number, separator, header = max(headers, key=lambda found: found[:3])
    names = known(header)
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise VeingateError(f"Row {-minus_number}: two columns give `{twice[0]}`. Rename one.")
    rows = {}
    for number, row in islice(_rows(text, separator, strict=True), -minus_number, None):
        if any(row[len(header) :]):
            raise VeingateError(
                f"Row {number} has more cells than the header. "
                f"Put quotation marks around a cell that holds {separator!r}."
            )
        if any(row) and row != header:
            cells = zip(names, row, strict=False)
            rows[number] = {name: _as_typed(cell) for name, cell in cells if name}
        if len(rows) > MOST_ROWS:
            raise VeingateError(f"It has over {MOST_ROWS:,} rows. Split it.")
    return Sheet(
        rows, [cell for cell, name in zip(header, names, strict=True) if cell and not name]
    )


def write_sheet(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    csv.writer(file).writerows(map(_as_text, row) for row in rows)


def _decode(content: bytes) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        row = len((content[: error.start] + b".").splitlines())
        raise VeingateError(
            f'Row {row} is not in the UTF-8 encoding. Save the list as "CSV UTF-8".'
        ) from error


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline="")
    # Unless strict, an unclosed quotation mark swallows every later row in silence.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            yield number, [cell.strip() for cell in row]
    except csv.Error as error:
        if strict:
            raise VeingateError(
                f"Row {number + 1} is cut off or has a stray quotation mark ({error}). "
                "Save the list again as CSV."
            ) from error


def _as_text(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _as_typed(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
