"""Notes on a program that the emulator runs, and that a card would not build or load."""

from collections.abc import Iterator, Sequence

from xbench.emu.cures import ending
from xbench.emu.places import named, text_at
from xbench.emu.toolchain import Binary
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.emu.waivers import waived_at
from xbench.findings import quoted
from xbench.hardware.program import Kernel, Program

_REFUSALS_SHOWN = 10  # of one kernel


def refused(program: Program, binaries: Sequence[Sequence[Binary]], tree: TtMetal) -> Iterator[str]:
    for kernel, threads in zip(program.kernels, binaries, strict=True):
        if lines := _refused_lines(kernel, threads, tree):
            shown = list(lines.items())[:_REFUSALS_SHOWN]
            errors = "\n  ".join(f"{named(place, kernel)}: {text}" for place, text in shown)
            more = f"\n  and {len(lines) - _REFUSALS_SHOWN} more." if len(lines) > _REFUSALS_SHOWN else ""
            source = quoted((named(place, kernel), text_at(place, kernel)) for place, _ in shown)
            cure = ending("", "card_compiler")
            yield f"kernel '{kernel.name}' would not build on a card: {errors}{more}{source}{cure}"


def _refused_lines(kernel: Kernel, threads: Sequence[Binary], tree: TtMetal) -> dict[str, str]:
    """One for each line. tt-metal's own files are known to build."""
    by_line = {(file, line): text for binary in threads for file, line, text in reversed(binary.refusals)}
    return {
        f"{file}:{line}": text
        for (file, line), text in sorted(by_line.items())
        if not tree.has_unchanged((kernel.root or kernel.source.parent) / file)
        and "card_compiler" not in waived_at(f"{file}:{line}", kernel)
    }
