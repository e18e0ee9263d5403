"""Notes on a program that the emulator runs, and that a card would not build or load."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from xbench.emu.cures import ending
from xbench.emu.diagnostics import Narrator
from xbench.emu.places import named, path_of, text_at
from xbench.emu.toolchain import Binary, build_as_small_as_a_card
from xbench.emu.waivers import waived_at
from xbench.findings import quoted
from xbench.hardware import ttnn_words
from xbench.hardware.program import ARG_BYTES, CB_BYTES, RING_BYTES, SEMAPHORE_BYTES, Kernel, Program
from xbench.hardware.tensors import Core, round_up

_REFUSALS_SHOWN = 10  # of one kernel
_ALIGNMENT = 16


def card_notes(narrator: Narrator, unchecked: frozenset[str]) -> Iterator[str]:
    """A stock op's program is known to build and to fit."""
    if not all(kernel.is_stock for kernel in narrator.program.kernels):
        for check, find in (("card_compiler", _refused), ("program_size", _too_large)):
            yield from (note + ending("", check) for note in (() if check in unchecked else find(narrator)))


def _refused(narrator: Narrator) -> Iterator[str]:
    for kernel, threads in zip(narrator.program.kernels, narrator.binaries, strict=True):
        refusals = sorted(each for binary in threads for each in binary.refusals)
        by_place = {
            f"{file}:{line}": text
            for file, line, text in refusals
            if not narrator.tree.has_unchanged(path_of(file, kernel))
        }
        places = [place for place in by_place if "card_compiler" not in waived_at(place, kernel)]
        if shown := places[:_REFUSALS_SHOWN]:
            errors = "\n  ".join(f"{named(place, kernel)}: {by_place[place]}" for place in shown)
            more = f"\n  and {len(places) - len(shown)} more." if places != shown else ""
            source = quoted((named(place, kernel), text_at(place, kernel)) for place in shown)
            yield f"kernel '{kernel.name}' would not build on a card: {errors}{more}{source}"


def _too_large(narrator: Narrator) -> Iterator[str]:
    """Our code is only about as large as that of a card's compiler, so these are not errors."""
    program, info = narrator.program, narrator.info
    code = [_code_bytes(threads) for threads in narrator.binaries]
    for kernel, size in zip(program.kernels, code, strict=True):
        if kernel.config.processor == "ncrisc" and size > (limit := info.arch.ncrisc_code_bytes or size):
            yield (
                f"kernel '{kernel.name}' has about {size:,} bytes of code, and {info.arch.label}'s NCRISC runs from "
                f'{limit:,}. On a card, ttnn would say that it "{ttnn_words.code_too_large(limit)}".'
            )
    # The ring grows by all that `worker_l1_size` leaves.
    room, other = RING_BYTES + info.cb_base - info.arch.cb_base, _config_bytes(program)
    if other + sum(code) < room:
        return
    code = [_code_bytes(build_as_small_as_a_card(kernel, program, info, narrator.tree)) for kernel in program.kernels]
    [(core, most)] = _by_core(zip(program.kernels, code, strict=True)).most_common(1)
    if other + most >= room:
        sizes = (
            f"{size:,} for '{each.name}'"
            for each, size in zip(program.kernels, code, strict=True)
            if core in each.cores
        )
        yield (
            f'On a card, ttnn would say about this: "{ttnn_words.program_too_large(other + most, room)}". '
            f"On core {core}, the bytes of code are {', '.join(sizes)}. Args, semaphores and CBs take {other:,}."
        )


def _code_bytes(threads: Sequence[Binary]) -> int:
    return sum(round_up(binary.bytes_on_a_card, _ALIGNMENT) for binary in threads)


def _config_bytes(program: Program) -> int:
    """Each part has the same place on all cores, so it takes what the core with the most of it needs."""
    args = _by_core((kernel, _args_bytes(kernel)) for kernel in program.kernels)
    semaphores = max((each.id + 1 for each in program.semaphores), default=0)
    cbs = max((cb.index + 1 for cb in program.cbs), default=0)
    return max(args.values(), default=0) + semaphores * SEMAPHORE_BYTES + cbs * CB_BYTES


def _args_bytes(kernel: Kernel) -> int:
    own = max(map(len, kernel.runtime_args.values()), default=0)
    return round_up(ARG_BYTES * own, _ALIGNMENT) + round_up(ARG_BYTES * len(kernel.common_args), _ALIGNMENT)


def _by_core(sizes: Iterable[tuple[Kernel, int]]) -> Counter[Core]:
    return sum((Counter(dict.fromkeys(kernel.cores, size)) for kernel, size in sizes), Counter())
