"""A stored row, as comparisons and reports need it."""

import math
from typing import NamedTuple

STATUSES = ("ok", "skipped", "invalid", "mismatch", "compile_error", "fault", "hang", "crash", "not_run")
# `not_run` is neither: it says nothing of the kernel.
FAILURES = tuple(status for status in STATUSES if status not in ("ok", "skipped", "not_run"))
MODELLED = "model"  # the timing method of all that the emulator times
IMPORTED = "(imported)"  # in place of the script, on rows that come from a profiler's file


class Metric(NamedTuple):
    name: str
    unit: str
    better: str | None
    timed: bool  # worked out from time_us, so it shares that error
    is_step: bool = False  # the time of one step of the program, whose samples are not stored


class StoredRow(NamedTuple):
    """One row. The fields in COMPARED and SHOWN are the columns of those names."""

    started_at: int  # microseconds since 1970
    round: str
    run_id: str
    status: str
    message: str | None
    verified: str | None  # joined with commas
    total_us: float | None
    time_us: float | None
    timing: str | None
    output_digest: str | None
    seed: int | None
    device: str | None
    arch: str | None
    device_grid: str | None
    dispatch: str | None
    device_version: str | None
    hostname: str | None
    device_id: int | None
    xb_params: str | None
    xb_derived: str | None
    source_digest: str | None
    xb_build: str | None
    xb_program: str | None
    xb_script: str | None
    xb_vector: str | None
    xb_chip: str | None
    xb_instruments: str | None
    xb_settings: str | None
    xb_options: str | None
    xb_index: int | None
    xb_inputs: str | None
    xb_name: str | None
    xb_launches: int | None
    xb_region: str | None
    xb_identity: str | None
    xb_signature: str | None
    xb_sum_us: float | None
    xb_op: str | None
    xb_ttnn: str | None
    xb_tt_metal: str | None
    xb_rows: int | None
    xb_untimed: str | None
    xb_modelled_with_dispatch_us: float | None
    xb_dispatched_programs: int | None
    xb_region_modelled_with_dispatch_us: float | None
    xb_run_modelled_with_dispatch_us: float | None
    note: str | None
    xb_command: str | None
    baseline_us: float | None
    xb_notes: str | None
    xb_bound: str | None
    xb_chip_file: str | None
    xb_timeline_file: str | None
    xb_path_file: str | None
    xb_spans_file: str | None
    xb_mismatch_file: str | None
    noise: float  # the relative standard error of total_us; NaN if the samples cannot tell
    metrics: tuple[Metric, ...]
    values: tuple[float | None, ...]  # of the metrics
    is_total: bool = False  # of a script's rows, and so not stored

    @property
    def is_imported(self) -> bool:
        return self.xb_script == IMPORTED

    @property
    def is_under_real_ttnn(self) -> bool:
        return (self.xb_ttnn or "").startswith("real")

    @property
    def all_launches_us(self) -> float:
        return self.xb_sum_us or (self.total_us or 0) * (self.xb_launches or 0)

    @property
    def has_time(self) -> bool:
        """A total with no time_us is the period at which the host can launch, which says nothing of the kernels."""
        return (
            self.status == "ok"
            and bool(self.timing)
            and self.time_us is not None
            and 0 < (self.total_us or 0) < math.inf
        )


# Only a report needs these.
SHOWN = ("note", "xb_command", "baseline_us", "xb_notes", "xb_bound", *(f for f in StoredRow._fields if "_file" in f))
WORKED_OUT = ("noise", "metrics", "values", "is_total")
COMPARED = tuple(name for name in StoredRow._fields if name not in (*SHOWN, *WORKED_OUT))
