"""A kernel gets one status, time and digest from any source, and is always timed from its checked launch's memory."""

from dataclasses import replace

import pytest
import yaml

from tests import rig
from tests.measuring import sorter
from tests.runner.inprocess import emulator, measured
from xbench.errors import Mismatch

TWO_STEPS = yaml.safe_load(sorter.EXPERIMENT)["kernels"]
TWO_STEPS = {"first": TWO_STEPS["k"], "second": TWO_STEPS["k"] | {"step": 1}}


@pytest.fixture(autouse=True)
def _files(user):
    sorter.write(user)


def facts(row):
    return row["status"], row["time_us"], row["output_digest"], bool(row["verified"])


@pytest.mark.parametrize(("lazy", "status"), [(0, "ok"), (64, "fault")])
def test_a_script_and_its_port_agree(user, lazy, status):
    (described,) = user.xbench("+exp=sort", f"lazy={lazy}").rows
    (scripted,) = user.xbench("script", "sort.py", "device=emu", "prof=1", "run.shake=2", "--", str(lazy)).rows
    assert facts(scripted) == facts(described) and described["status"] == status


@pytest.mark.parametrize(
    "how",
    [
        {"prof": True},
        {"shake": [1, 2]},
        {"baseline": {"n": 64}},
        {"baseline": {"n": 0}, "prof": True},
        {"kernels": TWO_STEPS, "prof": True},
        {"kernels": TWO_STEPS, "baseline": {"n": 64}},
    ],
    ids=str,
)
def test_nothing_changes_the_time_of_a_kernel_that_works_in_place(user, how):
    plain = measured(sorter.EXPERIMENT, user.folder).columns["total_us"]
    columns = measured(sorter.EXPERIMENT, user.folder, **how).columns
    if "kernels" in how:
        assert columns["xb_step_0_us"] == plain > 5 * columns["xb_step_1_us"]
    else:
        assert columns["total_us"] == plain


def test_outputs_are_checked_again_after_timing(user):
    class Spoiling:
        def __getattr__(self, name):
            return getattr(emulator(), name)

        def time(self, program, baseline, request):
            timing = emulator().time(program, baseline, request)
            request.restore()
            return replace(timing, has_relaunched=True)

    with pytest.raises(Mismatch, match=r"^after timing: check 'sorted'"):
        measured(sorter.EXPERIMENT, user.folder, Spoiling())


@pytest.mark.rig
@pytest.mark.parametrize("timing", ["stamps", pytest.param("trace", marks=pytest.mark.ttsim)])
def test_on_real_ttnn_too(user, timing):
    """Under slow dispatch `trace` becomes the host's clock, whose launches can be restored."""
    expected = user.xbench("+exp=sort").rows[0]
    words = ("device=sim", f"device.path={rig.simulator()}", f"device.timing={timing}")
    for command in (("+exp=sort", *words), ("script", "sort.py", *words, "--", "0")):
        done = rig.xbench(*command, cwd=user.folder)
        row = max(user.rows(), key=lambda row: row["started_at"])
        assert (row["status"], row["output_digest"]) == ("ok", expected["output_digest"]), done.stderr
        if timing == "stamps":  # a sort of sorted data takes under a thousand
            assert row["xb_simulated_cycles"] > 4000


@pytest.mark.ttsim
def test_traces_give_no_time_to_a_kernel_that_changes_its_input(user):
    words = ("device=sim", f"device.path={rig.simulator()}", "device.timing=trace", "device.dispatch=worker")
    for command in (("+exp=sort", *words), ("script", "sort.py", *words, "--", "0")):
        assert "timing=trace would time it on that" in rig.xbench(*command, cwd=user.folder).stderr
