"""`xbench script` and `script:` on the emulator."""

import json
import re

import pytest

from xbench.results.snapshots import read_snapshot


def parameters(done):
    return sorted((json.loads(row["xb_params"]) for row in done.rows), key=repr)


@pytest.mark.parametrize("chip", ["p150", "n150"])
def test_each_distinct_program_has_a_row_and_runs_once_per_launch(run, chip):
    body = """
    assert sys.argv[1:] == ["a b", "k=${v}"] and __name__ == "__main__"
    assert [bump(x), bump(x), bump(x, 5), bump(x)] == [1, 2, 7, 8]
    assert bump(zeros(device)) == 1  # elsewhere in memory, and so the first program again
    """
    done = run(body, f"device.chip={chip}", "--", "a b", "k=${v}")
    assert (done.status, parameters(done)) == (0, [{"args": "'a b' 'k=${v}'", "program": n} for n in (0, 1)])
    for row in done.rows:
        assert (row["exp"], row["status"], row["timing"], row["verified"]) == ("bench", "ok", "model", ["script"])
        assert row["time_us"] > 0
    assert "stopwatch" in done.out + done.err


def test_output_is_shown_while_the_script_runs(user, bench):
    bench("""
    import os, time
    print("waiting")
    while not os.path.exists("go"):
        time.sleep(0.02)
    bump(x)
    """)
    with user.start("script", "bench.py", "device=emu", "timeout=120") as process:
        assert process.stdout.readline() == "waiting\n"
        user.write("go", "")
        process.communicate()
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("ending", "status", "words"),
    [
        ("assert first(x) == 2", "mismatch", "bench.py:7: AssertionError"),
        ("sys.exit(3)", "mismatch", "exited with 3"),
        ("ttnn.conv2d(x)", "invalid", "ttnn.conv2d"),
        ("bump(x, STUCK)", "hang", "harness.py:"),
        ("try: bump(x, WILD)\nexcept RuntimeError: pass", "fault", "harness.py:{wild}"),
        ("bump(x, source='void kernel_main() { oops; }')", "compile_error", "oops"),
        ("import os; os.abort()", "crash", "signal 6"),
    ],
)
def test_a_script_that_fails_has_no_times(run, wild_line, ending, status, words):
    done = run(f"bump(x)\n{ending}\n")
    assert (done.status, set(done.statuses), {row["time_us"] for row in done.rows}) == (1, {status}, {None})
    assert words.format(wild=wild_line) in done.rows[0]["message"]


def test_a_script_that_never_ends_is_stopped(run):
    done = run("while True: pass", "timeout=0.5")
    assert (done.status, done.statuses) == (1, ["hang"])


def test_a_script_that_launches_nothing_is_told_so(run):
    done = run("ttnn.close_device(device)")
    assert (done.status, done.statuses) == (1, ["invalid"])
    assert "bench.py launched no program" in done.err


def test_an_edit_to_inline_code_opens_a_round_that_compares(user, run):
    (before,) = run("bump(x)").rows
    assert run(None, "resume=1").rows == []
    user.edit("harness.py", "    noc_async_write_barrier();", "    noc_async_write_barrier();\n    riscv_wait(500);")
    (after,) = run(None, "note=dawdle").rows
    assert (before["round"], after["round"]) == ("1", "2")
    files = read_snapshot(user.outputs, after["source_digest"])
    assert {"bench.py", "harness.py"} <= set(files) and b"riscv_wait" in files["generated/bench/reader.cpp"]

    (point,) = json.loads(user.xbench("compare", "bench", "--format", "json").out)
    assert (point["verdict"], point["bit_identical"]) == ("slower", True)
    assert "riscv_wait(500)" in (user.folder / user.xbench("report", "bench").out.strip()).read_text()


def test_other_results_are_not_bit_identical(user, run):
    run("bump(x)")
    run("bump(x, 2)")
    (point,) = json.loads(user.xbench("compare", "bench", "--format", "json").out)
    assert point["bit_identical"] is False


def test_each_program_gets_a_profile(user, run):
    done = run("bump(x), bump(x, 2)", "prof=1")
    assert done.statuses == ["ok", "ok"]
    assert len({row["xb_timeline_file"] for row in done.rows} - {None}) == 2


def test_a_trace_replays_its_launches_and_adds_no_rows(run):
    done = run("""
    bump(x)
    trace = ttnn.begin_trace_capture(device, cq_id=0)
    bump(x), bump(x)
    ttnn.end_trace_capture(device, trace, cq_id=0)
    assert first(x) == 1
    for _ in range(2):
        ttnn.execute_trace(device, trace, cq_id=0, blocking=True)
    assert first(x) == 5
    """)
    assert done.statuses == ["ok"]


def test_a_stock_op_gives_its_result_and_a_note(run):
    done = run("assert bump(ttnn.add(x, 4)) == 5")
    assert done.statuses == ["ok"] and "ttnn.add was worked out on the host" in done.err


