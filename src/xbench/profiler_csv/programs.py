"""A file's launches as programs, which are named and counted as a script's are."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from xbench.analysis.medians import MIN_SAMPLES, median_error
from xbench.analysis.programs import OP_SUFFIX, Identity
from xbench.analysis.signatures import Signature
from xbench.digests import digest_of
from xbench.profiler_csv.launches import Launch

# ttnn keeps one program of these for tensors of any size, and the profiler then repeats the shapes of its first
# launch (tt-metal issue 32106).
_FOR_ANY_SIZE = re.compile("Binary|Unary|Ternary|Where|Typecast|Eltwise|GenericOp")
# A later launch is taken for the same work if its time is this close, by either measure.
ALIKE_SHARE, ALIKE_NS = 0.15, 350
# By how much one launch of a program differs from the next. docs/reference/profiler-csv.md has their source.
SPREAD_SHARE, SPREAD_US = 0.005, 0.2
LONGEST_TRAIT = 40


@dataclass
class Program:
    first: Launch
    identity: Identity
    signature: Signature
    may_mix_sizes: bool = False
    by_region: dict[str | None, list[float | None]] = field(default_factory=dict)  # each launch's microseconds


def programs_of(launches: Sequence[Launch]) -> list[tuple[int, Program, str | None]]:
    """Each with its number, once for each region, in order of first launch."""
    alike, counts = defaultdict[str, list[tuple[int, Program]]](list), defaultdict[str, int](int)
    found, total = [], 0
    for launch in launches:
        known = alike[launch.described]
        counts[launch.described] += 1
        number, program = next((each for each in known if _is_repeat(launch, each[1].first)), (total, None))
        if program is None:
            is_stale = bool(known and _FOR_ANY_SIZE.search(launch.op))
            program = _of_unknown_size(launch, counts[launch.described]) if is_stale else _as_described(launch)
            known.append((number, program))
            total += 1
        else:
            program.may_mix_sizes = bool(_FOR_ANY_SIZE.search(launch.op))
        if launch.region not in program.by_region:
            found.append((number, program, launch.region))
        program.by_region.setdefault(launch.region, []).append(launch.ns and launch.ns / 1000)
    return found


def _is_repeat(launch: Launch, first: Launch) -> bool:
    if not (launch.ns and first.ns):  # with no time, a line has no sure count of cores either
        return True
    is_as_long = abs(launch.ns - first.ns) <= max(ALIKE_NS, ALIKE_SHARE * first.ns)
    return launch.signature.cores == first.signature.cores and (is_as_long or not _FOR_ANY_SIZE.search(launch.op))


def _as_described(launch: Launch) -> Program:
    signature = launch.signature
    tensors = (*signature.inputs, *signature.outputs)
    traits = {
        "tensors": ", ".join(dict.fromkeys(form for _, form in tensors)),
        "fidelity": signature.fidelity,
        "cores": str(signature.cores),
        **{name: _short(value) for name, value in re.findall(r"'(\w+)': '(.*?)'(?=[;,}])", signature.attributes)},
        "build": f"#{launch.builds[:6]}",
        "description": f"#{launch.described[:6]}",
    }
    return Program(launch, Identity([launch.op + OP_SUFFIX], [list(shape) for shape, _ in tensors], traits), signature)


def _of_unknown_size(launch: Launch, ordinal: int) -> Program:
    """It is found again in another file by which launch of the cached program it is."""
    known = _as_described(launch).identity
    first = "x".join(map(str, known.shapes[0])) if known.shapes else "none"
    name = f"{launch.op} of unknown size (launch {ordinal} of the program for {first})"
    identity = known._replace(kernels=[name + OP_SUFFIX], shapes=[])
    return Program(launch, identity, launch.signature._replace(inputs=(), outputs=()))


def _short(value: str) -> str:
    return value if len(value) <= LONGEST_TRAIT else f"#{digest_of(value)[:6]}"


def noise_of(samples_us: Sequence[float], time_us: float) -> float:
    """The relative standard error. Most ops run once, which shows no spread, so the usual one is assumed."""
    assumed = math.hypot(SPREAD_SHARE * time_us, SPREAD_US) / math.sqrt(len(samples_us))
    if len(samples_us) >= MIN_SAMPLES:
        return max(median_error(samples_us), SPREAD_SHARE * time_us / math.sqrt(len(samples_us))) / time_us
    seen = (max(samples_us) - min(samples_us)) / 2 / math.sqrt(len(samples_us))
    return max(assumed, seen) / time_us
