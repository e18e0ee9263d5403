"""A program as tt-metal's profiler describes it. By that, a file's ops are paired with a script's programs."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple, TypeVar

from xbench.hardware.program import Compute, Kernel

T = TypeVar("T")
Tensor = tuple[Sequence[int], str]  # its shape, and its form, such as "bfloat16 tile dram interleaved"


class Signature(NamedTuple):
    inputs: Sequence[Tensor] = ()
    outputs: Sequence[Tensor] = ()  # of a stock op, only its last program has them
    compute: Sequence[str] = ()  # the names of kernels' files
    movement: Sequence[str] = ()
    cores: int | None = None
    fidelity: str = ""
    attributes: str = ""  # only a file gives them

    @property
    def kernels(self) -> frozenset[str]:
        return frozenset((*self.compute, *self.movement))

    @property
    def shapes(self) -> frozenset[tuple[int, ...]]:
        """The profiler gives every tensor four dimensions."""
        return frozenset(tuple(dropwhile(lambda size: size == 1, shape)) for shape, _ in (*self.inputs, *self.outputs))

    def to_json(self) -> str:
        return json.dumps({name: value for name, value in self._asdict().items() if value}, separators=(",", ":"))


@lru_cache(maxsize=1 << 14)
def read_signature(text: str | None) -> Signature:
    return Signature(**json.loads(text or "{}"))


def signature_of(kernels: Sequence[Kernel], inputs: Iterable[Tensor], outputs: Iterable[Tensor] = ()) -> Signature:
    computing = [(kernel, kernel.config) for kernel in kernels if isinstance(kernel.config, Compute)]
    return Signature(
        list(inputs),
        list(outputs),
        sorted({kernel.source.name for kernel, _ in computing}),
        sorted({kernel.source.name for kernel in kernels if not isinstance(kernel.config, Compute)}),
        len({core for kernel in kernels for core in kernel.cores}),
        next((config.fidelity for _, config in computing), ""),
    )


class Launched(NamedTuple):
    signature: Signature
    region: str | None
    launches: int


def counterparts(a: Mapping[T, Launched], b: Mapping[T, Launched]) -> dict[T, T]:
    """For each of B's programs that A has too, A's. Both are in order of first launch.

    The two name ops differently, and the tensors within an op that launches several programs are known only to the
    profiler. So the surest likeness is tried first. Programs that look alike pair in order, if their counts agree.
    """
    found: dict[T, T] = {}
    likenesses: tuple[Callable[[Signature], Hashable], ...] = (
        lambda it: it.shapes and (it.kernels, it.shapes),
        lambda it: it.outputs and it.shapes,
        lambda it: it.kernels and (it.kernels, it.cores),
    )
    for likeness in likenesses:
        alike: dict[Hashable, tuple[list[T], list[T]]] = defaultdict(lambda: ([], []))
        for position, (side, taken) in enumerate(((a, set(found.values())), (b, set(found)))):
            for program, (signature, region, _) in side.items():
                if program not in taken and (key := likeness(signature)):
                    alike[region, key][position].append(program)
        for in_a, in_b in alike.values():
            counts_agree = [a[each].launches for each in in_a] == [b[each].launches for each in in_b]
            if counts_agree or len(in_a) == len(in_b) == 1:
                both = zip(in_a, in_b, strict=True)
                found |= {ours: theirs for theirs, ours in both if _may_be_one(a[theirs].signature, b[ours].signature)}
    return found


def _may_be_one(a: Signature, b: Signature) -> bool:
    return not (a.outputs and b.outputs) or math.prod(a.outputs[0][0]) == math.prod(b.outputs[0][0])
