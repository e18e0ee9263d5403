"""Running a checked launch again in the other ways that it could have gone on a card."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from xbench.devices.base import Observations, Variations
from xbench.errors import Fault, Hang, Mismatch
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.steps import Steps
from xbench.experiment.verifying.checks import compared_values, run_checks
from xbench.experiment.verifying.unwritten import differ
from xbench.runner.worker.bench import Bench

# Each takes a launch of its own to rule in or out.
MOST_READS_TRIED = 16
MOST_READS_NAMED = 3

Read = tuple[Variations, int]  # a place that read bytes which nothing had written, with its step


class Reruns:
    """Of a launch that `bench` has just run, and whose steps it has `observed`."""

    def __init__(self, bench: Bench, launch: Launch, steps: Steps, observed: Sequence[Observations]) -> None:
        self._bench, self._launch, self._steps, self._observed = bench, launch, steps, observed
        self._variations = [seen.variations for seen in observed if seen.variations]
        self._relaunch = lambda other: bench.run(other, steps)

    def check(self, when: str) -> list[str]:
        """Runs the checks, and gives their names. `when` starts the message of a mismatch."""
        try:
            verified = run_checks(self._launch, self._relaunch)
        except Mismatch as error:
            cause = self._unwritten_cause()
            raise Mismatch(f"{when}{error}\n{cause}" if cause else f"{when}{error}", error.arrays) from None
        self.follow_unwritten()
        return verified

    def follow_unwritten(self) -> None:
        if cause := self._unwritten_cause():
            raise Fault(cause)

    def _unwritten_cause(self) -> str | None:
        """Where bytes that nothing wrote were read, if they reach a check: if its values change when only they do."""
        reads = [(each, n) for each in self._variations for n in range(each.unwritten_reads)]
        if not reads or not (usual := compared_values(self._launch)):
            return None
        self._launch.read_all()
        if not (effect := self._effect(reads, usual)):
            return None
        guilty = [read for read in reads[:MOST_READS_TRIED] if len(reads) > 1 and self._effect([read], usual)] or reads
        return f"{effect}: " + "\n".join(each.describe(n) for each, n in guilty[:MOST_READS_NAMED])

    def shake(self, times: int, first_seed: int | None, verify: bool) -> None:
        """A seed alone replays one launch."""
        seeds = range(1, times + 1) if first_seed is None else range(first_seed, first_seed + max(times, 1))
        if seeds and self._variations:
            self._launch.read_all()
            for seed in seeds:
                self._shake_once(seed, verify)

    def _shake_once(self, seed: int, verify: bool) -> None:
        try:
            shaken = self._rerun(lambda each: each.shake(seed))
            if verify:
                run_checks(shaken, self._relaunch)
        except (Fault, Hang, Mismatch) as failure:
            failure.args = (f"with random delays, which run.shake_seed={seed} replays: {failure}",)
            raise

    def _effect(self, reads: Sequence[Read], usual: Mapping[str, np.ndarray]) -> str | None:
        try:
            other = compared_values(self._rerun(lambda each: each.refill([n for its, n in reads if its is each])))
        except (Fault, Hang) as failure:
            return f"bytes that nothing wrote steer a kernel, and other values there end in a {failure.status}"
        for name, values in usual.items():
            if name not in other or values.shape != other[name].shape:
                return f"bytes that nothing wrote decide what check '{name}' compares"
            if count := np.count_nonzero(differ(values, other[name])):
                return f"bytes that nothing wrote reach {count:,} of the {values.size:,} values of check '{name}'"
        return None

    def _rerun(self, vary: Callable[[Variations], None]) -> Launch:
        self._bench.upload(self._launch)
        self._bench.vary(self._steps, self._observed, vary)
        return self._launch.again()
