"""The card's timing code, on real ttnn. A simulator's cycles are known, so stamps can be held to them."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests import rig
from tests.devices.ttnn import beside_ttnn
from tests.devices.ttnn.programs import KERNELS, ORIGIN, reporting, start
from xbench.devices.base import Op, TimingRequest
from xbench.devices.own_kernels import own_kernel
from xbench.errors import Invalid
from xbench.hardware.arrays import numpy_dtype, poison
from xbench.hardware.program import READER, WRITER, CircularBuffer, Compute, Program
from xbench.hardware.tensors import Core, TensorSpec

pytestmark = pytest.mark.rig

REQUEST = TimingRequest(reps=2, budget_s=1, profile=False, file_stem=Path("unused"))
PROGRAM, BASELINE = 1, 2  # the words in which tally.cpp counts their launches
# The firmware starts a core's processors a little apart.
SLACK = 300


def waiting(config, args):
    return own_kernel(KERNELS / "wait.cpp", config, tuple(args), runtime_args=args)


def counted(device, program, request=REQUEST):
    timing = device.time(program, None, request)
    assert timing.samples_us == ()
    return timing.observations.counters["simulated_cycles"]


@pytest.mark.parametrize("chip", rig.CHIPS)
def test_stamps_count_a_known_wait_and_add_little(device, chip):
    device.allocate([])
    for cycles in (0, 3000):
        assert 0 < counted(device, Program((waiting(READER, {Core(0, 0): (cycles,)}),))) - cycles < 25


@pytest.mark.parametrize("longest", range(5))
def test_each_of_the_five_processors_is_stamped(device, longest):
    device.allocate([])
    waits = [1500 if processor == longest else 100 for processor in range(2)]
    kernels = [waiting(config, {Core(0, 0): (wait,)}) for config, wait in zip((WRITER, READER), waits, strict=True)]
    kernels.append(waiting(Compute(), {Core(0, 0): (1500, longest - 2 if longest >= 2 else 9)}))
    assert 1500 < counted(device, Program(tuple(kernels))) < 1500 + SLACK


def test_cores_that_the_host_starts_one_by_one_are_timed_as_if_together_and_give_a_timeline(device, tmp_path):
    device.allocate([])
    program = Program((waiting(READER, {Core(0, 0): (1000,), Core(8, 3): (2000,)}),))
    timing = device.time(program, None, replace(REQUEST, profile=True, file_stem=tmp_path / "point"))
    assert 2000 < timing.observations.counters["simulated_cycles"] < 2080
    events = json.loads(timing.observations.files["timeline"].read_text())["traceEvents"]
    assert [round(event["args"]["cycles"], -2) for event in events if event["ph"] == "X"] == [1000, 2000]
    assert "simulated core (8, 3)" in str(events)


@pytest.mark.ttsim
@pytest.mark.parametrize("chip", rig.CHIPS)
def test_stamps_time_the_whole_grid_under_fast_dispatch(chip):
    if not rig.TTSIMS[chip]:
        pytest.skip("needs XBENCH_TTSIM_WORMHOLE")
    device = rig.shared_device(chip, dispatch="worker")
    device.allocate([])
    cores = [Core(x, y) for x in range(device.info.cols) for y in range(device.info.rows)]
    program = Program((waiting(READER, {core: (20 * number,) for number, core in enumerate(cores)}),))
    baseline = Program((waiting(READER, dict.fromkeys(cores, (0,))),))
    timing = device.call(beside_ttnn.time_as_on_a_card, program, baseline, REQUEST)
    net = (np.array(timing.samples_us) - timing.baseline_samples_us) * device.info.clock_mhz
    assert timing.method == "stamps" and net == pytest.approx([20 * (len(cores) - 1)] * 2, abs=50)


def test_a_program_that_fills_l1_is_timed_by_stamps_like_any_other(device):
    device.allocate([])
    room = device.info.l1_bytes - device.info.l1_small_bytes - device.info.cb_base
    full = CircularBuffer("full", 0, 1, room, "uint32", ORIGIN)
    program = Program((waiting(READER, {Core(0, 0): (500,)}),), (full,))
    device.launch(program)
    assert 500 < counted(device, program) < 525


def test_a_kernel_that_cannot_be_stamped_still_runs_and_says_how_to_time_it(device, tmp_path):
    (source := tmp_path / "odd.cpp").write_text('#undef kernel_main\n#include "tally.cpp"\n')
    memory = start(device)
    program = reporting(memory, source, args=(1, 0))
    device.launch(program)
    assert memory.read("report")[0, 1] == 1
    with pytest.raises(Invalid, match=r"try device\.timing=trace"):
        counted(device, program)


def test_a_scripts_own_descriptor_is_timed_and_left_as_it_was(device):
    device.allocate([])
    (device.log.parent / "mine.cpp").write_text("void kernel_main() {}")
    inline = (KERNELS / "wait.cpp").read_text()
    cycles, is_undisturbed = device.call(beside_ttnn.time_a_scripts_descriptor, inline, "mine.cpp", REQUEST)
    assert 4000 < cycles < 4000 + SLACK and is_undisturbed


def time_tallies_without_stamps(device):
    """The baseline is the same kernel with fewer args, which ttnn's own cache key does not tell apart."""
    memory = start(device)
    program = reporting(memory, "tally.cpp", args=(PROGRAM, 100, *range(3, 101)))
    baseline = reporting(memory, "tally.cpp", args=(BASELINE, 0))
    timing = device.call(beside_ttnn.time_as_on_a_card, program, baseline, replace(REQUEST, beside_op=True))
    report = memory.read("report")[0]
    assert (report[0], report[15]) == (PROGRAM, 100), "the program runs last, with its own args"
    assert len(timing.samples_us) == len(timing.baseline_samples_us) == REQUEST.reps
    return timing.method, report


def test_beside_an_op_slow_dispatch_is_timed_from_the_host(device):
    method, report = time_tallies_without_stamps(device)
    assert method == "host" and report[PROGRAM] == report[BASELINE] == 1 + REQUEST.reps


@pytest.mark.ttsim
def test_beside_an_op_fast_dispatch_is_timed_by_traces_if_they_fit(tmp_path):
    with rig.open_device(tmp_path, dispatch="worker", trace_region_size=256 * 1024) as device:
        large = reporting(
            start(device, rows=10), "tally.cpp", tuple(Core(0, y) for y in range(10)), (1, 0, *range(900))
        )
        with pytest.raises(Invalid, match=r"device\.trace_region_size"):
            device.call(beside_ttnn.time_as_on_a_card, large, None, replace(REQUEST, beside_op=True))
        assert time_tallies_without_stamps(device)[0] == "trace"


def test_an_op_gets_the_tensors_in_their_true_dtypes_and_its_result_is_stored(device):
    src, dst = (TensorSpec(name, (2, 32), "bfloat16") for name in ("src", "dst"))
    memory, op = device.allocate([src, dst]), Op("clone", beside_ttnn.cloning_op)
    memory.write("src", values := np.arange(64).reshape(2, 32).astype(numpy_dtype("bfloat16")))
    memory.write("dst", poison(dst))
    device.launch(op)
    assert np.array_equal(memory.read("dst"), values)

    memory.write("dst", poison(dst))
    assert device.call(beside_ttnn.time_as_on_a_card, op, None, replace(REQUEST, reps=1)).method == "host"
    assert np.array_equal(memory.read("dst"), values)
    with pytest.raises(Invalid, match=r"returned 'dts', which is no tensor\. Did you mean 'dst'"):
        device.launch(Op("wrong", beside_ttnn.misnaming_op))
