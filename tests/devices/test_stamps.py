"""Stamps on the emulator, which knows the true time, with its cores' clocks far apart."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from tests import rig
from tests.devices.stand_ins.emulated_card import skewed_epochs
from tests.devices.stand_ins.tensor_pad import TensorPad, pad_tensor, stamp
from xbench.devices.base import TimingRequest
from xbench.devices.clock import ClockLog, Tick
from xbench.devices.own_kernels import own_kernel
from xbench.devices.stamps.offsets import measure_offsets
from xbench.devices.stamps.pad import PAD_WORDS
from xbench.devices.stamps.reading import Stamped, decode
from xbench.devices.stamps.stopwatch import Stopwatch
from xbench.emu.device import Emulator
from xbench.emu.model.chip import CHIPS
from xbench.errors import Invalid
from xbench.hardware.program import READER, WRITER, Compute, Program
from xbench.hardware.tensors import Core

# What the stamps add, and what the offsets are good to.
CYCLES = 40
HOP = CHIPS["p150"].costs["start_hop"]
INCLUDES = '#ifdef COMPILE_FOR_TRISC\n#include "api/compute/common.h"\n#endif\n'
WAIT = "void kernel_main() { riscv_wait(get_arg_val<uint32_t>(0)); riscv_wait(get_arg_val<uint32_t>(1)); }"


class Bench:
    def __init__(self, folder, chip="p150", seed=0, dispatch="worker"):
        self.info, self.folder = replace(CHIPS[chip].info(), dispatch=dispatch), folder
        self.epochs = skewed_epochs(self.info, seed)
        self.device = Emulator(CHIPS[chip], self.info, epochs=self.epochs)
        self.pad = TensorPad(self.device.allocate([pad_tensor(self.info)]), self.info)
        self.request = TimingRequest(reps=1, budget_s=1, profile=False, file_stem=folder / "point")

    def kernel(self, text, config, args):
        (source := self.folder / f"k{len(text)}.cpp").write_text(f"{INCLUDES}{text}")
        return own_kernel(source, config, tuple(args), runtime_args=args)

    def stamp(self, program):
        return stamp(program, self.device, self.pad, self.folder)

    def time(self, stamped, launch=None, mhz=1.0, **request):
        stopwatch = Stopwatch(self.pad, self.info, launch or self.device.launch)
        return stopwatch.time(stamped, None, replace(self.request, **request), ClockLog(None, mhz))

    def true_cycles(self, program):
        return self.device.time(program, None, self.request).samples_us[0] * self.info.clock_mhz


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("stamps")


@pytest.mark.parametrize("chip", rig.CHIPS)
def test_offsets_are_measured_on_the_whole_grid(folder, chip):
    bench = Bench(folder, chip)
    cores = sorted(bench.epochs)
    true = np.array([bench.epochs[core] - bench.epochs[cores[0]] for core in cores])
    assert np.abs(measure_offsets(cores, bench.pad, bench.info, bench.device.launch) - true).max() <= 5


@pytest.mark.parametrize("seed", range(4))
def test_the_time_is_from_the_first_start_to_the_last_end_of_any_processor(folder, seed):
    bench, rng = Bench(folder, seed=seed), np.random.default_rng(seed)
    cores = [Core(int(n % 12), int(n // 12)) for n in rng.choice(120, 12, replace=False)]
    configs = (READER, WRITER, Compute())
    waits = [{core: (int(rng.integers(20_000)), 0) for core in cores[n : n + 8]} for n in (0, 2, 4)]
    program = Program(tuple(bench.kernel(WAIT, *each) for each in zip(configs, waits, strict=True)))
    assert bench.time(bench.stamp(program)).samples_us[0] == pytest.approx(bench.true_cycles(program), abs=CYCLES)


@pytest.mark.slow
def test_a_launch_may_last_longer_than_the_low_word_takes_to_wrap(folder):
    bench = Bench(folder)
    program = Program((bench.kernel(WAIT, READER, {Core(0, 0): (5, 5), Core(3, 3): (3 * 2**30, 3 * 2**30)}),))
    assert bench.time(bench.stamp(program)).samples_us[0] == pytest.approx(6 * 2**30 + 6 * HOP, abs=100)


def test_under_slow_dispatch_the_time_leaves_out_the_hosts_starting_of_core_after_core(folder):
    times = {}
    for dispatch in ("worker", "slow"):
        bench = Bench(folder, dispatch=dispatch)
        cores = {Core(x, 1): (2000, 0, 3000 * x) for x in range(6)}
        stamped = bench.stamp(Program((bench.kernel(WAIT, READER, cores),)))
        [program] = stamped.launch.args
        text = program.kernels[0].source.read_text().replace("void kernel_main() {\n", "void on_time() {\n")
        late = text + "void kernel_main() { riscv_wait(get_arg_val<uint32_t>(2)); on_time(); }"
        staggered = Program((bench.kernel(late, READER, cores),))
        timing = bench.time(stamped._replace(launch=partial(bench.device.launch, staggered)))
        times[dispatch], seen = timing.samples_us[0], timing.observations
        skew = 15_000 + 5 * HOP if dispatch == "worker" else 0
        assert seen.counters["start_skew_cycles"] == pytest.approx(skew, abs=CYCLES)
        assert bool(seen.notes) == (dispatch == "worker")
    assert times == pytest.approx({"worker": 17_000 + 5 * HOP, "slow": 2000}, abs=2 * CYCLES)


@pytest.mark.parametrize("word", ["0", "0xFFDEFFAD", "n * 0x9E3779B9"])
def test_stamps_that_a_kernel_wrote_over_give_no_time(folder, word):
    bench = Bench(folder)
    text = f"""void kernel_main() {{
        for (uint32_t n = 0; n < 6; ++n) reinterpret_cast<volatile uint32_t*>(get_arg_val<uint32_t>(0))[n] = {word};
    }}"""
    program = Program((bench.kernel(text, WRITER, {Core(1, 0): (bench.pad.address,)}),))
    with pytest.raises(Invalid, match=r"on core \(1, 0\) are missing or were written over"):
        bench.time(bench.stamp(program))


def test_an_end_stamp_and_its_clock_may_be_of_one_cycle():
    pads = np.zeros((1, PAD_WORDS), np.uint32)
    pads[0, 12:18] = 8229, 0, 8235, 8401, 8401, 0
    assert decode(Stamped(print, {(Core(0, 0), "trisc"): "tilize"}), pads, np.zeros(1, int)).cycles == 166


def test_clocks_that_move_apart_give_no_time(folder):
    bench = Bench(folder)
    stamped = bench.stamp(Program((bench.kernel(WAIT, READER, {Core(0, 0): (99, 0), Core(1, 0): (99, 0)}),)))
    slips = iter([0, 500])

    def launch_with_a_slip(program):
        bench.device.launch(program)
        words = bench.pad.read([Core(1, 0)])
        words[0, 2:9] += next(slips)
        bench.pad.write([Core(1, 0)], words)

    with pytest.raises(Invalid, match="moved 500 cycles apart"):
        bench.time(stamped, launch_with_a_slip)


def test_a_profile_is_a_timeline_of_cores_at_the_cards_clock(folder):
    bench = Bench(folder)
    program = Program((bench.kernel(WAIT, READER, {Core(0, 0): (8000, 0), Core(5, 2): (16_000, 0)}),))
    timing = bench.time(bench.stamp(program), mhz=800, profile=True)
    events = json.loads(timing.observations.files["timeline"].read_text())["traceEvents"]
    names = {event["pid"]: event["args"]["name"] for event in events if event["name"] == "process_name"}
    lasted = {names[event["pid"]]: event["dur"] for event in events if event["ph"] == "X"}
    assert lasted == pytest.approx({"measured core (0, 0)": 10, "measured core (5, 2)": 20}, rel=0.01)
    assert timing.samples_us[0] == pytest.approx(20, rel=0.01)
    spans = json.loads(timing.observations.files["spans"].read_text())
    lasted = {(x, y): end - start for x, y, start, end in spans["cores"]}
    assert spans["timing"] == "measured" and lasted == pytest.approx({(0, 0): 8000, (5, 2): 16_000}, rel=0.01)


@pytest.mark.parametrize("point", [("+exp=bcast2", "sb=16384"), ("+exp=bres", "height=4", "width=16", "reader=v2")])
def test_a_run_on_a_card_with_skewed_clocks_gives_the_emulators_time(machine, user, point):
    machine.add(1, 0)
    machine.set_clock(675)
    [modelled], [measured] = (user.xbench(*point, "reps=1", f"device={kind}").rows for kind in ("emu", "ttnn"))
    assert (measured["status"], measured["timing"], measured["xb_clock_mhz"]) == ("ok", "stamps", 675)
    # The wrappers' own code starts each processor a little later, and not all by the same.
    assert measured["time_us"] == pytest.approx(2 * modelled["time_us"], rel=0.01, abs=2 * CYCLES / 675)


@pytest.mark.parametrize("memory", ["dram_sharded", "l1"])
def test_a_timer_is_right_on_a_slow_card_with_skewed_clocks(machine, user, memory):
    machine.add(1, 0)
    machine.set_clock(800)
    point = "+exp=noc", f"memory={memory}", "issuer_w=4", "issuer_h=2", "reps=1"
    [modelled], [measured] = (user.xbench(*point, f"device={kind}").rows for kind in ("emu", "ttnn"))
    assert measured["cycles"] == pytest.approx(modelled["cycles"], abs=6)
    assert measured["time_us"] == pytest.approx(measured["cycles"] / 800, rel=0.001)


def test_a_metric_gets_the_cards_clock_through_a_let_too(machine, user):
    machine.add(1, 0)
    machine.set_clock(800)
    user.derive("peak", let={"hz": "=device.clock_mhz * 1e6"}, metrics={"peak": {"value": "=hz"}})
    assert user.xbench("+exp=peak", "device=ttnn", "reps=1").rows[0]["peak"] == 800e6


def test_a_clock_that_the_driver_gives_wrongly_is_counted(machine, user):
    machine.add(1, 0)
    [told] = user.xbench("+exp=fill", "device=ttnn", "reps=300").rows
    machine.write("true-mhz", 900)
    [throttled] = user.xbench("+exp=fill", "device=ttnn", "reps=300").rows
    assert (told["xb_clock_mhz"], told["xb_notes"]) == (1350, "") and "own count" in throttled["xb_notes"]
    assert throttled["xb_clock_mhz"] == pytest.approx(900, rel=0.1)
    assert throttled["time_us"] * throttled["xb_clock_mhz"] == pytest.approx(told["time_us"] * 1350)


@pytest.mark.parametrize("seed", range(20))
def test_the_count_never_overrules_a_driver_that_is_right(seed):
    rng, now, ticks = np.random.default_rng(seed), 0.0, []
    for _ in range(rng.integers(1, 30)):
        before, start, end, after = now + np.cumsum(rng.exponential(10.0 ** rng.integers(-6, 0), 4))
        ticks.append(Tick(before, round(start * 1e9), round(end * 1e9), now := after))
    assert ClockLog(None, 1000).count(ticks) is None
    if len(ticks) > 9:
        assert 1000 / 1.05 < ClockLog(None, 1e6).count(ticks) < 1e6


def test_the_best_modelled_points_go_to_a_card(machine, user):
    machine.add(1, 0)
    user.xbench("+exp=fill", "-m", "spin=900,100,101")
    done = user.xbench("rerun", "fill", "--top", "2", "device=ttnn", "reps=1", "--passes", "1")
    assert sorted((row["device"], row["spin"]) for row in done.rows) == [("ttnn", 100), ("ttnn", 101)]
    then = user.xbench(*done.err.rpartition("Next: xbench")[2].split())
    assert "Best of device=ttnn in round 1" in then.out and "The model's error over 2 points" in then.out


def test_debugging_code_in_the_kernels_gets_no_verdict_against_none(machine, environ, user):
    machine.add(1, 0)
    user.xbench("+exp=fill", "device=ttnn", "round=plain")
    environ["TT_METAL_WATCHER"] = "1"
    [row] = user.xbench("+exp=fill", "device=ttnn", "round=watched").rows
    assert row["xb_instruments"] == "TT_METAL_WATCHER"
    refused = user.xbench("compare", "fill", "plain", "watched")
    assert refused.status == 2 and "debugging code" in refused.err
    [pair] = json.loads(user.xbench("compare", "fill", "plain", "watched", "--format", "json", "--force").out)
    assert pair["verdict"] is None and "debugging code" in pair["message"]
