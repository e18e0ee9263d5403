"""Readers: each takes what a key holds, written out or worked out by a formula, and gives it a type.

They raise ValueError with what the key must be; the caller adds which key.
"""

import math
import operator
import re
import reprlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_args

from xbench.errors import Invalid, suggest
from xbench.hardware.dtypes import DTYPES, Tile
from xbench.hardware.program import WORD_LIMIT, OptLevel

Reader = Callable[[Any], Any]
LAYOUTS = ("row_major", "tile")
MEMORIES = ("dram", "l1")
STRATEGIES = ("height", "width", "block")
ORIENTATIONS = ("row_major", "col_major")


def plain(value: Any) -> Any:
    """Arrays, numpy's scalars and tuples as Python's lists and numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def refused(value: Any, wanted: str) -> ValueError:
    advice = ""
    if isinstance(value, str) and "number" in wanted:
        advice = " A formula starts with `=`."
    elif isinstance(value, float) and "whole" in wanted:
        advice = " Use // to divide, or bits(x) for a float's bits."
    return ValueError(f"must be {wanted}, not {reprlib.repr(value)}.{advice}")


def integer(value: Any) -> int:
    value = plain(value)
    if not isinstance(value, int):
        raise refused(value, "a whole number")
    return operator.index(value) + 0  # adding turns a bool into an int


def positive(value: Any) -> int:
    if integer(value) < 1:
        raise refused(value, "1 or more")
    return integer(value)


def natural(value: Any) -> int:
    if integer(value) < 0:
        raise refused(value, "0 or more")
    return integer(value)


def optional(reader: Reader) -> Reader:
    return lambda value: None if value is None else reader(value)


def number(value: Any) -> float:
    value = value.item() if getattr(value, "shape", None) == () else value
    if not isinstance(value, int | float):
        raise refused(value, "one number")
    return float(value)


def tolerance(value: Any) -> float:
    if not 0 <= number(value) < math.inf:
        raise refused(value, "finite and not negative")
    return number(value)


def correlation(value: Any) -> float:
    if not 0 < number(value) <= 1:
        raise refused(value, "above 0 and at most 1")
    return number(value)


def truth(value: Any) -> bool:
    # Text is most likely a formula without its `=`, and would always be true.
    if isinstance(value, str):
        raise ValueError(f"must be true or false, not {reprlib.repr(value)}. A formula starts with `=`.")
    return bool(value)


def text(value: Any) -> str:
    if not isinstance(value, str) or not value:
        raise refused(value, "text")
    return value


def listed(reader: Reader, length: int | None = None) -> Reader:
    def read(value: Any) -> tuple[Any, ...]:
        value = plain(value)
        if not isinstance(value, list) or length not in (None, len(value)):
            raise refused(value, f"a list of {length}" if length else "a list")
        return tuple(map(reader, value))

    return read


def one_of(choices: Iterable[str]) -> Reader:
    names = list(choices)
    known = {name.lower(): name for name in names}

    def read(value: Any) -> str:
        if not isinstance(value, str) or value.lower() not in known:
            raise ValueError(f"must be one of {', '.join(names)}, not {value!r}.{suggest(str(value), names)}")
        return known[value.lower()]

    return read


dtype = one_of(DTYPES)
layout = one_of(LAYOUTS)
memory = one_of(MEMORIES)
strategy = one_of(STRATEGIES)
orientation = one_of(ORIENTATIONS)
integers = listed(integer)
pair = listed(integer, 2)
texts = listed(text)
opt_level = one_of(get_args(OptLevel))


def tile(value: Any) -> Tile:
    if isinstance(value, Mapping):
        return Tile(**keys(value, {"height": integer, "width": integer, "transpose": truth}))
    return Tile(*pair(value))


def word(value: Any) -> int:
    """An arg as its 32 bits. One too large depends on the point, so it ends only the point."""
    whole = value if type(value) is int else integer(value)
    if not -(WORD_LIMIT // 2) <= whole < WORD_LIMIT:
        raise Invalid(f"the value {whole} does not fit in 32 bits")
    return whole % WORD_LIMIT


def words(value: Any) -> tuple[int, ...]:
    """Args, with nested lists, mappings and arrays spliced flat."""
    if type(value) is int:
        return (word(value),)
    value = plain(value)
    if isinstance(value, dict | list):
        return tuple(w for item in (value.values() if isinstance(value, dict) else value) for w in words(item))
    return (word(value),)


def identifier(value: Any) -> str:
    if not isinstance(value, str) or not value.isidentifier():
        raise refused(value, "a C name")
    return value


def flags(value: Any) -> tuple[str, ...]:
    value = plain(value)
    if not isinstance(value, list):
        raise refused(value, "a list of names")
    return tuple(name for item in value for name in (flags(item) if isinstance(item, list) else [identifier(item)]))


def define(value: Any) -> str | None:
    """None leaves the define out, since kernels use #ifdef."""
    value = plain(value)
    if value is None or value is False:
        return None
    if not isinstance(value, int | float | str):
        raise refused(value, "a single value")
    return "1" if value is True else str(value)


def mapping(reader: Reader) -> Reader:
    def read(value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise refused(value, "a mapping of names to values")
        items = {}
        for name, item in value.items():
            try:
                items[text(name)] = reader(item)
            except ValueError as error:
                raise ValueError(f"{name} {error}") from None
        return items

    return read


named_words = mapping(word)


def defines(value: Any) -> dict[str, str | None]:
    read: dict[str, str | None] = mapping(define)(value)
    for name in read:
        if not re.fullmatch(r"[A-Za-z_$][\w$]*(\([\w\s,.]*\))?", name):
            raise ValueError(f"has the key {name!r}, which is no macro's name. Write NAME: VALUE, with the space.")
    return read


def keys(value: Mapping[str, Any], readers: Mapping[str, Reader]) -> dict[str, Any]:
    """A mapping whose keys are all optional, each through its own reader."""
    items = {}
    for key, item in value.items():
        if key not in readers:
            raise ValueError(f"has no key '{key}'.{suggest(str(key), readers)} Its keys are {', '.join(readers)}.")
        try:
            items[key] = readers[key](item)
        except ValueError as error:
            raise ValueError(f"{key} {error}") from None
    return items
