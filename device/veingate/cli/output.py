"""Results go to standard output, as words or as JSON. Everything else goes to standard error."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import NoReturn, TypeVar

import click

NEGATIVE = 1  # No match, a refused hand, a failed check.
BAD_INPUT = 2

# File names and spreadsheet cells must not reach a terminal as escape sequences.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(10), *range(11, 32), *range(127, 160))}
_to_json = json.JSONEncoder(default=str).encode
Result = TypeVar("Result", bound=Mapping[str, object])


def report(result: Mapping[str, object], words: str, *, as_json: bool) -> None:
    click.echo(_to_json(result) if as_json else _printable(words))


def report_each(
    results: Iterable[Result], words: Callable[[Result], str], *, as_json: bool
) -> None:
    """For a long stream, which `report` would flush line by line."""
    lines = map(_to_json, results) if as_json else map(_printable, map(words, results))
    while batch := list(islice(lines, 1000)):
        click.echo("\n".join(batch))


def report_fields(result: Mapping[str, object], *, as_json: bool) -> None:
    lines = [f"{name.replace('_', ' ').capitalize()}: {in_words(result[name])}" for name in result]
    report(result, "\n".join(lines), as_json=as_json)


def report_table(
    rows: Sequence[Mapping[str, object]], columns: Sequence[str], *, as_json: bool
) -> None:
    """JSON has every field; the table has `columns`."""
    if as_json:
        report_each(rows, str, as_json=True)
    else:
        padded = [_column(name, [row[name] for row in rows]) for name in columns]
        click.echo("\n".join(map(str.rstrip, map("  ".join, zip(*padded, strict=True)))))


def _column(name: str, values: list[object]) -> list[str]:
    cells = [name.upper().replace("_", " "), *map(in_words, values)]
    if not "".join(cells).isprintable():
        cells = list(map(_printable, cells))
    width = max(map(len, cells))
    return [cell.ljust(width) for cell in cells]


def in_words(value: object) -> str:
    if value is None:
        return "-"
    if type(value) is bool:
        return "yes" if value else "no"
    if isinstance(value, (list, tuple)):
        return ", ".join(map(in_words, value)) or "-"
    return str(value)


def tell(message: str) -> None:
    """Progress, advice or an error."""
    click.echo(_printable(message), err=True)


def answer_no() -> NoReturn:
    raise click.exceptions.Exit(NEGATIVE)


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return text.translate(_CONTROLS).encode(errors="backslashreplace").decode()
