"""The card's timing code, run on simulators. What it measures there is the simulator, so only launches are counted."""

from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests import rig
from tests.devices.ttnn.programs import WORKSPACE, reporting, start
from xbench.devices.base import TimingRequest
from xbench.devices.sampling import MIN_SAMPLES
from xbench.devices.ttnn import traces
from xbench.errors import Invalid
from xbench.experiment.definition import Definition
from xbench.experiment.schema import Sections
from xbench.hardware.tensors import Core
from xbench.runner.worker.measure import Measurement
from xbench.runner.worker.messages import Job, Outcome

PROGRAM, BASELINE = 1, 2  # the words in which tally.cpp counts their launches


def request(reps, budget_s=1.0):
    return TimingRequest(reps, budget_s, profile=False, file_stem=Path("unused"))


def time_tallies(device, reps):
    """The baseline is the same kernel with fewer args, which ttnn's own cache key does not tell apart."""
    memory = start(device)
    program = reporting(memory, "tally.cpp", args=(PROGRAM, 100, *range(3, 101)))
    timing = device.time(program, reporting(memory, "tally.cpp", args=(BASELINE, 0)), request(reps))
    report = memory.read("report")[0]
    assert (report[0], report[15]) == (PROGRAM, 100), "the program runs last, with its own args"
    assert len(timing.samples_us) == len(timing.baseline_samples_us) == reps
    return timing, report


@pytest.mark.rig
def test_slow_dispatch_is_timed_from_the_host_and_says_so(device):
    timing, report = time_tallies(device, reps=2)
    assert timing.method == "host"
    assert min(timing.samples_us + timing.baseline_samples_us) > 0
    assert report[PROGRAM] == report[BASELINE] == 1 + 2


@pytest.mark.ttsim
def test_fast_dispatch_replays_a_long_and_a_short_trace_for_each_sample(fast_device):
    assert fast_device.info.dispatch == "worker"
    for reps in (1, 3):
        timing, report = time_tallies(fast_device, reps)
        assert timing.method == "trace"
        # Four simulated launches take longer than a long trace must, so the traces stay at their first lengths.
        warm_up = 1 + 3 * traces.TRACE_RATIO + 1
        assert report[PROGRAM] == report[BASELINE] == warm_up + reps * (traces.TRACE_RATIO + 1)


@pytest.mark.ttsim
def test_sampling_without_reps_ends_with_the_budget(fast_device):
    timing = fast_device.time(reporting(start(fast_device), "tally.cpp", args=(1, 0)), None, request(None, 0.0))
    assert 1 < len(timing.samples_us) < MIN_SAMPLES
    assert timing.baseline_samples_us == ()


@pytest.mark.ttsim
def test_a_trace_region_that_is_too_small_ends_the_point_and_no_other_method_is_used(tmp_path):
    with rig.open_device(tmp_path, dispatch="worker", trace_region_size=96 * 1024) as device:
        memory = start(device, rows=10)
        cores = tuple(Core(0, y) for y in range(10))
        with pytest.raises(Invalid, match=r"device\.trace_region_size"):
            device.time(reporting(memory, "tally.cpp", cores, (1, 0, *range(900))), None, request(1))
        assert time_tallies(device, reps=1)[0].method == "trace"


def measure_as_on_a_card(device, monkeypatch, workspace, exp, **overrides):
    """The runner's whole way with one point. Nothing is stored, since the times are the simulator's."""
    monkeypatch.setattr(device, "info", replace(device.info, times="measured"))
    written = yaml.safe_load((workspace / f"conf/exp/{exp}.yaml").read_text()) | overrides
    sections = {key: value for key, value in written.items() if key in Sections.model_fields}
    parameters = {key: value for key, value in written.items() if key not in (*sections, "sweep")}
    job = Job(
        sections,
        parameters,
        workspace,
        Path("unused"),
        seed=0,
        verify=True,
        time=True,
        reps=2,
        prof=False,
        budget_s=1,
        preflight=False,
        timeout_s=60,
    )
    outcome = Outcome("ok")
    Measurement(job, Definition(sections, parameters), device, outcome).run()
    return outcome.columns


@pytest.mark.rig
def test_a_point_is_checked_then_timed_from_the_host(device, monkeypatch):
    columns = measure_as_on_a_card(device, monkeypatch, WORKSPACE, "relay")
    assert (columns["timing"], columns["verified"], len(columns["samples_us"])) == ("host", ["relayed"], 2)


@pytest.mark.ttsim
def test_bcast2_on_12x10_is_checked_then_timed_by_traces_with_its_baseline(fast_device, monkeypatch):
    columns = measure_as_on_a_card(fast_device, monkeypatch, rig.ROOT, "bcast2", sb=256, cols=12, rows=10)
    assert (columns["timing"], columns["verified"]) == ("trace", ["all_reported", "payload"])
    assert len(columns["samples_us"]) == len(columns["baseline_samples_us"]) == 2


@given(launch_us=st.floats(0.5, 1e5), replay_us=st.floats(0, 500), room=st.integers(5, 10_000))
def test_the_cost_of_a_replay_cancels_and_the_traces_fit(launch_us, replay_us, room):
    held = []

    @contextmanager
    def capture(launches):
        held.append(launches)
        assert sum(held) <= room
        yield lambda: replay_us + launches * launch_us
        held.remove(launches)

    with traces.time_per_launch(capture, room) as sample:
        assert sample() == pytest.approx(launch_us)
        long = max(held)
        cannot_grow = long == traces.MAX_TRACE_LAUNCHES or (traces.TRACE_RATIO + 1) * long > room
        assert cannot_grow or replay_us + long * launch_us >= traces.LONG_TRACE_US
    assert held == []
