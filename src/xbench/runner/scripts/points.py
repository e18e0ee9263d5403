"""The points of `xbench script` and of `pytest --xbench`."""

import shlex
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from xbench.config.point import Point
from xbench.config.sweep import Sweep

# The source digests of a stored round's rows, by test and program.
Digests = Mapping[tuple[str | None, int], str]


@dataclass(frozen=True)
class ScriptPoint(Point):
    stored: Digests = field(default_factory=dict)  # if there are any, it runs from those files


@dataclass(frozen=True)
class Tests(ScriptPoint):
    """A session of pytest. Each test stands for a script."""

    args: tuple[str, ...] = ()
    python_path: tuple[str, ...] = ()
    on_exit: Callable[[int], None] = print  # gets the exit status of each process


@dataclass
class ScriptSweep(Sweep):
    args: tuple[str, ...] = ()

    def at(self, values: Mapping[str, Any], index: int = 0) -> Point:
        point = super().at(values, index)
        words = ["xbench", "script", self.file, *self.words(values)[1:], *(self.flags or ())]
        return replace(point, command=shlex.join([*words, "--", *self.args] if self.args else words))


@dataclass
class TestsSweep(Sweep):
    args: tuple[str, ...] = ()
    exit_statuses: list[int] = field(default_factory=list)

    def at(self, values: Mapping[str, Any], index: int = 0) -> Point:
        given: dict[str, Any] = vars(super().at(values, index)) | {"command": shlex.join(["pytest", *self.args])}
        return Tests(**given, args=self.args, python_path=tuple(sys.path), on_exit=self.exit_statuses.append)


@dataclass
class StoredSweep(Sweep):
    """A script's point of a stored round, or the tests of one file."""

    stored: Digests = field(default_factory=dict)
    tests: tuple[str, ...] = ()

    def at(self, values: Mapping[str, Any], index: int = 0) -> Point:
        given: dict[str, Any] = vars(super().at(values, index)) | {"stored": self.stored}
        if not self.tests:
            return ScriptPoint(**given)
        return Tests(**given, args=("-q", *self.tests), python_path=("", *sys.path[1:]), on_exit=lambda _: None)
