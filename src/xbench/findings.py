"""How a finding is written, and how a command prints each one once.

A finding's first line says what is wrong. The lines that follow are indented: its source, and then its cure.
"""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator

CURE = "Fix: "
LAUNCHED = "Launched from:"
MAX_WIDTH = 120
PIPED_WIDTH = 100
# A longer reason does not go in a table's cell.
MAX_IN_TABLE = 60
# So that remembering what was said does not grow with the sweep.
REMEMBERED = 1000

_QUOTE = re.compile(r"^ {4}(\S.*?:\d+) +\| .*", re.M)
_VALUE = re.compile(r"(?<![\w:])(?:0x[0-9a-f]+|\d[\d,.]*)\b|(?<=[a-z])s\b")
_NAMES = re.compile(r"(?:\d+ cores|core) (?:\(\d+, \d+\)(?:, |-)?)+(?:\.\.\.)?|tensor '[^']*'")
_KEPT_TOGETHER = re.compile(r"\[check: \w+\]|core \(\d+, \d+\)|\(\d+, \d+\)|\bat \S+:\d+|\bCB \d+")


def quoted(lines: Iterable[tuple[str, str]]) -> str:
    """Each is a file:line with its text. The result goes after a finding's words."""
    known = {place: text.strip() for place, text in lines if text.strip()}
    width = max(map(len, known), default=0)
    return "".join(f"\n    {place:{width}} | {text}" for place, text in known.items())


def joined_notes(notes: Iterable[str]) -> str:
    """For a row. Only a note's first line starts at the margin."""
    return "\n".join(re.sub(r"\n(?! )", "\n  ", note) for note in notes)


def split_notes(notes: str) -> list[str]:
    """Those of a stored row."""
    return list(filter(None, re.split(r"\n(?! )", notes)))


def laid_out(heading: str, text: str) -> str:
    """Folded to the terminal. Anywhere else, only a finding that quotes source is folded."""
    quotes = bool(_QUOTE.search(text))
    lines = [f"{heading}:", *_below(text)] if quotes else f"{heading}: {text}".replace("\n", "\n    ").split("\n")
    if not (quotes or sys.stderr.isatty()):
        return "\n".join(lines).rstrip()
    width = min(shutil.get_terminal_size((PIPED_WIDTH, 0)).columns, MAX_WIDTH)
    return "\n".join(piece for line in lines for piece in _folded(line, width)).rstrip() + "\n" * quotes


def _below(text: str) -> list[str]:
    return [line if line.startswith(" ") else f"  {line}" for line in text.split("\n")]


def _folded(line: str, width: int) -> list[str]:
    indent = line[: len(line) - len(line.lstrip())]
    if len(line) <= width:
        return [line]
    if quote := _QUOTE.match(line):
        return [f"{indent}{quote[1]}", f"{indent}  |{line[quote.end(1) :].partition('|')[2]}"]
    hanging = indent + " " * len(CURE) * line.lstrip().startswith(CURE) or "    "
    joined = _KEPT_TOGETHER.sub(lambda words: words[0].replace(" ", "\0"), line)
    pieces = textwrap.wrap(joined, width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False)
    return [piece.replace("\0", " ") for piece in pieces]


def kind_of(text: str) -> str:
    """What is the same when one bug shows in several points, with other cores, sizes and addresses."""
    finding = text.partition(f"\n  {LAUNCHED}")[0]
    if not _QUOTE.search(finding):
        return finding
    lines = (_VALUE.sub("", _NAMES.sub("", line)) for line in finding.split("\n"))
    return "\n".join(sorted(set(lines)))


class Findings:
    """Numbers one command's messages, so that its tables can refer to them."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[int, str]] = {}  # by kind: the number, and the text that was printed
        self._count = 0
        self._unprinted: list[tuple[str, str]] = []

    def add(self, heading: str, text: str) -> None:
        if (kind := kind_of(text)) in self._known:
            return
        if len(self._known) >= REMEMBERED:
            del self._known[next(reversed(self._known))]  # tables hold the first rows
        self._count += 1
        self._known[kind] = self._count, text
        self._unprinted.append((f"[{self._count}] {heading}", text))

    def cell(self, heading: str, text: str) -> str:
        """What a table says: a short reason that is nowhere else, or where the whole is."""
        if kind_of(text) not in self._known and len(text) <= MAX_IN_TABLE and "\n" not in text:
            return text
        self.add(heading, text)
        number, printed = self._known[kind_of(text)]
        return f"see [{number}]" if text == printed else f"like [{number}]"

    def take(self) -> Iterator[str]:
        """Those that are yet to be printed."""
        while self._unprinted:
            yield laid_out(*self._unprinted.pop(0))
