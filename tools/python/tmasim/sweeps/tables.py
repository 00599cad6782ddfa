"""Rows as CSV, as JSON Lines, and for a terminal."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

from tmasim import _core
from tmasim.job import Source, spell, write_file
from tmasim.result import Row


def _csv_cell(value: Any) -> Any:
    # A spreadsheet would take such text for a formula.
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def _write_csv(file: TextIO, rows: Sequence[Row]) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_csv_cell, rows[0]))
    writer.writerows([_csv_cell(value) for value in row.values()] for row in rows)


def _write_json_lines(file: TextIO, rows: Sequence[Row]) -> None:
    file.writelines(json.dumps(row) + "\n" for row in rows)


_WRITERS = {".csv": _write_csv, ".jsonl": _write_json_lines}


def check_path(path: Source) -> None:
    if Path(path).suffix.lower() not in _WRITERS:
        raise _core.InputError(f"the output '{path}' must end in {' or '.join(_WRITERS)}")


def write(path: Source, rows: Sequence[Row]) -> None:
    """The file appears whole or not at all. Every row must have the same columns."""
    check_path(path)
    with io.TextIOWrapper(contents := io.BytesIO(), "utf-8", newline="", write_through=True) as file:
        _WRITERS[Path(path).suffix.lower()](file, rows)
        write_file(path, contents.getvalue())


def _text_cell(value: Any) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int | float) else spell(value)


def as_text(rows: Sequence[Row], columns: Sequence[str]) -> list[str]:
    cells = [list(columns), *([_text_cell(row[column]) for column in columns] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["".join(cell.rjust(width + 2) for cell, width in zip(line, widths, strict=True)) for line in cells]
