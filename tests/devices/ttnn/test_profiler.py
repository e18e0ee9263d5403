"""The wheel has no profiler, so its records are written out here, with the fields that ttnn's classes have."""

from types import SimpleNamespace

import pytest

from xbench.devices.ttnn.profiler import DURATION, durations_us, refuse_clocks_apart
from xbench.errors import Invalid


def record(runtime_id, nanoseconds, analysis=DURATION):
    return SimpleNamespace(
        program_execution_uid=SimpleNamespace(runtime_id=runtime_id),
        program_analyses_results={analysis: SimpleNamespace(duration=nanoseconds)},
    )


def test_one_new_record_gives_its_kernel_time():
    assert durations_us({0: [record(1, 900)]}, {0: [record(2, 2500)]}, 40) == [2.5]


@pytest.mark.parametrize(
    ("after", "message"),
    [
        ({}, "0 records, not 1"),
        ({0: [record(1, 900)]}, "0 records, not 1"),
        ({0: [record(2, 900), record(3, 900)]}, "2 records, not 1"),
        ({0: [record(2, 900, "DEVICE FW DURATION [ns]")]}, "has no DEVICE KERNEL DURATION"),
        ({0: [record(2, 850_000_000)]}, "took the host 40"),
        ({0: [record(2, 0)]}, "has no DEVICE KERNEL DURATION"),
    ],
)
def test_anything_else_gives_no_time(after, message):
    with pytest.raises(Invalid, match=message):
        durations_us({0: [record(1, 900)]}, after, 40)


def test_clocks_that_are_apart_give_no_time():
    refuse_clocks_apart(40, 1000)
    with pytest.raises(Invalid, match="5,000 cycles apart"):
        refuse_clocks_apart(5000, 100_000)
