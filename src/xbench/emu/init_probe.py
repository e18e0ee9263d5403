"""Tells the check of vector inits what an init would set, where the kernel has not called it."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

from xbench.emu._core import ANY_OPTION
from xbench.emu.toolchain import vector_api, zig
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import PointFailure
from xbench.hardware.program import Program

Settings = list[tuple[int, int]]  # each piece of the vector unit's state that an init sets, with its value

_SOURCE = zig.HERE / "init_probe.cpp"
# What an init makes of this is unlike what any other sets.
_ARGUMENT = "0x3F9D70A4"


class InitProbe:
    """An init goes by its number, and by its options: the values of its template's parameters, or ANY_OPTION."""

    def __init__(self, program: Program, tree: TtMetal, run: Callable[[Program, int], Settings | None]) -> None:
        """`run` launches a program, and gives what the last init on one of its threads has set."""
        self._program, self._tree, self._run = program, tree, run
        self._probed = functools.cache(self._probe)

    def name(self, number: int, options: Sequence[int]) -> str:
        _, init = vector_api.inits(self._tree.root)[number]
        given = [
            f"{each.name} = {str(bool(value)).lower() if each.type == 'bool' else value}"
            for each, value in zip(init.options, options, strict=False)
            if value != ANY_OPTION
        ]
        return f"{init.name} with {' and '.join(given)}" if given else init.name

    def settings(self, site: Any, number: int, options: Sequence[int]) -> Settings | None:
        """None if the init cannot be built or run alone."""
        return self._probed(site.kernel, site.thread, number, tuple(options))

    def _probe(self, kernel: int, thread: int, number: int, options: tuple[int, ...]) -> Settings | None:
        header, init = vector_api.inits(self._tree.root)[number]
        original = self._program.kernels[kernel]
        probed = {"THREAD": str(thread), "HEADER": f'"{header}"', "CALL": _call(init, options)}
        probe = replace(
            original,
            source=_SOURCE,
            root=None,
            digest="",
            cores=original.cores[:1],
            defines={**original.defines, **{f"XBENCH_PROBED_{name}": text for name, text in probed.items()}},
            compile_args=(),
            named_args={},
            runtime_args={},
        )
        try:
            return self._run(Program((probe,)), thread)
        except PointFailure:
            return None


def _call(init: vector_api.Function, options: Sequence[int]) -> str:
    """A default may refer to the options before it, so each gets its name."""
    declarations = "".join(
        f"constexpr auto {each.name} = static_cast<{each.type}>({each.default if value == ANY_OPTION else value}); "
        for each, value in zip(init.options, chain(options, repeat(ANY_OPTION)), strict=False)
    )
    template = f"<{', '.join(each.name for each in init.options)}>" if init.options else ""
    return f"{declarations}{init.name}{template}({', '.join(_ARGUMENT for each in init.arguments if not each.default)})"