def test_an_experiment_sweeps_a_scripts_arguments(user, bench):
    bench("assert bump(x, int(sys.argv[2])) == int(sys.argv[2])\nbump(x, 99)")
    user.write(
        "conf/exp/steps.yaml",
        """\
# @package _global_
step: 1
script: {path: ../bench.py, args: [--step, =step]}
metrics:
  mark: {value: =10 * step + program}
sweep: {step: [1, 2]}
""",
    )
    done = user.xbench("+exp=steps", "-m")
    assert parameters(done) == [{"program": n, "step": step} for n in (0, 1) for step in (1, 2)]
    assert sorted(row["mark"] for row in done.rows) == [10, 11, 20, 21]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["bnech.py"], "bench.py"),
        (["bench.py", "sb=4"], "after `--`"),
        (["bench.py", "search=time_us"], "search"),
    ],
)
def test_mistakes_are_explained(user, bench, words, message):
    bench("bump(x)")
    done = user.xbench("script", *words, "device=emu")
    assert (done.status, done.rows) == (2, []) and message in done.err


def test_json_alone_is_on_standard_output(run):
    done = run("print('chatter')\nbump(x)", "--format", "json", "verify=0")
    assert [row["program"] for row in json.loads(done.out)] == [0]
    assert "chatter" in done.err and "verify has no effect on a script" in done.err


def test_bytes_that_nothing_wrote_are_named_when_the_script_fails(run):
    done = run("""
    lazy = KERNEL.replace("noc_async_read(values.get_noc_addr(0), get_write_ptr(0), 64);", "")
    assert bump(x, source=lazy) == 1
    """)
    assert done.statuses == ["mismatch"]
    assert "bytes that nothing wrote reach 16 of the 16 values" in done.rows[0]["message"]


def test_shaking_is_unseen_unless_the_results_depend_on_timing(run):
    done = run(
        """
        assert bump(x) == 1
        print("so far so good")
        bump(x, source=KERNEL.replace("+ step", "+ reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L)"))
        """,
        "run.shake=3",
    )
    assert done.statuses == ["mismatch"] * 2 and "so far so good" in done.out
    assert "run.shake_seed=" in done.rows[0]["message"]


def test_the_profiler_gives_modelled_durations_and_zones(user, run, monkeypatch):
    monkeypatch.setenv("TT_METAL_DEVICE_PROFILER", "1")
    monkeypatch.delenv("TT_METAL_HOME", raising=False)
    done = run("""
    barrier = "noc_async_read_barrier();"
    bump(x, source=KERNEL.replace(barrier, '{ DeviceZoneScopedN("in"); ' + barrier + "}"))
    ttnn.ReadDeviceProfiler(device)
    (program,) = ttnn.get_latest_programs_perf_data()[0]
    print(program.program_analyses_results["DEVICE KERNEL DURATION [ns]"].duration)
    """)
    assert int(done.out.split()[0]) == round(done.rows[0]["time_us"] * 1e3)
    header, _, *lines = (user.folder / "generated/profiler/.logs/profile_log_device.csv").read_text().splitlines()
    markers = [line.split(",") for line in lines]
    assert "modelled" in header and [(m[3], m[10], m[11]) for m in markers] == [
        ("NCRISC", "NCRISC-KERNEL", "ZONE_START"),
        ("NCRISC", "in", "ZONE_START"),
        ("NCRISC", "in", "ZONE_END"),
        ("NCRISC", "NCRISC-KERNEL", "ZONE_END"),
    ]


def test_rerun_runs_each_round_from_its_own_files(user, run):
    user.write("step.txt", "1")  # data, which no round keeps
    body = """
    import os
    step = int(open(os.path.join(os.path.dirname(__file__), "step.txt")).read())
    assert [bump(x, step), bump(x, 2)] == [1, 3]
    """
    first = run(body, "--", "a b").rows
    user.edit("harness.py", "    noc_async_write_barrier();", "    noc_async_write_barrier();\n    riscv_wait(500);")
    second = run(None, "--", "a b").rows
    user.write("harness.py", "broken")
    (user.folder / "bench.py").unlink()
    again = user.xbench("rerun", "bench", "device=emu", "--passes", "1")

    def facts(rows):
        return sorted((r["round"], r["point_id"], r["status"], r["source_digest"], r["time_us"]) for r in rows)

    assert facts(again.rows) == facts(first + second) and len({row["time_us"] for row in again.rows}) > 1


def test_top_ranks_a_scripts_runs_by_their_totals_and_close_totals_are_marked(user, run):
    body = """
    bump(x, 2)
    for _ in range(int(sys.argv[1])):
        bump(x)
    """
    run(body, "--", "30")
    run(None, "--", "29")
    done = user.xbench("rerun", "bench", "--top", "1", "--passes", "1")
    assert parameters(done) == [{"args": "29", "program": n} for n in (0, 1)] and "--top 2" in done.err
    compared = user.xbench("compare", "bench", "29", "30", "--by", "args", "--force", "--format", "json")
    assert "1.03x slower (too close to trust" in compared.err
    assert [point["xb_total_trusted"] for point in json.loads(compared.out)] == [False, False]


def test_rerun_refuses_a_kernel_that_it_cannot_bring_back(user, run):
    kernel = user.write("kernel.txt", "// one\n")
    run(f"bump(x, source=open({str(kernel)!r}).read() + KERNEL)")
    kernel.write_text("// two\n")
    done = user.xbench("rerun", "bench", "device=emu", "--passes", "1")
    assert (done.status, done.rows) == (1, []) and "kernel.txt" in done.err


def test_a_finding_has_the_line_that_launched_it_and_no_traceback(run):
    done = run("bump(x, WILD)")
    printed = done.out + done.err
    assert printed.count("[check: tensor_bounds]") == 1 and "Traceback" not in printed
    assert re.search(r"Launched from:\n(.*\n)+ +bench.py:6 +\| bump\(x, WILD\)", done.err)
