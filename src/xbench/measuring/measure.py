"""The one way in which a Program is rehearsed, launched, checked, shaken and timed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xbench.devices.base import TimingRequest
from xbench.errors import CompileError, Fault, Hang, Invalid, MachineFailure, Mismatch
from xbench.measuring.bench import Bench, together
from xbench.measuring.digest import output_digest
from xbench.measuring.outcome import Outcome
from xbench.measuring.time_limit import TimeLimit
from xbench.measuring.timing import time_bench
from xbench.measuring.variations import Variants


class Method(NamedTuple):
    verify: bool
    shake_seeds: Sequence[int]
    timing: TimingRequest | None
    limit: TimeLimit


def measure(benches: Iterable[Bench], rehearsals: Iterable[Bench] | None, method: Method, outcome: Outcome) -> None:
    """Checks each bench, and times the last. `rehearsals` are the same launches on an emulator, which go first.

    It fills in `outcome` as it goes, so that a failure, which is raised, keeps its notes.
    """
    if rehearsals is not None:
        method.limit.restart(on_device=False)
        _rehearse(rehearsals, method, outcome)
    method.limit.restart()
    for bench in benches:
        observed = bench.run(bench.steps)
        outputs = bench.outputs()
        if "output_digest" not in outcome.columns:
            outcome.columns["output_digest"] = output_digest(outputs)
        variants = Variants(bench, observed, method.shake_seeds, method.verify)
        variants.check_stray_reads()
        outcome.observe(together(observed))
        if method.verify:
            _check(bench, variants, outcome)
        variants.shake(compare=method.verify)
    if method.timing and time_bench(bench, observed, method.timing, outcome) and method.verify:
        try:
            bench.check()
        except Mismatch as error:
            raise Mismatch(f"after timing: {error}", error.arrays) from None


def _check(bench: Bench, variants: Variants, outcome: Outcome) -> None:
    try:
        passed = bench.check()
    except Mismatch as error:
        causes = [cause] if (cause := variants.unwritten_cause()) else variants.hints()
        raise Mismatch("\n".join([f"{bench.when}{error}", *causes]), error.arrays) from None
    outcome.unwritten, outcome.hints = variants.unwritten_cause(), variants.hints
    if passed and outcome.unwritten:
        raise Fault(outcome.unwritten)
    outcome.verified = list(dict.fromkeys([*outcome.verified, *passed]))


def _rehearse(benches: Iterable[Bench], method: Method, outcome: Outcome) -> None:
    """Launches each program that the device would get, to see that it ends."""
    try:
        for bench in benches:
            variants = Variants(bench, bench.run(bench.steps), method.shake_seeds, method.verify)
            variants.check_stray_reads()
            if method.verify and (cause := variants.unwritten_cause()):
                raise Fault(cause)
            variants.shake(compare=False)
        if method.timing and bench.timed is not bench.steps:
            bench.run(bench.timed)
        if bench.baseline:
            bench.run(bench.baseline)
    except (Hang, Fault) as failure:
        raise type(failure)(f"preflight on the emulator kept this from the device: {failure}") from None
    except (CompileError, MachineFailure) as failure:
        reason = " ".join(str(failure).splitlines()[:2])
        outcome.note(f"No preflight, as the emulator cannot build this: {reason}")
    except Invalid:
        pass  # the device has the last word on what fits
