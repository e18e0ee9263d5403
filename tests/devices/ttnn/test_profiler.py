"""The wheel has no profiler, so its records are written out here, with the fields that ttnn's classes have."""

from types import SimpleNamespace

import pytest

from tests import rig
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


# It has one record for each launch since the last read. The nth launch of all takes n microseconds.
WITH_A_PROFILER = """
import os, numpy as np, tracy, ttnn
from types import SimpleNamespace as Of
from xbench.devices.ttnn.profiler import DURATION, ENVIRONMENT
device = ttnn.open_device(device_id=0)
x = ttnn.Tensor(np.ones((1, 16), np.uint32), ttnn.uint32).to(device)
os.environ.update(ENVIRONMENT)
reads = [first := ttnn._ttnn.get_device_operation_id()] * 2
ttnn.ReadDeviceProfiler = lambda device: reads.append(ttnn._ttnn.get_device_operation_id())
def record(n):
    return Of(program_execution_uid=Of(runtime_id=n), program_analyses_results={DURATION: Of(duration=1000 * n)})
ttnn.get_latest_programs_perf_data = lambda: {0: [record(n + 1 - first) for n in range(*reads[-2:])]}
tracy.signpost("stock")
for _ in range(3):
    assert ttnn.clone(x).cpu().to_numpy().all()
ttnn.close_device(device)
"""


@pytest.mark.ttsim
def test_a_scripts_stock_ops_get_rows_from_a_cards_profiler(machine, user):
    machine.add(1, 0)
    user.write("bench.py", WITH_A_PROFILER)
    done = rig.xbench("script", "bench.py", "device=ttnn", cwd=user.folder, env=machine.with_ttsim_as_its_card())
    [row] = user.rows()
    assert (row["xb_name"], row["xb_region"], row["xb_launches"]) == ("ttnn.clone 1x16 (2)", "stock", 3), done.stderr
    assert (row["timing"], row["samples_us"], row.get("xb_untimed")) == ("profiler", [1, 2, 3], None)
