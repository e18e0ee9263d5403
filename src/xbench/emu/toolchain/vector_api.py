"""Reads a tree's compute API for its vector functions, and pairs each with its init by their names."""

import functools
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_INCLUDED_FROM = "tt_metal/hw/inc"
HEADERS = f"{_INCLUDED_FROM}/api/compute/**/*.h"

_COMMENT = re.compile(r"/(?:/[^\n]*|\*[^*]*\*+(?:[^/*][^*]*\*+)*/)")
_DEFINITION = re.compile(r"ALWI void (\w+)\(([^;{}]*)\)\s*\{")
_TEMPLATE = re.compile(r"template\s*<([^;{}]*?)>\s*(?:\[\[[^\]]*\]\]\s*)*$")
_BRACE = re.compile(r"[{}]")
_THREADS = {"MATH": 1, "PACK": 2}


class Parameter(NamedTuple):
    type: str
    name: str
    default: str


class Function(NamedTuple):
    name: str
    options: tuple[Parameter, ...]  # its template's
    arguments: tuple[Parameter, ...]
    threads: int  # a bit for each that it runs on
    start: int  # of its body, in the header's text

    @property
    def is_init(self) -> bool:
        return "init" in self.name.split("_")

    @property
    def number(self) -> int:
        """What stands for an init in a trap. It is never 0."""
        return zlib.crc32(self.name.encode()) % 0xFFFF + 1

    @property
    def words(self) -> frozenset[str]:
        return _words(self.name)


def pairs_in(header: str) -> list[tuple[Function, Function | None]]:
    """Each function with its init, and each init with itself or the one of which it is a variant."""
    functions = list(_functions_in(header))
    inits = [each for each in functions if each.is_init]
    needed = {each: _init_of(each, inits) for each in functions if not each.is_init}
    # quant_uint8_tile_init has no function of its own: it sets quant_tile up in another way.
    in_use = [init for init in dict.fromkeys(needed.values()) if init]
    return [(each, (_named_within(each, in_use) or each) if each.is_init else needed[each]) for each in functions]


@functools.cache
def inits(root: Path) -> dict[int, tuple[str, Function]]:
    """A tree's inits by number, each with the name by which its header is included."""
    return {
        function.number: (str(path.relative_to(root / _INCLUDED_FROM)), function)
        for path in sorted(root.glob(HEADERS))
        for function in _functions_in(path.read_text("utf-8", "surrogateescape"))
        if function.is_init
    }


def _functions_in(header: str) -> Iterator[Function]:
    """Those that drive the vector unit alone."""
    code = _COMMENT.sub(lambda comment: " " * len(comment[0]), header)
    for found in _DEFINITION.finditer(code):
        body = _body(code, found.end())
        threads = sum(1 << thread for macro, thread in _THREADS.items() if f"{macro}(" in body)
        if threads and "sfpu" in body.lower() and "UNPACK(" not in body:
            template = _TEMPLATE.search(code, code.rfind("}", 0, found.start()) + 1, found.start())
            options = _parameters(template[1] if template else "")
            yield Function(found[1], options, _parameters(found[2]), threads, found.end())


def _init_of(function: Function, inits: list[Function]) -> Function | None:
    """Failing one that is named after it, that is the header's only init, or the one whose name is the most like."""
    if named := _named_within(function, inits):
        return named
    inits = [init for init in inits if init.threads & function.threads]
    alike = [init for init in inits if len(inits) == 1 or len(init.words & function.words) > 1]
    return max(alike, key=lambda init: len(init.words & function.words), default=None)


def _named_within(function: Function, inits: list[Function]) -> Function | None:
    named = [init for init in inits if init.threads & function.threads and init.words <= function.words]
    return max(named, key=lambda init: (len(init.words), init == function), default=None)


@functools.cache
def _words(name: str) -> frozenset[str]:
    return frozenset(name.split("_")) - {"init", "tile", "tiles"}


def _body(code: str, start: int) -> str:
    depth = 1
    for brace in _BRACE.finditer(code, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return code[start : brace.start()]
    return ""


def _parameters(text: str) -> tuple[Parameter, ...]:
    parameters = []
    for each in filter(str.strip, re.split(r",(?![^(<]*[)>])", text)):
        declaration, _, default = " ".join(each.split()).partition("=")
        kind, _, name = declaration.strip().rpartition(" ")
        parameters.append(Parameter(kind, name, default.strip()))
    return tuple(parameters)
