"""What one Slurm job does. Running it again is safe: it skips the points of its run that have a row."""

import json
import signal
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import submitit

from xbench.errors import UserError
from xbench.results.files import write_atomically
from xbench.results.store import read_rows
from xbench.runner.filing import Filing
from xbench.runner.jobs import Job, Run
from xbench.runner.launchers.local import jobs_of, run_here
from xbench.runner.resume import EarlierRows
from xbench.runner.tally import Tally


@dataclass
class Ending:
    """What a job leaves for the submitter. One that was killed leaves nothing."""

    problem: str = ""
    exit_status: int = 0
    earlier: dict[str, int] = field(default_factory=dict)
    has_experiment_error: bool = False
    has_failed_fast: bool = False


@dataclass(frozen=True)
class SlurmShare:
    """Every `jobs`-th point, so that each job gets quick and slow ones alike."""

    run: Run
    filings: tuple[Filing, ...]
    number: int
    jobs: int
    resume: bool

    def __call__(self) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # submitit would ignore a cancel
        tally = Tally.of(self.run, self.filings, sum(1 for _ in self.jobs_left()))
        try:
            if tally.total:
                run_here(
                    self.run, [filing.sweep for filing in self.filings], self.jobs_left, tally, self.earlier_rows()
                )
            ending = Ending("", 0, dict(tally.earlier), tally.has_experiment_error, tally.done < tally.total)
        except UserError as error:
            ending = Ending(str(error), error.exit_status)
        write_atomically(self.run.outputs, self._ending_path, json.dumps(asdict(ending)).encode())

    def checkpoint(self) -> submitit.helpers.DelayedSubmission:
        """submitit requeues a job that has this, when it is preempted or out of time."""
        return submitit.helpers.DelayedSubmission(self)

    def jobs_left(self) -> Iterator[Job]:
        done = {row["xb_index"] for row in read_rows(self.run.outputs, run_id=self.run.run_id, columns=["xb_index"])}
        return jobs_of(self.filings, lambda index: index % self.jobs == self.number and index not in done)

    def earlier_rows(self) -> EarlierRows | None:
        return EarlierRows(self.filings[0], but_run=self.run.run_id) if self.resume else None

    def ending(self) -> Ending | None:
        return Ending(**json.loads(self._ending_path.read_bytes())) if self._ending_path.exists() else None

    def forget_ending(self) -> None:
        self._ending_path.unlink(missing_ok=True)

    @property
    def _ending_path(self) -> Path:
        return self.run.logs / "slurm" / f"share-{self.number}.json"
