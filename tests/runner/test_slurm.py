import signal
import subprocess
import time

import pytest

from tests.user import wait_until

pytestmark = [pytest.mark.slurm, pytest.mark.xdist_group("slurm"), pytest.mark.usefixtures("cluster")]
SWEEP = ("+exp=fill", "-m", "trouble=slow", "value=range(40)", "launcher=slurm")


def queued():
    return subprocess.run(["squeue", "-h", "-o", "%i"], capture_output=True, text=True, check=True).stdout.split()


def test_a_campaign_is_spread_over_jobs_into_one_store_and_resumes(user):
    user.derive("own", sweep={"value": [1, 2, 3]})
    user.write("conf/campaign/night.yaml", "experiments: [own, {exp: fill, trouble: mismatch}]")
    words = ("+campaign=night", "launcher=slurm", "launcher.jobs=2", "launcher.sbatch.comment=a b", "resume=1")
    done = user.xbench(*words)
    assert (done.status, sorted(done.statuses)) == (1, ["mismatch", "ok", "ok", "ok"]), done.err
    assert len(list(user.outputs.glob("logs/*/worker-*"))) == 2 and "mismatch: fill" in done.err
    user.derive("own", sweep={"value": [1, 2, 3, 4]})
    assert [row["value"] for row in user.xbench(*words).rows] == [4]


@pytest.mark.parametrize(
    ("requeues", "statuses"), [(1, {"ok"}), (0, {"ok", "not_run"})], ids=["submitted again", "given up"]
)
def test_a_job_that_is_killed(user, requeues, statuses):
    running = user.start(*SWEEP, "launcher.jobs=1", f"launcher.requeues={requeues}")
    user.wait_for_rows(2)
    subprocess.run(["scancel", "--signal=KILL", *queued()], check=True)
    _, err = running.communicate()
    assert sorted(row["value"] for row in user.rows()) == list(range(40)), err
    assert {row["status"] for row in user.rows()} == statuses and "ended early" in err


def test_a_job_near_its_time_limit_requeues_itself_with_no_submitter(user):
    running = user.start(*SWEEP, "launcher.jobs=1")
    user.wait_for_rows(2)
    running.kill()
    running.communicate()
    (job,) = queued()
    subprocess.run(["scancel", "--signal=USR2", job], check=True)

    def is_requeued():
        shown = subprocess.run(["scontrol", "show", "job", job], capture_output=True, text=True).stdout
        return "Restarts=1" in shown and "JobState=PENDING" in shown

    wait_until(is_requeued, 60)
    # The node must be done with the first run, and Slurm tells two runs apart by whole seconds.
    time.sleep(3)
    assert len(user.rows()) < 40

    def has_ended():
        # Slurm holds a requeued job back for two minutes, unless told to start it.
        subprocess.run(["scontrol", "update", f"job={job}", "StartTime=now"], capture_output=True)
        return not queued()

    wait_until(has_ended, 200)
    assert sorted(row["value"] for row in user.rows()) == list(range(40))


def test_ctrl_c_cancels_the_jobs(user):
    running = user.start(*SWEEP, "value=range(4000)", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    user.wait_for_rows(1)
    running.send_signal(signal.SIGINT)
    assert "resume=1" in running.communicate()[1]
    wait_until(lambda: not queued(), 30)


def test_a_job_that_slurm_refuses(user):
    done = user.xbench(*SWEEP, "launcher.partition=nowhere")
    assert done.status == 2 and "invalid partition" in done.err.lower()
