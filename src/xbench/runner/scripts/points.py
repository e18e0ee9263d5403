"""The points of `xbench script` and of `pytest --xbench`."""

import shlex
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from xbench.config.point import Point
from xbench.config.sweep import Sweep


@dataclass(frozen=True)
class Tests(Point):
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
