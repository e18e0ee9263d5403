"""Tables for the terminal. They are laid out by hand, because rich takes a second for every thousand rows."""

import os
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from xbench.terminal import printable

GAP = "   "
_CODES = {"dim": 2, "red": 31, "green": 32, "yellow": 33}


class Cell(NamedTuple):
    text: str
    colour: str | None = None  # dim, red, green or yellow


def figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if abs(value) >= 1000 or value == int(value) else f"{value:#.4g}".rstrip(".")


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str | Cell]], left: Collection[str | int] = ()) -> None:
    """On a terminal, in colour and folded to its width. Anywhere else, plain and with one line for each row."""
    is_terminal = sys.stdout.isatty()
    width = shutil.get_terminal_size().columns if is_terminal else None
    print("\n".join(table_lines(headers, rows, left, width, is_terminal and not os.environ.get("NO_COLOR"))))


def table_lines(
    headers: Sequence[str],
    rows: Iterable[Sequence[str | Cell]],
    left: Collection[str | int] = (),
    width: int | None = None,
    coloured: bool = False,
) -> list[str]:
    """Columns are aligned right, except those whose header or position is in `left`."""
    table = [[_cleaned(cell) for cell in row] for row in (headers, *rows)]
    columns = [[cell.text for cell in column] for column in zip(*table, strict=True)]
    widths = _widths(columns, width)
    is_left = [header in left or index in left for index, header in enumerate(headers)]

    def lines(row: Sequence[Cell]) -> list[str]:
        folded = [
            [
                _padded(Cell(piece, cell.colour if coloured else None), room, to_left)
                for piece in _folded(cell.text, room)
            ]
            for cell, room, to_left in zip(row, widths, is_left, strict=True)
        ]
        return [
            GAP.join(piece or " " * room for piece, room in zip(pieces, widths, strict=True)).rstrip()
            for pieces in zip_longest(*folded)
        ]

    rule = "-" * (sum(widths) + len(GAP) * (len(widths) - 1))
    return [*lines(table[0]), rule, *(line for row in table[1:] for line in lines(row))]


def _cleaned(cell: str | Cell) -> Cell:
    text, colour = (cell, None) if isinstance(cell, str) else cell
    return Cell(printable(text).replace("\n", "\\n").replace("\t", "\\t"), colour)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text if not unicodedata.combining(c))


def _widths(columns: Sequence[Sequence[str]], limit: int | None) -> list[int]:
    """The widest columns give way: first down to their longest word, so that a number is the last thing to be split."""
    widths = [max(map(_width, column)) for column in columns]
    excess = 0 if limit is None else sum(widths) + len(GAP) * (len(widths) - 1) - limit
    if excess <= 0:
        return widths
    words = [max((_width(word) for text in column for word in text.split()), default=1) for column in columns]
    for least in (words, [1] * len(widths)):
        while excess > 0 and (loose := [index for index, width in enumerate(widths) if width > least[index]]):
            widths[max(loose, key=widths.__getitem__)] -= 1
            excess -= 1
    return widths


def _folded(text: str, room: int) -> list[str]:
    if _width(text) <= room:
        return [text]
    return textwrap.wrap(text, max(room * len(text) // _width(text), 1), break_on_hyphens=False)


def _padded(cell: Cell, room: int, to_left: bool) -> str:
    padding = " " * (room - _width(cell.text))
    text = f"\x1b[{_CODES[cell.colour]}m{cell.text}\x1b[0m" if cell.colour else cell.text
    return text + padding if to_left else padding + text
