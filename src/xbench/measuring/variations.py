"""Running a checked launch again in the other ways that it could have gone on a card."""

from collections.abc import Sequence
from operator import methodcaller

import numpy as np

from xbench.devices.base import Observations, Variations
from xbench.errors import Fault, Hang, Mismatch
from xbench.hardware.arrays import differ
from xbench.measuring.bench import Bench

# Each takes a launch of its own to rule in or out.
MOST_READS_TRIED = 16
MOST_READS_NAMED = 3
Read = tuple[Variations, int]  # a place that read bytes which nothing had written, with its step


class Variants:
    """Of the launch that `bench` has just run, and whose steps it has `observed`."""

    def __init__(self, bench: Bench, observed: Sequence[Observations], seeds: Sequence[int], verify: bool) -> None:
        self._bench, self._observed = bench, observed
        variations = [seen.variations for seen in observed if seen.variations]
        self._reads = [(each, n) for each in variations for n in range(each.unwritten_reads)]
        self._seeds = seeds if variations else ()
        self._usual = bench.compared() if verify and (self._reads or self._seeds) else {}

    def unwritten_cause(self) -> str | None:
        """Where bytes that nothing wrote were read, if the results change when only they do."""
        reads = self._reads
        if not reads or not (effect := self._effect(reads)):
            return None
        guilty = [read for read in reads[:MOST_READS_TRIED] if len(reads) > 1 and self._effect([read])] or reads
        return f"bytes that nothing wrote {effect}: " + "\n".join(e.describe(n) for e, n in guilty[:MOST_READS_NAMED])

    def shake(self, compare: bool) -> None:
        for seed in self._seeds:
            try:
                self._bench.vary(self._bench.steps, self._observed, methodcaller("shake", seed))
                # Without a check to say how far they may move, results must keep their bits.
                if compare and not self._bench.check() and (changed := self._changed()):
                    raise Mismatch(f"{changed} come out otherwise")
            except (Fault, Hang, Mismatch) as failure:
                failure.args = (f"with random delays, which run.shake_seed={seed} replays: {failure}",)
                raise

    def _effect(self, reads: Sequence[Read]) -> str | None:
        def refill(step: Variations) -> None:
            step.refill([n for its, n in reads if its is step])

        try:
            self._bench.vary(self._bench.steps, self._observed, refill)
        except (Fault, Hang) as failure:
            return f"steer a kernel, and other values there end in a {failure.status}"
        return (changed := self._changed()) and f"reach {changed}"

    def _changed(self) -> str | None:
        now = self._bench.compared()
        for name, values in self._usual.items():
            if name not in now or values.shape != now[name].shape:
                return f"the shapes of {name}"
            if count := np.count_nonzero(differ(values, now[name])):
                return f"{count:,} of the {values.size:,} values of {name}"
        return None
