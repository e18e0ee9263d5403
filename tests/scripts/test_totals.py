"""Names, launches, regions and totals, and which programs `compare` sets against each other."""

import pytest

import xbench

SLOWER = ("    noc_async_write_barrier();", "    noc_async_write_barrier();\n    riscv_wait(500);")


def gate(user, *words):
    return user.xbench("compare", "bench", *words, "--fail-on-regression")


def test_a_program_has_a_row_in_each_region_and_regions_have_totals(user, run):
    done = run("""
    import tracy
    bump(x)
    tracy.signpost("twice")
    bump(x), bump(x), bump(x, 2)
    tracy.signpost("once")
    y = zeros(device)
    assert bump(y, 5) == first(x)
    """)
    found = [(row["program"], row["xb_region"], row["xb_launches"]) for row in done.rows]
    assert found == [(0, None, 1), (0, "twice", 2), (1, "twice", 1), (2, "once", 1)]
    assert done.rows[2]["xb_name"] == "inline reader 1x16 (2) (runtime arg 1=2)"
    assert len({row["point_id"] for row in done.rows}) == 4 and "Total of region=twice: " in done.out
    (total,) = xbench.compare("bench", "twice", "once", by="region").itertuples()
    assert total.total_us_a == pytest.approx(2 * done.rows[1]["time_us"] + done.rows[2]["time_us"])
    assert (total.verdict, total.bit_identical) == ("faster", True)
    assert "Name two" in user.xbench("compare", "bench", "once", "never", "--by", "region").err


def test_programs_pair_by_what_they_are(user, run):
    run("for step in (2, 3): assert bump(zeros(device), step) == step")
    user.edit("harness.py", *SLOWER)
    run("for step in (1, 2, 3): assert bump(zeros(device), step) == step")
    frame = xbench.compare("bench")
    assert frame[["program", "verdict"]].values.tolist() == [[0, "new"], [1, "slower"], [2, "slower"]]
    assert frame.bit_identical.dropna().all() and set(frame.xb_total_verdict) == {"slower"}
    done = gate(user)
    assert done.status == 1 and done.out.splitlines()[2].startswith("Total: ") and "1 total slower" in done.err


def test_fusing_is_judged_by_the_total(user, run):
    run("bump(x, 1), bump(x, 2)\nassert first(x) == 3")
    run("assert bump(x, 3) == 3")
    assert gate(user).status == 0 and gate(user, "2", "1").status == 1


@pytest.mark.parametrize("differing", ["$STEP", "step.txt", "their arguments", "a stock op"])
def test_a_total_gets_no_verdict_where_the_work_may_differ(user, run, monkeypatch, differing):
    monkeypatch.setenv("STEP", "1")
    user.write("step.txt", "1")
    run("import os\nassert bump(x, int(os.getenv('STEP')) * int(open('step.txt').read()))", "--", "a")
    user.edit("harness.py", *SLOWER)
    monkeypatch.setenv("STEP", "2" if differing == "$STEP" else "1")
    user.write("step.txt", "2" if differing == "step.txt" else "1")
    user.edit("bench.py", "assert", "ttnn.add(x, 1)\nassert" if differing == "a stock op" else "assert")
    run(None, "--", "b" if differing == "their arguments" else "a")
    total = user.xbench("compare", "bench", "--ignore", "args").out.splitlines()[2]
    assert "no verdict" in total and differing in total
    is_judged = differing in ("their arguments", "a stock op")
    assert list(xbench.compare("bench", ignore="args").verdict) == ["slower" if is_judged else None]


def test_runs_of_one_round_under_other_variables_are_other_points(user, run, monkeypatch):
    for body in ("import os\nassert bump(x, int(os.environ['STEP']))", None):
        for step in "12":
            monkeypatch.setenv("STEP", step)
            run(body)
        user.edit("harness.py", *SLOWER)
    assert list(xbench.compare("bench").verdict) == ["slower", "slower"]


def test_two_scripts_with_one_base_name_are_two(user, bench, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(user.folder))
    text = bench("assert bump(x, source=KERNEL.replace('+ step', '+ step + 0 * 1'))").read_text()
    for edit in ("", "(riscv_wait(900), 1)"):
        user.write("a/bench.py", text.replace("0 * 1", f"0 * {edit or 1}"))
        user.write("b/bench.py", text)
        for folder in "ab":
            user.xbench("script", f"{folder}/bench.py", "device=emu")
    assert xbench.compare("bench")[["xb_script", "verdict"]].values.tolist() == [
        ["a/bench.py", "slower"],
        ["b/bench.py", "same"],
    ]
