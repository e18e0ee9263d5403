"""Where a check gives way: at a comment such as `// xbench: unchecked race`, and in tt-metal's own kernels."""

import re
from collections.abc import Sequence

from xbench.emu._core import CHECKS
from xbench.emu.places import path_of, text_at
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import CompileError, suggest
from xbench.hardware.program import Kernel

WAIVER = re.compile(r"(?://|/\*).*?\bxbench:\s*unchecked\b[\s=:\[(]*(\w+(?:\s*,\s*\w+)*)")


# These are about the order of a kernel's own calls. The others can be the fault of the args that it was given.
OF_THE_CODE = frozenset(
    [
        "read_barrier",
        "write_source",
        "race",
        "lost_signal",
        "passed_value",
        "left_state",
        "l1_cache",
        "in_flight",
        "inline_write",
        "cb_capacity",
        "cb_pop",
        "mailbox",
        "compute_init",
        "compute_registers",
        "compute_tiles",
    ]
)


def excused_at(places: Sequence[str], kernel: Kernel, tree: TtMetal) -> frozenset[str]:
    if kernel.is_stock:
        return frozenset(CHECKS)
    files = (kernel.source, *(path_of(place.rpartition(":")[0], kernel) for place in places))
    return OF_THE_CODE if all(map(tree.has_unchanged, files)) else frozenset()


def check_bits(names: frozenset[str]) -> int:
    return sum(1 << CHECKS.index(name) for name in names)


def waived_at(place: str, kernel: Kernel) -> frozenset[str]:
    """The checks that are waived at a file:line."""
    waiver = WAIVER.search(text_at(place, kernel))
    names = frozenset(re.findall(r"\w+", waiver[1]) if waiver else ())
    for name in sorted(names - set(CHECKS)):
        raise CompileError(f"{place}: the comment waives '{name}', but there is no such check.{suggest(name, CHECKS)}")
    return names
