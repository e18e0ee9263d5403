"""What tt-metal's device profiler needs, and what it must give back."""

from collections.abc import Iterable, Mapping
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
ABSENT_ADVICE = "The wheel has none: build tt-metal from source with Tracy enabled, or leave out prof=1."
DURATION = "DEVICE KERNEL DURATION [ns]"


def launch_duration_us(records_by_chip: Mapping[int, Iterable[Any]]) -> float:
    """The time in `get_latest_programs_perf_data()` after one launch. The profiler drops records without a word."""
    records = [record for records in records_by_chip.values() for record in records]
    if len(records) != 1:
        raise Invalid(f"the device profiler gave {len(records)} records for one launch, so its times cannot be trusted")
    result = records[0].program_analyses_results.get(DURATION)
    if result is None or result.duration <= 0:
        raise Invalid(f"the device profiler's record of the launch has no {DURATION}")
    return result.duration / 1e3
