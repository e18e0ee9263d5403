"""Values as people read them, and users' text made harmless for a terminal, Markdown and spreadsheets."""

import html
import json
import re
from collections.abc import Mapping, Sequence
from posixpath import basename, splitext
from typing import Any

MAX_LISTED = 12


def show(value: Any) -> str:
    """A parameter's value, as it is typed on the command line."""
    if isinstance(value, str) or type(value) is int:
        return str(value)
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def label(params: Mapping[str, Any], names: Sequence[str]) -> str:
    return " ".join(f"{name.removeprefix('xb_')}={show(params[name])}" for name in names if name in params)


def stem(file: str) -> str:
    return splitext(basename(file))[0]


def number(value: float | None) -> str:
    """Four significant digits, or all of the whole part."""
    if value is None:
        return "-"
    return f"{value:.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - MAX_LISTED} more" if len(names) > MAX_LISTED else ""
    return ", ".join(names[:MAX_LISTED]) + more


def shortened(text: str, length: int) -> str:
    """The first line's whole words, marked if there is more. Half a number would read as another number."""
    line = text.partition("\n")[0]
    if len(line) > length:
        line = line[: length + 1].rpartition(" ")[0] or line[:length]
    return line if line == text else f"{line} ..."


def one_line(text: str) -> str:
    """One line, with escape sequences and other control characters spelt out."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|~$@#]|:(?=\S)|(?<=www)\.", r"\\\g<0>", one_line(text))
    return html.escape(escaped, quote=False)


def spreadsheet(text: str) -> str:
    """A cell that spreadsheets take as text, not as a formula."""
    text = one_line(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
