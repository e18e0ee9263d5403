"""Variables that one of a compute kernel's threads sets and another uses, although each has a copy of its own.

The compiler folds the other thread's copy away, so only the source shows this, as the preprocessor gives it to each.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

_NAME = re.compile(r"(?<![\w.])(?<!->)(?<!::)[A-Za-z_]\w*\b(?!\s*(?:\(|::))")
_STRING = re.compile(r'"(?:\\.|[^"\\])*"')
_TYPE_BEFORE = re.compile(
    r"(?:(?<!\w)(?!else\b|return\b|do\b|case\b)[A-Za-z_]\w*\s+|\b(?:\w+_t|auto|int|float|char)[\s*&]+)$"
)
_CHANGE_AFTER = re.compile(r"((?:\.\w+|\[[^\]]*\])*)\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)")


class LoneValue(NamedTuple):
    name: str
    setter: int  # a thread
    set_at: str  # a file:line
    user: int
    used_at: str


class _Places:
    """Where one thread's code has one name."""

    def __init__(self) -> None:
        self.declared: list[str] = []
        self.changed: list[str] = []
        self.used: list[str] = []
        self.is_array = False


def lone_values(threads: Sequence[Iterable[tuple[str, str]]]) -> Iterator[LoneValue]:
    """Each thread's code is a file:line with its text, for the lines of the kernel's own files."""
    names, found = [_places_by_name(lines) for lines in threads], set[str]()
    for setter, user in permutations(range(len(names)), 2):
        for name in sorted(names[setter].keys() & names[user].keys() - found):
            ours, theirs = names[setter][name], names[user][name]
            set_at = [place for place in ours.changed if place not in theirs.changed]
            is_one_variable = ours.declared and ours.declared == theirs.declared
            if set_at and theirs.used and is_one_variable and set(theirs.changed) <= set(ours.changed):
                found.add(name)
                yield LoneValue(name, setter, set_at[0], user, theirs.used[-1])


def _places_by_name(lines: Iterable[tuple[str, str]]) -> dict[str, _Places]:
    names: dict[str, _Places] = defaultdict(_Places)
    for place, line in lines:
        text = _STRING.sub('""', line)
        for name in _NAME.finditer(text):
            places, before = names[name[0]], text[: name.start()]
            change = _CHANGE_AFTER.match(text, name.end())
            if _TYPE_BEFORE.search(before):
                places.declared.append(place)
                places.is_array = text.startswith("[", name.end())
            elif before.endswith(("++", "--")) or (change and not _is_through_pointer(before, change[1], places)):
                places.changed.append(place)
            else:
                places.used.append(place)
    return names


def _is_through_pointer(before: str, selectors: str, places: _Places) -> bool:
    return before.endswith("*") or (selectors.startswith("[") and not places.is_array)
