"""Scripts on real ttnn, whose generic_op is wrapped."""

import json
import subprocess
from pathlib import Path

import pytest

from tests import rig

pytestmark = pytest.mark.rig
QUESTIONS = Path(__file__).with_name("questions")
IN_PLACE = """
from ttnn.operations.examples.mine import STEPS
shard = ttnn.ShardSpec(CORE, [1, 16], ttnn.ShardOrientation.ROW_MAJOR)
count = zeros(device, ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard))
assert [bump(x, step, count.buffer_address()) for step in STEPS] == [1, 2, 7]
assert first(count) == 3
ttnn.close_device(device)
"""


def on_the_rig(user, *words, version=rig.PINNED):
    before = len(user.rows())
    done = rig.xbench(
        "script",
        "bench.py",
        "device=sim",
        f"device.path={rig.simulator()}",
        *words,
        cwd=user.folder,
        env=rig.on_version(version),
    )
    assert done.returncode in (0, 1) and "leaked" not in done.stderr, done.stdout + done.stderr
    return sorted(user.rows(), key=lambda row: row["started_at"])[before:]


def digests(rows):
    return {row["xb_params"]: (row["status"], row["message"] or "", row["output_digest"]) for row in rows}


TIMED = [pytest.param("time=1", version, marks=pytest.mark.ttsim) for version in (rig.PINNED, rig.OLDEST)]


@pytest.mark.parametrize(("option", "version"), [("time=0", rig.PINNED), *TIMED])
def test_the_same_script_gives_the_same_rows(user, bench, option, version):
    """Neither preflight nor timing may leave more than the one launch left."""
    user.write("ttnn/ttnn/operations/examples/mine.py", "STEPS = 1, 1, 5")
    bench(IN_PLACE)
    emulated = user.xbench("script", "bench.py", "device=emu")
    assert emulated.statuses == ["ok", "ok"]
    rows = on_the_rig(user, "preflight=1", option, version=version)
    assert digests(rows) == digests(emulated.rows)


def test_preflight_keeps_a_fault_from_the_device(user, bench, wild_line):
    bench("bump(x, STUCK)")
    (row,) = on_the_rig(user, "preflight=1")
    assert row["status"] == "hang" and "preflight" in row["message"] and "harness.py:" in row["message"]


def test_the_look_alike_has_ttnns_names_and_parameters(tmp_path):
    command = [rig.PYTHON, QUESTIONS / "signatures.py"]
    done = subprocess.run(command, cwd=tmp_path, env=rig.environment(), capture_output=True, text=True, check=True)
    assert [line for line in done.stdout.splitlines() if line.startswith("! ")] == []
    assert done.stdout.count("\n= ") > 100


def test_the_look_alike_gives_ttnns_addresses_bytes_and_errors(user, bench):
    files = [QUESTIONS / f"{topic}.txt" for topic in ("cores", "descriptors", "tensors", "launches")]

    def answers(*device):
        words = ("script", QUESTIONS / "ask.py", *device, "time=0", "--", *files)
        done = rig.xbench(*words, cwd=user.folder, env={"PYTHONPATH": str(user.folder)})
        return [line for line in done.stdout.splitlines() if line.startswith("? ")]

    real = answers("device=sim", f"device.path={rig.simulator()}")
    assert answers("device=emu", "run.ttnn=lookalike") == real and len(real) > 150


@pytest.mark.ttsim
def test_traces_regions_and_stock_ops_count_as_on_the_emulator(user, bench):
    bench("""
    import tracy
    bump(x)
    trace = ttnn.begin_trace_capture(device, cq_id=0)
    bump(x), bump(x)
    ttnn.end_trace_capture(device, trace, cq_id=0)
    tracy.signpost("replays")
    for _ in range(2):
        ttnn.execute_trace(device, trace, cq_id=0, blocking=True)
    tracy.signpost("stock")
    assert first(ttnn.clone(x)) == 5
    ttnn.close_device(device)
    """)

    def counts(rows):
        return [[row[name] for name in ("xb_name", "xb_region", "xb_launches")] for row in rows]

    emulated = counts(user.xbench("script", "bench.py", "device=emu").rows)
    assert counts(rows := on_the_rig(user, "device.dispatch=worker")) == emulated and emulated[1][1:] == ["replays", 4]
    assert "device profiler" in json.loads(rows[0]["xb_untimed"])["stock"][0]


def test_a_script_sees_its_rewritten_kernel_run_and_nothing_of_xbenchs_launches(user, bench, version, tmp_path):
    bench(f"""
    from pathlib import Path
    header = Path("{tmp_path}/step.h")
    source = f'#include "{{header}}"\\n' + KERNEL.replace("+ step", "+ kStep")
    device.enable_program_cache()
    for step, expected in [(1, 1), (10, 11), (1, 12)]:
        header.write_text(f"constexpr unsigned kStep = {{step}};")
        assert bump(x, source=source) == expected
    assert device.num_program_cache_entries() == 2
    device.clear_program_cache()
    assert device.num_program_cache_entries() == 0
    ttnn.close_device(device)
    """)
    rows = on_the_rig(user, version=version)
    assert [(row["status"], row["xb_launches"]) for row in rows] == [("ok", 2), ("ok", 1)]
    assert all(row["xb_simulated_cycles"] for row in rows)


@pytest.mark.ttsim
def test_with_several_sub_devices_no_program_is_run_alone(user, bench):
    bench("""
    other = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(1, 0), ttnn.CoreCoord(1, 0))])
    manager = device.create_sub_device_manager([ttnn.SubDevice([CORE]), ttnn.SubDevice([other])], 0)
    device.load_sub_device_manager(manager)
    assert bump(x) == 1
    device.clear_loaded_sub_device_manager()
    assert bump(x, 2) == 3
    ttnn.close_device(device)
    """)
    beside, alone = on_the_rig(user, "device.dispatch=worker")
    assert "sub-devices" in beside["xb_notes"] and not beside["xb_simulated_cycles"] and alone["xb_simulated_cycles"]
