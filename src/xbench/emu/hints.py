"""What a kernel may do on purpose, but which could explain a launch's wrong result or hang."""

from collections.abc import Iterator, Sequence
from typing import Any

from xbench.emu.cures import ending
from xbench.emu.diagnostics import Narrator
from xbench.emu.places import named, text_at
from xbench.emu.toolchain import own_lines
from xbench.emu.toolchain.lone_values import lone_values
from xbench.emu.toolchain.recipe import THREADS
from xbench.emu.waivers import check_bits
from xbench.findings import quoted
from xbench.hardware.program import Compute, Kernel

MOST_SHOWN = 3
_SHARE_IT = "Set it on all three threads, as read_tile_value() does, or send it by mailbox_write()."


def explain(narrator: Narrator, hints: Sequence[Any]) -> list[str]:
    """`hints` are the core's. This is slow, so it is only for a launch that has failed."""
    found = []
    for hint in hints:
        waived, excused, _ = narrator.waivers(hint.finding.site)
        if not (waived | excused) & check_bits(frozenset([hint.check])):
            found.append(narrator.finding(hint.finding, hint.check))
    found += [text for kernel in narrator.program.kernels for text in _lone_values(narrator, kernel)]
    return [f"That may follow from this: {text}" for text in list(dict.fromkeys(found))[:MOST_SHOWN]]


def _lone_values(narrator: Narrator, kernel: Kernel) -> Iterator[str]:
    if not isinstance(kernel.config, Compute) or kernel.is_stock or narrator.tree.has_unchanged(kernel.source):
        return
    for value in lone_values(own_lines(kernel, narrator.info, narrator.program.cbs, narrator.tree)):
        set_at, used_at = named(value.set_at, kernel), named(value.used_at, kernel)
        yield (
            f"kernel '{kernel.name}' sets '{value.name}' at {set_at} on the {THREADS[value.setter]} thread, but not on "
            f"the {THREADS[value.user]} thread, which uses a copy of its own at {used_at}."
            + quoted([(set_at, text_at(value.set_at, kernel)), (used_at, text_at(value.used_at, kernel))])
            + ending(_SHARE_IT, None)
        )
