"""The columns that xbench itself stores. Parameters, metrics and device counters come on top of these."""

from typing import Literal, NamedTuple

FORMAT_VERSION = 1


class Origin(NamedTuple):
    """The columns that say where a row belongs. A file's statistics give them, so that its rows need not be read."""

    exp: str | None
    round: str | None
    xb_round_id: str | None
    run_id: str | None
    source_digest: str | None


INDEXED = Origin._fields


class Column(NamedTuple):
    type: Literal["text", "bool", "int", "float", "time", "list of text", "list of float"]
    meaning: str


COLUMNS: dict[str, Column] = {
    "exp": Column("text", "the experiment's name"),
    "round": Column("text", "the round's name. `load` gives its present one"),
    "note": Column("text", "the run's note"),
    "run_id": Column("text", "the same for all rows of one command"),
    "point_id": Column("text", "a hash of the resolved parameters"),
    "status": Column("text", "how the point ended, such as `ok`"),
    "message": Column("text", "why, unless it is `ok`"),
    "verified": Column("list of text", "the checks that ran and passed"),
    "total_us": Column("float", "the median time of the program"),
    "baseline_us": Column("float", "the median time of its baseline"),
    "time_us": Column("float", "their difference, or `total_us` if there is no baseline"),
    "samples_us": Column("list of float", "the program's samples"),
    "baseline_samples_us": Column("list of float", "the baseline's samples"),
    "timing": Column("text", "`stamps`, `trace`, `profiler`, `kernel` or `host` if measured; `model`; or `none`"),
    "source_digest": Column("text", "what was built: the name of its snapshot"),
    "output_digest": Column("text", "a hash of what it produced from the seeded inputs"),
    "device": Column("text", "`ttnn`, `sim` or `emu`"),
    "device_id": Column("int", "the chip"),
    "device_grid": Column("text", "columns x rows, such as 12x10"),
    "arch": Column("text", "the chip's architecture"),
    "dispatch": Column("text", "`eth`, `worker`, `slow` or `none`"),
    "device_version": Column("text", "the version of ttnn, or of the emulator's model"),
    "seed": Column("int", "the seed of the inputs"),
    "hostname": Column("text", "the machine that ran the point"),
    "git_commit": Column("text", "the workspace's commit"),
    "started_at": Column("time", "when the point started, in UTC"),
    "xb_index": Column("int", "the point's position in its run, from 0"),
    "xb_params": Column("text", "the resolved parameters and dotted overrides, as a JSON object"),
    "xb_metrics": Column("text", "each metric's unit and which way is better, as a JSON object"),
    "xb_settings": Column("text", "a hash of the run and device options, for `resume=1`"),
    "xb_noise": Column("float", "the relative standard error of `total_us`"),
    "xb_notes": Column("text", "warnings"),
    "xb_within_noise": Column("bool", "whether `time_us` is too small to tell from the baseline's noise"),
    "xb_round_id": Column("text", "the round's identity, which survives renaming and merging"),
    "xb_build": Column("text", "a hash of everything that went into the point's build"),
    "xb_program": Column("text", "a hash of the defines, arguments and CBs that the formulas came to"),
    "xb_inputs": Column("text", "a hash of each file and variable that the point read, as a JSON object"),
    "xb_name": Column("text", "its kernels and tensors: `reader+writer 480x512 (2)` has two tensors of 480x512"),
    "xb_launches": Column("int", "how often it was launched"),
    "xb_region": Column("text", "the last `tracy.signpost` before those launches"),
    "xb_chip": Column("text", "the emulator's `device.chip`. It is null on a card, and with `device.model`"),
    "xb_options": Column("text", "the run and device options that are not the defaults, as a JSON object"),
    "xb_command": Column("text", "the command that runs this one point again"),
    "xb_mismatch_file": Column("text", "an `.npz` file with the actual and expected arrays of the checks that failed"),
    "xb_derived": Column("text", "the parameters whose values came from formulas, joined with commas"),
    "xb_script": Column("text", "the script or test file that launched the program"),
    "xb_test": Column("text", "the test that launched the program, as pytest names it"),
    "xb_identity": Column("text", "a script's program as its kernels, shapes and traits, as a JSON object"),
    "xb_signature": Column("text", "the kernels, cores and tensors that a profiler would give, as a JSON object"),
    "xb_sum_us": Column("float", "the sum over all launches, where a profiler's file gave each one's time"),
    "xb_op": Column("text", "the stock op that launched it"),
    "xb_ttnn": Column("text", "the ttnn that a script or an op got: `real` with its version, or `lookalike`"),
    "xb_tt_metal": Column("text", "the tt-metal that the emulator built with: a version, or a source tree's path"),
    "xb_rows": Column("int", "how many rows that run of the script or test has"),
    "xb_untimed": Column("text", "what that run launched that has no row, by region, as a JSON object"),
    "xb_modelled_with_dispatch_us": Column("float", "the modelled time with dispatch of one launch of the point"),
    "xb_dispatched_programs": Column("int", "how many programs that launch is"),
    "xb_region_modelled_with_dispatch_us": Column("float", "the same time for all launches of its region"),
    "xb_run_modelled_with_dispatch_us": Column("float", "the same for that run of the script or test"),
    "xb_clock_mhz": Column("float", "the card's clock during the point, at which its cycles became microseconds"),
    "xb_counted_mhz": Column("float", "the card's clock by its own count of cycles, against the host's time"),
    "xb_start_skew_cycles": Column("int", "from the first core's start to the last one's"),
    "xb_instruments": Column("text", "the variables that built extra code into the kernels"),
    "xb_simulated_cycles": Column("int", "the simulator's count from the first start to the last end"),
}
