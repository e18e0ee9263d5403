"""Whether two launches are of one program: they are if they differ only in where their buffers are."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xbench.scripts.reading import Call, Region

# No buffer lies lower, on any chip.
LOWEST_ADDRESS = 0x10000
# What may be an address in a define, or in code that the script wrote.
LONG_NUMBER = re.compile(rb"\b(0[xX][0-9a-fA-F]{5,8}|[1-9][0-9]{4,9})[uUlL]*\b")
_OUTSIDE = -1


class Fingerprint:
    """`outline` is all of a launch but the numbers that are large enough to be addresses."""

    def __init__(self, call: Call) -> None:
        program = call.program
        outline: list[object] = [program.semaphores, *(replace(cb, tensor=cb.tensor and "some") for cb in program.cbs)]
        numbers: list[int] = []
        for kernel, source in zip(program.kernels, call.sources, strict=True):
            args = kernel.compile_args, kernel.named_args.values(), kernel.common_args, *kernel.runtime_args.values()
            pieces = [
                LONG_NUMBER.split(text)
                for text in (*sorted(source.generated.values()), *map(str.encode, kernel.defines.values()))
            ]
            numbers += itertools.chain(*args, (int(number, 0) for text in pieces for number in text[1::2]))
            outline += [
                (kernel.config, kernel.cores, kernel.opt_level, *kernel.defines, *kernel.named_args),
                (*kernel.runtime_args, *map(len, args)),
                (source.of_ttnn, *source.kept.items(), *(tuple(text[::2]) for text in pieces)),
            ]
        words = np.array(numbers, np.int64)
        self.outline = (*outline, np.minimum(words, LOWEST_ADDRESS).tobytes())
        self.large = words[words >= LOWEST_ADDRESS]
        self._offsets = [self._offsets_in(call.regions, memory) for memory in ("dram", "l1")]

    def _offsets_in(self, regions: Sequence[Region], memory: str) -> np.ndarray:
        """How far into a buffer each large number points."""
        offsets = np.full_like(self.large, _OUTSIDE)
        for spec, placement in regions:
            if spec.memory == memory:
                into = self.large - placement.address
                offsets = np.where((into >= 0) & (into < placement.bank_bytes), into, offsets)
        return offsets

    def matches(self, other: "Fingerprint") -> bool:
        """For two of one outline. A size may look like an address, so a number that stays the same also matches."""
        alike = self.large == other.large
        for ours, theirs in zip(self._offsets, other._offsets, strict=True):
            alike |= (ours == theirs) & (ours != _OUTSIDE)
        return bool(alike.all())

    def points_into(self, region: Region) -> bool:
        return bool((self._offsets_in([region], region.spec.memory) != _OUTSIDE).any())


def reachable(call: Call) -> list[Region]:
    """The operands' buffers, and any other that kernels are told of."""
    fingerprint, under_cbs = Fingerprint(call._replace(regions=())), {cb.tensor for cb in call.program.cbs}
    given = {operand.place for operand in call.operands}
    return [r for r in call.regions if r.place in given or r.spec.name in under_cbs or fingerprint.points_into(r)]
