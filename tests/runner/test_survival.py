"""Hangs, kills, Ctrl-C and resuming."""

import os
import pty
import shlex
import signal
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from tests.user import wait_until

pytestmark = pytest.mark.slow
SWEEP = ("+exp=fill", "-m", "trouble=slow", "value=range(12)")


def children(pid):
    return [int(n) for task in Path(f"/proc/{pid}/task").iterdir() for n in (task / "children").read_text().split()]


def is_alive(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


def test_points_past_the_timeout_are_hangs(user):
    user.xbench("+exp=fill")  # so that the limit need not cover compiling
    user.derive("hangs", sweep={"cases": [{"spin": 2**31}, {"trouble": "stuck"}, {"value": 1}]})
    done = user.xbench("+exp=hangs", "-m", "timeout=2")
    assert done.statuses == ["hang", "hang", "ok"]
    assert "timeout=2" in done.rows[0]["message"] and "fill.cpp:" in done.rows[0]["message"]


@pytest.mark.parametrize("workers", [1, 2])
def test_after_kill_9_resume_runs_just_the_rest(user, workers):
    running = user.start(*SWEEP, f"device.workers={workers}")
    user.wait_for_rows(3)
    started = children(running.pid)
    running.kill()
    running.communicate()
    assert len(started) == workers
    wait_until(lambda: not any(map(is_alive, started)))
    assert len(user.rows()) < 12
    assert user.xbench(*SWEEP, "resume=1").status == 0
    stored = pd.concat(map(pd.read_parquet, (user.outputs / "results").rglob("*.parquet")))
    assert sorted(stored.value) == list(range(12))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stores_what_is_done_and_prints_how_to_go_on(user, how):
    running = user.start(*SWEEP, "note=a b", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    user.wait_for_rows(2)
    running.send_signal(how)
    _, err = running.communicate()
    assert running.returncode == 130 and "Traceback" not in err
    assert {row["status"] for row in user.rows()} == {"ok"} and len(user.rows()) < 12
    user.xbench(*shlex.split(err.partition("To go on: xbench ")[2]))
    assert sorted(row["value"] for row in user.rows()) == list(range(12))


def test_resume_tries_crashes_again_but_not_other_failures(user, monkeypatch):
    sweep = ("+exp=fill", "-m", "trouble=none,mismatch,crash,skip,none", "resume=1")
    assert user.xbench(*sweep).statuses == ["ok", "mismatch", "crash", "skipped", "ok"]
    monkeypatch.setenv("CURED", "1")
    done = user.xbench(*sweep)
    assert [(row["trouble"], row["status"]) for row in done.rows] == [("crash", "ok")]
    assert done.status == 1 and "4 done before (1 of them failed)" in done.err


@pytest.mark.parametrize(
    ("change", "runs"),
    [("note=x", 0), ("device.workers=2", 0), ("seed=1", 1), ("device.chip=p100", 1), ("verify=0", 1), ("round=b", 1)],
)
def test_resume_goes_by_settings_device_and_round(user, change, runs):
    user.xbench("+exp=fill")
    assert len(user.xbench("+exp=fill", "resume=1", change).rows) == runs


def test_fail_fast(user):
    done = user.xbench("+exp=fill", "-m", "trouble=none,skip,mismatch,none", "run.fail_fast=1")
    assert (done.status, done.statuses) == (1, ["ok", "skipped", "mismatch"])
    assert "resume=1" in done.err


def test_workers_share_one_queue_and_processes_share_one_folder(user):
    other = user.start(*SWEEP, "spin=1")
    user.xbench(*SWEEP, "trouble=slow", "value=range(40)", "device.workers=2")
    other.communicate()
    mine = [row for row in user.rows() if row["spin"] == 0]
    assert sorted(row["value"] for row in mine) == list(range(40)) and len(user.rows()) == 52
    assert {row["device_id"] for row in mine} == {0, 1}
    assert {row["round"] for row in user.rows()} == {"1"}


def test_a_terminal_gets_a_bar_with_counts_and_time_left(user):
    ours, theirs = pty.openpty()
    running = user.start(*SWEEP, stderr=theirs, stdout=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with pytest.raises(OSError):
        while True:
            shown += os.read(ours, 4096)
    assert running.wait() == 0
    assert b"/12 points: " in shown and b" ok; 0:00:" in shown and b"\x1b[" in shown
