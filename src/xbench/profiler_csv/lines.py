"""The lines of a file, as the profiler wrote them or as a spreadsheet saved them again."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from xbench.errors import UserError
from xbench.profiler_csv.columns import DURATION, OP, SIGNPOST

LINES_ABOVE_HEADER = 20
LONGEST_CELL = 1 << 24
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,.'\s\u2019])\d{3}(\1\d{3})*(?:(?!\1)[.,]\d+)?")
_PLAIN = re.compile(r"[-+]?\d+([.,]\d*)?([eE][-+]?\d+)?")
_EMPTY = ("", "-", "nan", "n/a", "none", "null")


class Line(NamedTuple):
    place: str  # for messages
    cells: dict[str, str]

    def number(self, column: str) -> float | None:
        """The profiler's numbers are whole, so a mark before three digits groups thousands."""
        if (text := self.cells.get(column, "")).lower() in _EMPTY:
            return None
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        if not _PLAIN.fullmatch(text):
            raise UserError(f"{self.place}: {column} is '{text[:40]}', which is not a number.")
        return float(text.replace(",", "."))


def read_lines(path: Path) -> Iterator[Line]:
    csv.field_size_limit(LONGEST_CELL)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from _below_header(file, path)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. In a spreadsheet, save it as `CSV UTF-8`.") from None


def _below_header(file: TextIO, path: Path) -> Iterator[Line]:
    above, delimiter, columns = _header(file, path)
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            place = f"{path}:{above + reader.line_num}"
            cells = [cell.strip() for cell in cells]
            if not any(cells):
                continue
            # Some programs leave out a line's last empty cells.
            is_short = len(cells) < min(columns.index(DURATION) + 2, len(columns)) and SIGNPOST not in cells
            if is_short or any(cells[len(columns) :]):
                raise UserError(
                    f"{place} has {len(cells)} cells under {len(columns)} columns. "
                    "The file is cut short, or a spreadsheet has split a long cell."
                )
            yield Line(place, dict(zip(columns, cells, strict=False)))
    except csv.Error as error:
        raise UserError(f"{path}:{above + reader.line_num} is not CSV, or is cut short: {error}.") from None


def _header(file: TextIO, path: Path) -> tuple[int, str, list[str]]:
    """Its line number, the delimiter and the columns."""
    for number, text in enumerate(islice(file, LINES_ABOVE_HEADER), 1):
        for delimiter in ",;\t|":
            columns = [*map(_column, next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), []))]
            if OP not in columns:
                continue
            if DURATION not in columns:
                raise UserError(f"{path} has no column {DURATION}. It must be the profiler's own, with device times.")
            if twice := next((name for name in columns if name and columns.count(name) > 1), None):
                raise UserError(f"{path} has the column {twice} twice.")
            return number, delimiter, columns
    raise UserError(f"{path} has no column {OP}, so it is not an ops_perf_results file of tt-metal's profiler.")


def _column(cell: str) -> str:
    return " ".join(cell.upper().split()).replace("[NS]", "[ns]")
