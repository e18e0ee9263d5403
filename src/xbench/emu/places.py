"""A place is a file:line as the compiler has it. This gives its name for people, and its text."""

import functools
import os
import re
from pathlib import Path
from typing import Protocol

from xbench.findings import quoted
from xbench.paths import shown

# What a tt-metal's root holds, in a checkout and in a wheel.
_LANDMARK = "tt_metal/hw/inc"
_OWN_FOLDERS = ("tt_metal", "ttnn", "models", "tests", "tt-train")
_IN_SNAPSHOT = re.compile(r".*/snapshots/[^/]+/")
_ERROR = re.compile(r"^(?:kernel '.*' does not compile: )?(\S.*?:\d+): ", re.M)


class Built(Protocol):
    """A Kernel or a Recipe."""

    @property
    def source(self) -> Path: ...

    @property
    def root(self) -> Path | None: ...


def with_source(errors: str, kernel: Built) -> str:
    """The compiler's errors, and then the lines that they name."""
    places = _ERROR.findall(errors)
    for place in places:
        errors = errors.replace(f"{place}: ", f"{named(place, kernel)}: ")
    return errors + quoted((named(place, kernel), text_at(place, kernel)) for place in places)


def named(place: str, kernel: Built) -> str:
    """A file of tt-metal goes by its path from that root, however the kernel reached it."""
    file, _, number = place.rpartition(":")
    if not number.isdigit():
        return place
    # A stock op reaches the user's edited copy of its kernel by an absolute path.
    own = shown(Path(file)) if os.path.isabs(file) and not _IN_SNAPSHOT.match(file) else file
    return f"{name_in_tt_metal(path_of(file, kernel)) or own}:{number}"


@functools.lru_cache(1024)
def name_in_tt_metal(path: Path) -> str | None:
    # A snapshot keeps a file that was given by its absolute path under external/.
    original = Path(re.sub(f"{_IN_SNAPSHOT.pattern}external/", "/", os.path.abspath(path)))
    root = next((folder for folder in original.parents if (folder / _LANDMARK).is_dir()), None)
    name = original.relative_to(root) if root else None
    return str(name) if name and name.parts[0] in _OWN_FOLDERS else None


def text_at(place: str, kernel: Built) -> str:
    """Empty if there is no such line."""
    file, _, digits = place.rpartition(":")
    if not digits.isdigit():
        return ""
    path, number = path_of(file, kernel), int(digits)
    # Inline code goes by its place in the script.
    if stated := re.match(rf'#line (\d+) "{re.escape(file)}"', _text(kernel.source)):
        path, number = kernel.source, number - int(stated[1]) + 2
    return "".join(_text(path).split("\n")[number - 1 : number])


def path_of(file: str, kernel: Built) -> Path:
    return (kernel.root or kernel.source.parent) / file


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
