"""How ttnn's C++ objects behave in Python: which values they take, when they copy, and what they raise."""

import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, TypeVar

from xbench.errors import PointFailure
from xbench.hardware.program import WORD_LIMIT
from xbench.scripts.failures import let_go

Converter = Callable[[Any], Any]
R = TypeVar("R", bound="Record")


class Refusal(RuntimeError):
    """ttnn raises RuntimeError for all that it cannot do, so scripts catch that."""


HOW_TO_GET_TTNN = (
    "Real ttnn runs on the emulator too: `pip install ttnn` beside xbench, on Python 3.10 or 3.12, "
    "and leave run.ttnn at auto."
)


class Lacking(AttributeError):
    def __init__(self, what: str) -> None:
        super().__init__(f"xbench's look-alike of ttnn lacks {what}. {HOW_TO_GET_TTNN}")


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except PointFailure as failure:
        raise Refusal(let_go(failure)) from None


def word(value: Any) -> int:
    number = operator.index(value)
    if not 0 <= number < WORD_LIMIT:
        raise TypeError(f"{number} is not an unsigned 32-bit word")
    return int(number)


def one_of(*kinds: type) -> Converter:
    def convert(value: Any) -> Any:
        if not isinstance(value, kinds):
            raise TypeError(f"expected {' or '.join(kind.__name__ for kind in kinds)}, not {type(value).__name__}")
        return value.copied() if isinstance(value, Record) else value

    return convert


def optional(convert: Converter) -> Converter:
    return lambda value: None if value is None else convert(value)


def each(convert: Converter) -> Converter:
    """For a vector that Python sees only as a copy: appending to it changes nothing, but its items are shared."""

    def convert_all(values: Iterable[Any]) -> tuple[Any, ...]:
        if isinstance(values, dict | str):
            raise TypeError(f"expected a list, not {type(values).__name__}")
        return tuple(map(convert, values))

    return convert_all


def named(convert: Converter) -> Converter:
    return each(lambda pair: (one_of(str)(pair[0]), convert(pair[1])))


class Record:
    """A C++ struct: only its own fields can be set, and setting one checks the value and copies it."""

    _FIELDS: ClassVar[dict[str, Converter]] = {}
    _values: dict[str, Any]

    def __init__(self, **values: Any) -> None:
        vars(self)["_values"] = {}
        for name, value in values.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._FIELDS:
            raise Lacking(f"{type(self).__name__}.{name}")
        try:
            self._values[name] = self._FIELDS[name](value)
        except TypeError as error:
            raise TypeError(f"{type(self).__name__}.{name.lstrip('_')}: {error}") from None

    def __getattr__(self, name: str) -> Any:
        if name not in self._FIELDS:
            raise Lacking(f"{type(self).__name__}.{name}")
        value = self._values[name]
        return list(value) if type(value) is tuple else value

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._values == vars(other)["_values"]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._values.items())})"

    def copied(self: R) -> R:
        copy = object.__new__(type(self))
        Record.__init__(copy, **self._values)
        return copy


class Explained:
    """Names what the look-alike lacks, where Python would say only that an attribute is missing."""

    def __getattr__(self, name: str) -> Any:
        raise Lacking(f"{type(self).__name__}.{name}")
