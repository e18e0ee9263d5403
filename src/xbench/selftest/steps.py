"""The self-test's runs. They go through the runner as any experiment does, so locks, workers and rows are tried too."""

from collections.abc import Callable, Iterator, Sequence

from xbench.devices.ttnn import trial
from xbench.emu.model.chip import CHIPS
from xbench.selftest import verdicts
from xbench.selftest.verdicts import Row, Verdict

Run = Callable[..., list[Row]]  # takes the words of a command line
# Simulators are slow.
SMALL = ("size=[2,2]",)
SHORT = ("cycles=5000",)
NOC = ("+exp=noc", "op=write,read", "memory=l1,dram_sharded", "peer_x=1", "peer_y=1", "peer_w=1", "peer_h=1", "banks=1")


def self_test(run: Run, device: Sequence[str], kind: str) -> Iterator[Verdict]:
    """`device` are the overrides that choose it, and `kind` is what they come to."""
    small, short = (SMALL, SHORT) if kind == "sim" else ((), ())
    rows = run("+exp=selftest_copy,selftest_multicast,selftest_matmul", *device, *small, "time=0")
    for row in rows:
        yield verdicts.of_results(row["exp"].removeprefix("selftest_"), row)

    [clocks] = run("+exp=selftest_clocks", *device, *small, "time=0")
    yield verdicts.of_offsets(clocks)
    for method, words in _methods(kind, rows[0]["dispatch"]).items():
        [row] = run(*words, *device, *small, *short)
        yield verdicts.of_wait(f"time by {method}", row)
        if method == "stamps":
            yield verdicts.of_skew(row)
    # On a card, enough launches for their count of cycles to show its frequency.
    [row] = run("+exp=selftest_in_place", *device, *short, "reps=200")
    yield verdicts.of_wait("relaunch in place", row)
    if kind == "ttnn":
        yield verdicts.of_frequency(row)

    measured = run(*NOC, *device)
    modelled = measured if kind == "emu" else run(*NOC, "device=emu", f"device.chip={_nearest_chip(rows[0])}")
    yield from map(verdicts.of_noc, measured, modelled)


def _methods(kind: str, dispatch: str) -> dict[str, list[str]]:
    wait, timer = "+exp=selftest_wait", "+exp=selftest_timer"
    if kind == "sim":
        return {"stamps": [wait]}
    if kind == "emu":
        return {"model": [wait], "timer": [timer]}
    methods = {"stamps": [wait], "trace": [wait, "device.timing=trace"], "timer": [timer]}
    methods["timer"] += ["size=[1,1]"] if dispatch == "slow" else []
    return methods | ({"profiler": [wait, "prof=1"]} if trial.try_ttnn().has_profiler else {})


def _nearest_chip(row: Row) -> str:
    """The timed cores and bank are near the corner, where the cards of an architecture are alike."""
    return next(name for name, chip in CHIPS.items() if chip.arch.name == row["arch"])
