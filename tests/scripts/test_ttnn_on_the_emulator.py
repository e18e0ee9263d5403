"""What the look-alike promises of a script holds under real ttnn too."""

import re
import shutil
import subprocess

import pytest

from tests import rig
from xbench.emu.toolchain.tt_metal import TtMetal

pytestmark = pytest.mark.ttnn
TILES = "y = ttnn.Tensor(np.ones((64, 64), np.float32), ttnn.bfloat16, layout=ttnn.TILE_LAYOUT).to(device)\n"


@pytest.fixture
def real(user, bench):
    def script(body, *words, **options):
        if body:
            bench(body)
        return rig.as_a_user(user, "script", "bench.py", *words, **options)

    return script


def facts(done):
    return [
        [row[name] for name in ("status", "xb_name", "xb_launches", "time_us", "output_digest")] for row in done.rows
    ]


@pytest.mark.parametrize("chip", ["p150", "n300"])
def test_a_generic_op_gets_the_same_time_and_bits_by_either_route(user, chip):
    shutil.copytree(rig.ROOT / "example", user.folder / "it's mine")
    routes = [
        rig.as_a_user(user, "script", "it's mine/bench.py", f"device.chip={chip}", f"run.ttnn={which}")
        for which in ("auto", "lookalike")
    ]
    assert facts(routes[0]) == facts(routes[1]) and routes[0].statuses == ["ok"] * 3
    assert [done.rows[0]["xb_ttnn"] for done in routes] == [f"real {rig.PINNED}", "lookalike"]
    assert f"using ttnn {rig.PINNED}" in routes[0].err and "look-alike" in routes[1].err
    assert not {"generated", "built"} & {path.name for path in user.folder.iterdir()}


@pytest.mark.parametrize(("options", "grid"), [([], "12x10"), (["device.grid=[7,9]"], "7x9")])
def test_any_dispatch_config_and_any_variable_for_a_card_give_the_whole_grid(user, options, grid):
    user.write("harness.py", (rig.ROOT / "tests/scripts/harness.py").read_text())
    user.write(
        "bench.py",
        f"""
import os
os.environ["TT_METAL_CORE_GRID_OVERRIDE_TODEPRECATE"] = "3,3"
import ttnn
from harness import *
device = ttnn.CreateDevice(3, 2, dispatch_core_config=ttnn.DispatchCoreConfig(ttnn.DispatchCoreType.ETH))
print("grid", device.core_grid.x, device.core_grid.y, os.environ["TT_METAL_WATCHER"])
{TILES}
assert first(ttnn.typecast(y + y, ttnn.float32)) == 2 and bump(zeros(device, ttnn.L1_MEMORY_CONFIG)) == 1
sockets = [line.split() for name in ("tcp", "tcp6") for line in open(f"/proc/net/{{name}}")]
listening = [fields[9] for fields in sockets if fields[3] == "0A"]
own = {{os.path.realpath(f"/proc/self/fd/{{fd}}").rpartition("[")[2][:-1] for fd in os.listdir("/proc/self/fd")}}
assert not own.intersection(listening)
""",
    )
    done = rig.as_a_user(user, "script", "bench.py", *options, env={"TT_METAL_WATCHER": "1", "TT_VISIBLE_DEVICES": "5"})
    assert done.statuses == ["ok"] * 3 and done.rows[0]["device_grid"] == grid, done.err
    assert f"grid {grid.replace('x', ' ')} 1" in done.out


def test_traces_and_the_profilers_calls(real):
    done = real(f"""
import os, tracy
os.environ["TT_METAL_DEVICE_PROFILER"] = "1"
{TILES}
bump(x), ttnn.add_(y, y)
trace = ttnn.begin_trace_capture(device, cq_id=0)
bump(x), ttnn.add_(y, y)
for refused in (lambda: first(x), lambda: ttnn.synchronize_device(device)):
    try:
        refused()
        sys.exit("a card would refuse that")
    except RuntimeError as error:
        assert "during trace capture" in str(error)
ttnn.end_trace_capture(device, trace, cq_id=0)
assert first(x) == 1
ttnn.ReadDeviceProfiler(device)
tracy.signpost("replays")
for _ in range(3):
    ttnn.execute_trace(device, trace, cq_id=0, blocking=False)
ttnn.release_trace(device, trace)
ttnn.ReadDeviceProfiler(device)
latest = ttnn.get_latest_programs_perf_data()[0]
print([each.program_analyses_results["DEVICE KERNEL DURATION [ns]"].duration for each in latest])
assert first(x) == 4 and first(ttnn.to_dtype(y.cpu(), ttnn.float32)) == 16
""")
    assert [(row["xb_region"], row["xb_launches"]) for row in done.rows] == [(None, 1)] * 2 + [("replays", 3)] * 2, (
        done.err
    )
    assert str([round(row["time_us"] * 1e3) for row in done.rows[2:]] * 3) in done.out


