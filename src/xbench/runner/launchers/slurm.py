"""Spreading a run over a Slurm cluster. The jobs write to the store; the submitter watches it, and resubmits."""

import shlex
import shutil
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Sequence

import submitit

from xbench import backends
from xbench.config.options import RunOptions
from xbench.errors import NoDevice, UserError
from xbench.measuring.outcome import Outcome
from xbench.results.store import RowWriter, read_rows
from xbench.runner.filing import Filing
from xbench.runner.jobs import Run
from xbench.runner.launchers.slurm_job import Ending, SlurmShare
from xbench.runner.precheck import described
from xbench.runner.progress import Progress
from xbench.runner.rows import blank_row, declared_inputs, filled_row, with_final_parameters
from xbench.runner.tally import Tally
from xbench.terminal import counted, say

# The pause between looks at the queue grows, so that a short run ends promptly and a long one spares the controller.
FIRST_PAUSE_S, LONGEST_PAUSE_S = 1.0, 15.0
# Before its time limit a job stores what it has and requeues itself, which needs no submitter.
WARNING_BEFORE_LIMIT_S = 30


def check_slurm() -> None:
    if missing := [tool for tool in ("sbatch", "srun", "squeue", "scancel") if not shutil.which(tool)]:
        raise UserError(f"launcher=slurm needs Slurm's commands, and {missing[0]} is not on the PATH.")


def run_on_slurm(run: Run, filings: Sequence[Filing], options: RunOptions, tally: Tally) -> None:
    jobs = min(options.launcher.jobs, tally.total)
    shares = [SlurmShare(run, tuple(filings), number, jobs, options.resume) for number in range(jobs)]
    with Progress(tally) as progress:
        Submitter(run, options, tally, progress).see_through(shares)


class Submitter:
    def __init__(self, run: Run, options: RunOptions, tally: Tally, progress: Progress) -> None:
        self._run, self._launcher, self._tally, self._progress = run, options.launcher, tally, progress
        self._name = f"xbench-{run.run_id}"
        self._folder = run.logs / "slurm"
        self._seen: set[int] = set()
        self._jobs: dict[str, SlurmShare] = {}

    def see_through(self, shares: Sequence[SlurmShare]) -> None:
        submissions = Counter(share.number for share in shares)
        pause = FIRST_PAUSE_S
        try:
            for share in shares:
                self._submit(share)
            say(
                f"Round {self._tally.rounds[0]}: {counted(self._tally.total, 'point')} in Slurm jobs "
                f"{', '.join(self._jobs)}, with logs in {self._folder}."
            )
            while self._jobs:
                time.sleep(pause)
                pause = min(pause * 1.1, LONGEST_PAUSE_S)
                for job in self._ended_jobs():
                    share = self._jobs.pop(job)
                    ending = share.ending() or Ending(problem=f"Slurm job {job} ended early; see {self._folder}")
                    if not ending.problem:
                        self._tally.earlier.update(ending.earlier)
                        self._tally.done += sum(ending.earlier.values())
                        self._tally.has_experiment_error |= ending.has_experiment_error
                        if ending.has_failed_fast:
                            return
                    elif ending.exit_status == UserError.exit_status:
                        raise UserError(f"In Slurm job {job}: {ending.problem}")
                    elif submissions[share.number] <= self._launcher.requeues:
                        submissions[share.number] += 1
                        say(f"{ending.problem}. Its points go to job {self._submit(share)}.")
                    else:
                        self._give_up(share, ending)
                self._collect()
        finally:
            if self._jobs:
                subprocess.run(["scancel", *self._jobs], check=False)
            self._collect()

    def _submit(self, share: SlurmShare) -> str:
        share.forget_ending()
        launcher = self._launcher
        executor = submitit.SlurmExecutor(
            self._folder, max_num_timeout=launcher.requeues, python=shlex.quote(sys.executable)
        )
        executor.update_parameters(
            job_name=self._name,
            time=launcher.minutes,
            partition=launcher.partition,
            signal_delay_s=WARNING_BEFORE_LIMIT_S,
            additional_parameters=launcher.sbatch,
        )
        try:
            job = executor.submit(share).job_id
        except submitit.core.utils.FailedJobError as error:
            raise UserError(f"Slurm refused the job: {str(error).strip()}") from None
        self._jobs[job] = share
        return job

    def _ended_jobs(self) -> list[str]:
        """By squeue: sacct, on which submitit relies, fails on a cluster without accounting."""
        queue = subprocess.run(["squeue", "-h", "-a", "-n", self._name, "-o", "%i"], capture_output=True, text=True)
        if queue.returncode:
            self._progress.once(f"warning: squeue failed, and will be tried again: {queue.stderr.strip()}")
            return []
        return [job for job in self._jobs if job not in queue.stdout.split()]

    def _collect(self) -> None:
        by_point = defaultdict(list)
        for row in read_rows(self._run.outputs, run_id=self._run.run_id):
            by_point[row["xb_index"]].append(row)
        for rows in (rows for index, rows in by_point.items() if index not in self._seen):
            for row in rows:
                self._tally.add(row)
            self._tally.done += 1
            self._progress.rows(rows)
            self._progress.update()
        self._seen |= by_point.keys()

    def _give_up(self, share: SlurmShare, ending: Ending) -> None:
        self._collect()
        if ending.exit_status == NoDevice.exit_status and not self._seen and not self._jobs:
            raise NoDevice(ending.problem)
        outcome = Outcome("not_run", f"{ending.problem} (launcher.requeues={self._launcher.requeues} is used up)")
        say(outcome.message)
        earlier = share.earlier_rows()
        with RowWriter(self._run.outputs, self._run.run_id) as writer:
            for given in share.jobs_left():
                job, _ = with_final_parameters(given, info := described(given.point))
                blank = blank_row(job, backends.resolve(job.point.device)[0], info)
                if not (earlier and earlier.claim(job, blank)):
                    writer.append(filled_row(blank, job, outcome, declared_inputs(job)))
