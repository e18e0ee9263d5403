"""What makes a script's row verified, and which failures reach it."""

import pytest

THREAD = "import threading\nthread = threading.Thread(target={})\nthread.start()"
POOL = "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\n"


@pytest.mark.parametrize(
    ("body", "words", "verified"),
    [
        ("assert x\nbump(x)", [], [[]]),
        ("assert bump(x) == 1\nbump(x, 2), bump(x)", [], [["script"], []]),
        ("bump(x)\nnp.testing.assert_equal(first(x), 1)", [], [["script"]]),
        ("assert bump(x)\ntry: assert first(x) == 2\nexcept AssertionError: print('FAIL')", [], [[]]),
        ("bump(x)\nprint('PASS, [1]')\nbump(x, 2)", ["run.expect=^PASS, \\[\\d]$"], [["run.expect"], []]),
        (POOL + "assert pool.submit(bump, x).result() == 1", [], [["script"]]),
    ],
)
def test_only_a_check_after_its_launch_verifies_a_row(run, monkeypatch, body, words, verified):
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    done = run(body, *words)
    assert (done.status, [row["verified"] for row in done.rows]) == (0, verified)
    assert ("ok (unverified)" in done.out) == ([] in verified)


@pytest.mark.parametrize(
    ("body", "words", "status"),
    [
        ("bump(x)\nprint('FAIL')", ["run.expect=PASS"], "mismatch"),
        ("bump(x)\n" + THREAD.format("lambda: __import__('time').sleep(0.3) or 1 / 0"), [], "invalid"),
        ("bump(x)\ndef check(): assert first(x) == 2\n" + POOL + "pool.submit(check)", [], "mismatch"),
    ],
)
def test_a_failure_that_leaves_the_exit_status_alone_still_counts(run, body, words, status):
    done = run(body, *words)
    assert (done.status, done.statuses, done.rows[0]["time_us"]) == (1, [status], None)


@pytest.mark.parametrize(("pattern", "cause"), [("(", "no regular expression"), ("x*", "would check nothing")])
def test_a_useless_pattern_is_refused(run, pattern, cause):
    done = run("bump(x)", f"run.expect={pattern}")
    assert (done.status, done.rows) == (2, []) and cause in done.err


def test_the_gate_fails_where_an_output_changed_and_nothing_checked_it(user, run):
    run("bump(x)")
    user.edit("harness.py", "words[i] + step", "step + 1")
    run(None)
    done = user.xbench("compare", "bench", "--fail-on-regression")
    assert done.status == 1 and "nothing checked it" in done.err


def test_a_spawned_child_can_import_ttnn_but_has_no_device(user):
    user.write(
        "spawn.py",
        """\
import multiprocessing, ttnn
def open_device(_): ttnn.open_device(device_id=0)
if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(abs, [-2]) == [2]
        pool.map(open_device, [0])
""",
    )
    (row,) = user.xbench("script", "spawn.py", "device=emu").rows
    assert "only in the script's own process" in row["message"]


def test_a_waiver_counts_in_inline_code_and_integers_divide_to_floats(user, run):
    user.edit("harness.py", "    if (counter)", "    ASSERT(step == 0);  // xbench: unchecked assert\n    if (counter)")
    user.edit("harness.py", "void kernel_main", '#include "api/debug/assert.h"\nvoid kernel_main')
    done = run("assert bump(x, 7) == 7 and ttnn.div(x, 2).cpu().to_numpy()[0, 0] == 3.5")
    assert done.statuses == ["ok"], done.err
