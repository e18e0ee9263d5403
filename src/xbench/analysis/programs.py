"""Which of a script's programs in one round is which in another."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, TypeVar

from xbench.analysis.text import stem

T = TypeVar("T")
Traits = Mapping[str, str]


# A stock op stands among the files of kernels as ttnn.add.op.
OP_SUFFIX = ".op"
# Starts the name of a trait that is one line of inline code.
LINE = "line "


class Identity(NamedTuple):
    """Programs with the same kernels and shapes are of one kind. Their traits tell those apart."""

    kernels: list[str]  # their files
    shapes: list[list[int]]  # of the tensors
    traits: dict[str, str]

    @property
    def kind(self) -> str:
        return repr((self.kernels, self.shapes))

    @property
    def name(self) -> str:
        return program_name([stem(file) for file in self.kernels], self.shapes)

    def to_json(self) -> str:
        return json.dumps(self._asdict(), separators=(",", ":"))


@lru_cache(maxsize=1 << 14)
def read_identity(text: str) -> Identity:
    return Identity(**json.loads(text))


def program_name(kernels: Sequence[str], shapes: Sequence[Sequence[int]]) -> str:
    """Such as `reader+writer 64x32 (2), 64x1`."""
    runs = [(shape, len(list(same))) for shape, same in groupby("x".join(map(str, each)) for each in shapes)]
    return f"{'+'.join(kernels)} {', '.join(shape + f' ({n})' * (n > 1) for shape, n in runs)}".rstrip()


def telling_traits(a: Sequence[Traits], b: Sequence[Traits]) -> list[str]:
    """Few traits that tell the programs of each side apart.

    Those whose values the sides share most go first. What a script loops over keeps its values from round to round,
    and what follows from that, such as the size of a CB, may have been tuned.
    """

    def classes(names: Sequence[str]) -> int:
        return sum(len({tuple(map(traits.get, names)) for traits in side}) for side in (a, b))

    shared = {}
    for name in dict.fromkeys(name for traits in (*b, *a) for name in traits) if len(a) > 1 or len(b) > 1 else ():
        in_a, in_b = ({traits.get(name) for traits in side} for side in (a, b))
        if len(in_a) > 1 or len(in_b) > 1:
            shared[name] = len(in_a & in_b) / len(in_a | in_b)
    chosen, found = list[str](), classes([])
    for name in sorted(shared, key=lambda name: -shared[name]):
        if found < len(a) + len(b) and (more := classes([*chosen, name])) > found:
            chosen, found = [*chosen, name], more
    return chosen


def named(identities: Sequence[Identity]) -> Iterator[tuple[str, Identity]]:
    """The programs of one run, each with a name that tells it from the others, and with the traits worth storing."""
    kinds: dict[str, list[dict[str, str]]] = {}
    for identity in identities:
        kinds.setdefault(identity.kind, []).append(identity.traits)
    telling = {kind: telling_traits(traits, traits) for kind, traits in kinds.items()}
    for identity in identities:
        own = telling[identity.kind]
        apart = ", ".join(f"{name}={identity.traits.get(name, '-')}" for name in own)
        kept = {name: value for name, value in identity.traits.items() if name in own or not name.startswith(LINE)}
        yield identity.name + (f" ({apart})" if apart else ""), identity._replace(traits=kept)


def partners(a: Mapping[T, Identity], b: Mapping[T, Identity]) -> dict[T, T]:
    """For each of B's programs that A has too, A's."""
    kinds: dict[str, tuple[list[T], list[T]]] = defaultdict(lambda: ([], []))
    for position, side in enumerate((a, b)):
        for program, identity in side.items():
            kinds[identity.kind][position].append(program)
    found: dict[T, T] = {}
    for in_a, in_b in kinds.values():
        names = telling_traits([a[each].traits for each in in_a], [b[each].traits for each in in_b])
        alike: dict[object, tuple[list[T], list[T]]] = defaultdict(lambda: ([], []))
        for position, (side, programs) in enumerate(((a, in_a), (b, in_b))):
            for program in programs:
                alike[tuple(map(side[program].traits.get, names))][position].append(program)
        found |= {ours[0]: theirs[0] for theirs, ours in alike.values() if len(theirs) == len(ours) == 1}
    return found
