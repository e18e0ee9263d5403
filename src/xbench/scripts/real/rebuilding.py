"""ttnn builds a kernel once in a process, even if its files change. So a changed one gets a define that is new."""

import ttnn

from xbench.devices.ttnn import abilities
from xbench.devices.ttnn.descriptors import DIGEST_DEFINE, copy_of
from xbench.digests import digest_of
from xbench.scripts.reading import Call


class Rebuilder:
    def __init__(self) -> None:
        self._first_digests: dict[str, str] = {}

    def current(self, descriptor: ttnn.ProgramDescriptor, call: Call) -> ttnn.ProgramDescriptor:
        """The descriptor itself, unless ttnn would run an earlier build of one of its kernels."""
        placed = [number for number, kernel in enumerate(descriptor.kernels) if kernel.core_ranges.num_cores()]
        changed = {}
        for number, kernel in zip(placed, call.program.kernels, strict=True):
            names = not abilities.can("cache keys") and kernel.named_args
            digest = digest_of(kernel.digest, getattr(kernel.config, "bfp8_pack_precise", None), names)
            if self._first_digests.setdefault(descriptor.kernels[number].kernel_source, digest) != digest:
                changed[number] = digest
        if not changed:
            return descriptor
        copy = copy_of(descriptor)
        for number, digest in changed.items():
            copy.kernels[number].defines = [*copy.kernels[number].defines, (DIGEST_DEFINE, digest)]
        return copy
