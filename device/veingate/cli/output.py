"""Results go to standard output, as words or as JSON. Everything else goes to standard error."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NoReturn

import click

NEGATIVE = 1  # No match, a refused hand, a failed check.
BAD_INPUT = 2

# File names and spreadsheet cells must not reach a terminal as escape sequences.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(10), *range(11, 32), *range(127, 160))}


def report(result: Mapping[str, object], words: str, *, as_json: bool) -> None:
    click.echo(json.dumps(result, default=str) if as_json else _printable(words))


def report_fields(result: Mapping[str, object], *, as_json: bool) -> None:
    lines = [f"{name.replace('_', ' ').capitalize()}: {in_words(result[name])}" for name in result]
    report(result, "\n".join(lines), as_json=as_json)


def report_table(
    rows: Iterable[Mapping[str, object]], columns: Sequence[str], *, as_json: bool
) -> None:
    """JSON has every field; the table has `columns`."""
    if as_json:
        lines = [json.dumps(row, default=str) for row in rows]
    else:
        cells = [[name.upper().replace("_", " ") for name in columns]]
        cells += [[_printable(in_words(row[name])) for name in columns] for row in rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    if lines:
        click.echo("\n".join(lines))


def in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(in_words, value)) or "-"
    return "-" if value is None else str(value)


def tell(message: str) -> None:
    """Progress, advice or an error."""
    click.echo(_printable(message), err=True)


def answer_no() -> NoReturn:
    raise click.exceptions.Exit(NEGATIVE)


def _printable(text: str) -> str:
    return text.translate(_CONTROLS).encode(errors="backslashreplace").decode()
