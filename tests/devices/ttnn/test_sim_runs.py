"""Whole runs with device=sim."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests import rig
from tests.devices.ttnn.programs import WORKSPACE
from xbench.emu.model.chip import CHIPS
from xbench.results.store import read_rows

pytestmark = pytest.mark.rig


def test_the_example_is_verified_without_a_time_and_ttnn_stays_in_the_log_folder(tmp_path):
    workspace = shutil.copytree(rig.ROOT / "example", tmp_path / "my workspace")
    before = set(workspace.iterdir())
    overrides = ["pages=4", "page_bytes=64", "cols=1", "rows=1", "depth=1,2", "-m"]
    done = rig.xbench(
        "+exp=copy",
        *overrides,
        "device=sim",
        f"device.path={rig.simulator()}",
        cwd=workspace,
    )
    assert done.returncode == 0, done.stderr

    outputs = workspace / "outputs"
    rows = list(read_rows(outputs))
    assert [(row["status"], row["verified"], row["timing"]) for row in rows] == [("ok", ["reversed"], "none")] * 2
    assert not any(row.get(column) for row in rows for column in ("total_us", "time_us", "samples_us", "gbps"))
    assert all(row["xb_simulated_cycles"] > 0 for row in rows)
    assert [rows[0][column] for column in ("device", "dispatch", "device_grid")] == ["sim", "slow", "12x10"]

    assert set(workspace.iterdir()) - before == {outputs}
    assert list(outputs.glob("logs/**/generated"))
    log = "".join(file.read_text() for file in outputs.glob("logs/**/*.log"))
    assert log.count("Opening user mode device driver") == log.count("Closing user mode device driver") == 1
    assert "UMD" in log and "UMD" not in done.stdout + done.stderr


@pytest.mark.parametrize("chip", rig.CHIPS)
def test_a_kernel_that_moves_nothing_fails_straight_after_a_good_point(tmp_path, chip):
    sweep = ("+exp=relay", "fault=none,no_read,good,no_write", "-m", "time=1", "prof=1")
    rows = rig.run(*sweep, outputs=tmp_path, workspace=WORKSPACE, chip=chip)
    assert [row["status"] for row in rows] == ["ok", "mismatch", "ok", "mismatch"]
    assert [row.get("xb_simulated_cycles") is not None for row in rows] == [True, False, True, False]
    assert rows[0]["arch"] == CHIPS[chip].arch.name and (tmp_path / rows[0]["xb_timeline_file"]).is_file()


def test_a_kernel_and_the_stock_op_that_it_races_give_the_same_result(tmp_path, version):
    rows = rig.run("+exp=race", "-m", "time=1", outputs=tmp_path, workspace=WORKSPACE, env=rig.on_version(version))
    assert [(row["status"], row["verified"]) for row in rows] == [("ok", ["relayed"])] * 2
    assert rows[0]["output_digest"] == rows[1]["output_digest"]
    assert not any(row.get("xb_simulated_cycles") for row in rows), "an op cannot be stamped, so neither side is"


@pytest.mark.ttsim
def test_the_watcher_lets_xbenchs_own_kernels_run(user):
    env = {"TT_METAL_WATCHER": "1"}
    [row] = rig.run("+exp=fill", "cols=2", "time=1", outputs=user.outputs, workspace=user.folder, env=env)
    assert (row["status"], row["xb_instruments"]) == ("ok", "TT_METAL_WATCHER") and row["xb_simulated_cycles"]


def processes_in(folder):
    """By id, the command lines of the live processes that work in this folder or below it."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if Path(os.readlink(process / "cwd")).is_relative_to(folder):
                found[int(process.name)] = (process / "cmdline").read_text()
        except OSError:
            continue
    return found


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


@pytest.mark.parametrize("victim", ["xbench", "worker"])
def test_wolfpine_does_not_outlive_a_kill(tmp_path, victim):
    command = [rig.PYTHON, "-m", "xbench", "+exp=relay", "fault=none,spin", "-m", "time=0", f"outputs={tmp_path}"]
    command += ["device=sim", f"device.path={rig.wolfpine()}"]
    run = subprocess.Popen(command, cwd=WORKSPACE, env=rig.environment(), stderr=subprocess.DEVNULL)
    try:
        wait_for(lambda: any(tmp_path.glob("results")) and list(read_rows(tmp_path)), rig.TIMEOUT_S)
        running = processes_in(tmp_path)
        [server] = [pid for pid, line in running.items() if "framework.sim.blackhole" in line]
        [worker] = [pid for pid, line in running.items() if "xbench.runner.worker.main" in line]
        assert os.getpgid(server) != os.getpgid(worker), "or killing the worker's group would be enough"
        os.kill(run.pid if victim == "xbench" else worker, signal.SIGKILL)
        run.wait(rig.TIMEOUT_S)
        wait_for(lambda: not processes_in(tmp_path), 10)
    finally:
        run.kill()
        for pid in processes_in(tmp_path):
            os.kill(pid, signal.SIGKILL)
