"""What tt-metal's device profiler needs, and what it must give back."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from xbench.errors import Invalid

# ttnn reads these once, when a process first touches a device.
ENVIRONMENT = {
    "TT_METAL_DEVICE_PROFILER": "1",
    "TT_METAL_PROFILER_MID_RUN_DUMP": "1",
    "TT_METAL_PROFILER_CPP_POST_PROCESS": "1",
}
# What ttnn says to that environment when it was built without the profiler.
ABSENT_MARK = "requires a Tracy-enabled build"
DURATION = "DEVICE KERNEL DURATION [ns]"
# What measuring the offsets is good to, and the share of a time that counts as no change.
MOST_APART_CYCLES, MOST_APART_SHARE = 100, 0.02


Records = Mapping[int, Iterable[Any]]


def durations_us(before: Records, after: Records, host_us: float, launches: int = 1) -> list[float]:
    """The times of launches, from what `get_latest_programs_perf_data()` gave before them and after them.

    The profiler drops records without a word, and its "latest" may then be those of an earlier launch.
    """
    earlier = {record.program_execution_uid.runtime_id for record in chain(*before.values())}
    records = [record for record in chain(*after.values()) if record.program_execution_uid.runtime_id not in earlier]
    if len(records) != launches:
        raise Invalid(
            f"the device profiler gave {len(records)} records, not {launches}, so its times cannot be trusted"
        )
    records.sort(key=lambda record: record.program_execution_uid.runtime_id)
    results = [record.program_analyses_results.get(DURATION) for record in records]
    if not all(result and result.duration > 0 for result in results):
        raise Invalid(f"the device profiler's record of the launch has no {DURATION}")
    durations = [result.duration / 1e3 for result in results]
    if max(durations) > host_us:
        raise Invalid(f"the device profiler gave {max(durations):.4g} us for a launch that took the host {host_us:.4g}")
    return durations


def refuse_clocks_apart(apart: int, cycles: float) -> None:
    """The profiler subtracts one core's clock from another's."""
    if apart > max(MOST_APART_CYCLES, MOST_APART_SHARE * cycles):
        advice = "Use device.timing=stamps, without prof=1."
        raise Invalid(f"the cores' clocks are {apart:,} cycles apart, which the device profiler ignores. {advice}")
