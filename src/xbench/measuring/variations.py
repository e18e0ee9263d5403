"""Running a checked launch again in the other ways that it could have gone on a card."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import methodcaller

import numpy as np

from xbench.devices.base import Observations, Variations
from xbench.errors import Fault, Hang, Mismatch
from xbench.hardware.arrays import differ
from xbench.measuring.bench import Bench

# Each takes a launch of its own to rule in or out.
MOST_READS_TRIED = 16
MOST_READS_NAMED = 3
Read = tuple[Variations, int]  # a place that read bytes which nothing had written or no tensor holds, with its step
Results = dict[str, np.ndarray]


class Variants:
    """Of the launch that `bench` has just run, and whose steps it has `observed`."""

    def __init__(self, bench: Bench, observed: Sequence[Observations], seeds: Sequence[int], verify: bool) -> None:
        self._bench, self._observed = bench, observed
        variations = [seen.variations for seen in observed if seen.variations]
        self._reads = [(each, n) for each in variations for n in range(each.unwritten_reads)]
        self._strays = [(each, n) for each in variations for n in range(len(each.stray_reads))]
        self._seeds = seeds if variations else ()
        self._usual = bench.compared() if verify and (self._reads or self._seeds) else {}
        self._verify = verify
        self.hints = partial(_all_hints, [each.hints for each in variations])

    def check_stray_reads(self) -> None:
        """Raises Fault if the results change when only the bytes do that were read outside a tensor."""
        if not self._strays:
            return

        def results() -> Results:
            return (self._bench.compared() if self._verify else {}) or self._strays[0][0].tensors()

        effect_of = partial(self._effect, "garble", results, results())
        if effect := effect_of(self._strays):
            step, n = _guilty(self._strays, effect_of)[0]
            raise Fault(f"bytes that were read out of bounds {effect}: {step.stray_reads[n]}")

    def unwritten_cause(self) -> str | None:
        """Where bytes that nothing wrote were read, if the results change when only they do."""
        effect_of = partial(self._effect, "refill", self._bench.compared, self._usual)
        if not self._reads or not (effect := effect_of(self._reads)):
            return None
        guilty = _guilty(self._reads, effect_of)
        return f"bytes that nothing wrote {effect}: " + "\n".join(e.describe(n) for e, n in guilty[:MOST_READS_NAMED])

    def shake(self, compare: bool) -> None:
        for seed in self._seeds:
            try:
                self._bench.vary(self._bench.steps, self._observed, methodcaller("shake", seed))
                # Without a check to say how far they may move, results must keep their bits.
                if compare and not self._bench.check() and (changed := _changed(self._usual, self._bench.compared())):
                    raise Mismatch(f"{changed} come out otherwise")
            except (Fault, Hang, Mismatch) as failure:
                failure.args = (f"with random delays, which run.shake_seed={seed} replays: {failure}",)
                raise

    def _effect(self, how: str, results: Callable[[], Results], usual: Results, reads: Sequence[Read]) -> str | None:
        def vary(step: Variations) -> None:
            getattr(step, how)([n for its, n in reads if its is step])

        try:
            self._bench.vary(self._bench.steps, self._observed, vary)
        except (Fault, Hang) as failure:
            return f"steer a kernel, and other values there end in a {failure.status}"
        return (changed := _changed(usual, results())) and f"reach {changed}"


def _all_hints(steps: Sequence[Callable[[], list[str]]]) -> list[str]:
    return list(dict.fromkeys(hint for hints in steps for hint in hints()))


def _guilty(reads: Sequence[Read], effect_of: Callable[[Sequence[Read]], str | None]) -> Sequence[Read]:
    return [read for read in reads[:MOST_READS_TRIED] if len(reads) > 1 and effect_of([read])] or reads


def _changed(usual: Results, now: Results) -> str | None:
    for name, values in usual.items():
        if name not in now or values.shape != now[name].shape:
            return f"the shapes of {name}"
        if count := np.count_nonzero(differ(values, now[name])):
            return f"{count:,} of the {values.size:,} values of {name}"
    return None