def test_a_fault_is_raised_at_the_scripts_line_and_counts_even_if_caught(real, wild_line):
    done = real("""
    try:
        bump(x, WILD)
    except RuntimeError as error:
        print("caught", error)
    """)
    assert (
        done.statuses == ["fault"]
        and f"harness.py:{wild_line}" in done.out
        and "tensor 'harness.py:" in done.rows[0]["message"]
    )


def test_an_output_that_nothing_wrote_fails_where_old_data_would_pass(real):
    done = real("""
    assert bump(x) == 1
    spec = x.spec
    x.deallocate()
    assert first(ttnn.allocate_tensor_on_device(spec, device)) == 1
    """)
    assert done.statuses == ["mismatch"] and "bench.py:9" in done.rows[0]["message"]


def test_a_mesh_of_several_chips_is_refused_by_name(real):
    [row] = real("ttnn.close_device(device)\nttnn.open_mesh_device(ttnn.MeshShape(1, 2))").rows
    assert row["status"] == "invalid" and "this mesh has 2" in row["message"]


def test_a_child_can_import_ttnn_but_has_no_device(user):
    user.write(
        "bench.py",
        """
import multiprocessing, ttnn
def opening(_):
    ttnn.open_device(device_id=0)
if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.map(opening, [0])
""",
    )
    [row] = rig.as_a_user(user, "script", "bench.py", "timeout=60").rows
    assert "only in the script's own process" in row["message"]


def test_totals_with_stock_ops_get_no_verdict_between_the_two(real, user):
    real("assert bump(ttnn.clone(x)) == 1", "round=alike", "run.ttnn=lookalike")
    real("", "round=real")
    for force in ([], ["--force"]):
        assert (
            "no verdict"
            in user.xbench("compare", "bench", "alike", "real", *force).out.partition("Total")[2].splitlines()[0]
        )


BUGGY = "ttnn/cpp/ttnn/operations/eltwise/binary_ng/device/kernels_ng/dataflow/reader_interleaved_no_bcast.cpp"


def test_a_stock_kernel_that_the_user_has_edited_is_checked_and_kept(real, user):
    """ttnn looks for its kernels in the current folder first, as in a checkout."""
    text = (next(rig.RIG.glob("lib/*/site-packages/ttnn")) / BUGGY).read_text()
    user.write(BUGGY, text.replace("noc.async_read_barrier();", ""))
    done = real(f"{TILES}print('before')\nz = y + y\nprint('after')")
    assert done.statuses == ["fault"] and "[check: read_barrier]" in done.rows[0]["message"]
    assert "before" in done.out and "after" not in done.out and "bench.py:8 | z = y + y" in done.err
    assert f" at {BUGGY}:" in done.rows[0]["message"] and "Traceback" not in done.err
    assert list(user.outputs.glob("snapshots/*/**/reader_interleaved_no_bcast.cpp"))


def test_a_checkouts_own_files_are_those_that_it_started_from(tmp_path):
    def git(*words):
        subprocess.run(
            ["git", "-C", tmp_path, "-c", "user.name=n", "-c", "user.email=n@example.org", *words], check=True
        )

    (tmp_path / "ttnn").mkdir()
    (theirs := tmp_path / "ttnn/theirs.cpp").write_text("// theirs")
    (
        git("init", "-q"),
        git("add", "."),
        git("commit", "-qm", "theirs"),
        git("update-ref", "refs/remotes/origin/HEAD", "HEAD"),
    )
    (mine := tmp_path / "ttnn/mine.cpp").write_text("// mine")
    git("add", "."), git("commit", "-qm", "mine")
    tree = TtMetal(tmp_path)
    assert tree.has_unchanged(theirs) and not tree.has_unchanged(mine)
    theirs.write_text("// edited")
    assert not tree.has_unchanged(theirs)


def test_a_long_launch_names_its_op(real):
    body = "from xbench.emu import long_launches\nlong_launches.QUIET_S = 0\n" + TILES.replace("64, 64", "1024, 1024")
    assert re.search(r"ttnn.add has run for \d s, and is at [\d,]+ us", real(body + "ttnn.add(y, y)").err)
