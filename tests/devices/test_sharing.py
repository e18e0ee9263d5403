"""Whole runs on a card that a colleague's plain ttnn job also wants."""

import os
import signal
import subprocess
import threading
import time

import pytest

from tests import rig
from tests.devices.machine import STAND_INS
from tests.user import wait_until
from xbench.runner.supervision import supervisor

pytestmark = pytest.mark.slow

HANG, FINE = {"defs": ["HANG"]}, {"value": 1}


def hears(run, text):
    while text not in (line := run.stderr.readline()):
        assert line, f"it ended without saying {text!r}"
    return line


def start(user, cases):
    user.derive("cases", sweep={"cases": cases})
    return user.start("+exp=cases", "-m", "device=ttnn", "time=0")


def statuses(user):
    return [row["status"] for row in sorted(user.rows(), key=lambda row: row["xb_index"])]


def test_a_run_waits_for_whoever_has_the_card_and_says_who(machine, user):
    machine.add(1, 0)
    with machine.colleague() as job, start(user, [FINE]) as run:
        assert "(python" in hears(run, f"process {job.pid} ")
        assert not user.rows()
        job.stdin.close()
        assert run.wait() == 0
    assert statuses(user) == ["ok"] and not machine.resets()


def test_the_time_to_open_stops_for_a_job_that_got_in_first(machine, user, monkeypatch):
    """It opens the card between xbench's look and its worker's open."""
    machine.add(1, 0)
    monkeypatch.setattr(supervisor, "OPEN_TIMEOUT_S", 5)
    monkeypatch.setattr(supervisor.Tenancy, "wait_for_others", lambda self: False)
    with machine.colleague() as job:
        threading.Timer(7, job.kill).start()
        done = user.xbench("+exp=fill", "device=ttnn", "time=0")
    assert done.statuses == ["ok"] and f"process {job.pid} " in done.err


@pytest.mark.parametrize("has_mended", [False, True])
def test_a_hung_card_is_not_reset_until_the_job_that_got_it_has_ended(machine, user, has_mended):
    address = machine.add(1, 0)
    machine.write("hang-after-colleague", "")
    with start(user, [FINE, HANG, FINE]) as run:
        user.wait_for_rows(1)
        with machine.colleague() as job:
            hears(run, f"process {job.pid} ")
            time.sleep(0.5)
            assert statuses(user) == ["ok", "hang"] and not machine.resets()
            if has_mended:
                (machine.root / f"hung-{address}").unlink()
        assert run.wait() == 1
    assert statuses(user) == ["ok", "hang", "ok"]
    assert [reset["in_use"] for reset in machine.resets()] == ([] if has_mended else [[]])


def test_with_no_point_left_it_leaves_the_card_to_that_job(machine, user):
    address = machine.add(1, 0)
    machine.write("hang-after-colleague", "")
    with start(user, [FINE, HANG]) as run:
        user.wait_for_rows(1)
        with machine.colleague():
            hears(run, f"When nobody else is using it, reset it with: TT_VISIBLE_DEVICES={address} tt-smi -r {address}")
            assert run.wait() == 1 and not machine.resets()


@pytest.mark.parametrize("reset", [[], ["device.reset=tt-smi -r {id}"]])
def test_no_reset_where_the_driver_does_not_say_who_has_the_card(machine, user, reset):
    machine.add(1, 0)
    (machine.root / "proc/driver/tenstorrent/0/pids").unlink()
    user.derive("cases", sweep={"cases": [HANG, FINE]})
    done = user.xbench("+exp=cases", "-m", "device=ttnn", "time=0", *reset)
    assert done.statuses == ["hang", "not_run"] and not machine.resets() and "tt-kmd 2.5" in done.rows[1]["message"]


def test_a_process_in_another_container_is_waited_for(machine, user):
    machine.add(1, 0)
    machine.write("proc/driver/tenstorrent/0/pids", 0)
    with start(user, [FINE]) as run:
        hears(run, "a process in another container")
        run.send_signal(signal.SIGINT)
        assert run.wait() == 130 and not user.rows()


def test_a_notebook_that_has_the_card_open_does_not_wait_for_itself(machine, user):
    machine.add(1, 0)
    machine.write("proc/driver/tenstorrent/0/pids", os.getpid())
    done = user.xbench("+exp=fill", "device=ttnn")
    assert done.status == 3 and "open itself" in done.err


def test_ctrl_c_lets_a_reset_end(machine, user):
    machine.add(1, 0)
    machine.install_tt_smi(seconds=2)
    with start(user, [HANG, FINE]) as run:
        wait_until((machine.root / "resetting").exists)
        run.send_signal(signal.SIGINT)
        assert run.wait() == 130
    assert len(machine.resets()) == 1


SCRIPT = """
import os, pathlib, sys, time
sys.path.append({stand_ins!r})
import holder
pathlib.Path("started").touch()
while not holder.listed({root!r}, 0):
    time.sleep(0.05)
holder.hold({root!r}, 0)
os.environ["TT_METAL_OPERATION_TIMEOUT_SECONDS"] = "1"
import ttnn
from harness import *
device = ttnn.open_device(device_id=0)
assert bump(zeros(device)) == 1 and "TT_METAL_OPERATION_TIMEOUT_SECONDS" not in os.environ
ttnn.close_device(device)
"""


@pytest.mark.ttsim
def test_a_script_that_is_queued_behind_a_job_is_no_hang(machine, user):
    """Real ttnn, with ttsim in the card's place."""
    machine.add(1, 0)
    user.write("harness.py", (rig.ROOT / "tests/scripts/harness.py").read_text())
    user.write("bench.py", SCRIPT.format(stand_ins=str(STAND_INS), root=str(machine.root)))
    command = [rig.PYTHON, "-m", "xbench", "script", "bench.py", "device=ttnn", "timeout=8", "time=0"]
    with subprocess.Popen(
        command, env=rig.environment(**machine.with_ttsim_as_its_card()), stderr=subprocess.PIPE, text=True
    ) as run:
        wait_until(lambda: (user.folder / "started").exists() or run.poll() is not None)
        with machine.colleague() as job:
            hears(run, f"process {job.pid} ")
            time.sleep(15)
        run.communicate()
    assert [(row["status"], row["dispatch"]) for row in user.rows()] == [("ok", "slow")] and not machine.resets()
