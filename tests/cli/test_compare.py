"""`xbench compare` on the command line."""

import csv
import io
import json
import re

import pytest

from benchmarks.synthetic_runs import EMULATOR
from tests import stores
from xbench.results.snapshots import save_snapshot

store = stores.store
ONE, TWO = {"n": 1}, {"n": 2}
ODD = ["=1+1", " @SUM(A1)", "-2+3", "\x1b[31m[bold]", "a|b\n<script>x</script> [l](u) `c` www.example.com"]


@pytest.fixture
def odd(store):
    store.run("1", *[({"=p": text}, 100) for text in ODD])
    store.run("<b>\x07", *[({"=p": text}, None, {"status": "fault", "message": text}) for text in ODD])
    return store


def output(store, capsys, *argv, status=0):
    assert store.command("compare", "demo", *argv) == status
    return capsys.readouterr().out


def test_json_is_a_list_of_points_and_nothing_else(store, capsys):
    store.run("1", ({"n": float("inf"), "defs": ["A"]}, 100), ({"n": 2**70, "defs": []}, 100))
    store.run("2", ({"n": float("inf"), "defs": ["A"]}, 50))
    first, second = json.loads(output(store, capsys, "--format", "json"), parse_constant=pytest.fail)
    assert (first["defs"], first["verdict"], first["ratio"], first["bit_identical"]) == (["A"], "faster", 0.5, True)
    assert (second["n"], second["verdict"], second["ratio"], second["bit_identical"]) == (2**70, "gone", None, None)


def test_the_table_marks_modelled_times_and_unverified_points(store, capsys):
    store.run("1", ({"n": 1, "fixed": 7}, 100), ({"n": 2, "fixed": 7}, 100), **EMULATOR, verified=[])
    store.run("2", ({"n": 1, "fixed": 7}, 50), ({"n": 2, "fixed": 7}, 100), **EMULATOR, verified=[])
    lines = [" ".join(line.split()) for line in output(store, capsys).splitlines()]
    assert "n A modelled us B modelled us B/A verdict bit-identical verified" in lines
    assert "1 100 50 0.500 faster yes NO" in lines


@pytest.mark.parametrize(
    ("time", "columns", "status"),
    [(50, {}, 0), (103, {}, 0), (110, {}, 1), (None, {"status": "hang"}, 1)],
)
def test_fail_on_regression(store, capsys, time, columns, status):
    store.run("1", ({}, 100))
    store.run("2", ({}, time, columns))
    output(store, capsys, "--fail-on-regression", status=status)
    output(store, capsys)
    output(store, capsys, "1", "--min-change", "20%", "2", "--fail-on-regression", status=status * (time is None))


def test_csv_holds_no_live_formula(odd, capsys):
    rows = list(csv.reader(io.StringIO(output(odd, capsys, "--format", "csv"))))
    assert len(rows) == 1 + len(ODD) and rows[1][0] == "'=1+1"
    assert not [cell for row in rows for cell in row if cell.strip().startswith(("=", "+", "-", "@"))]


def test_markdown_holds_no_markup_of_the_users(odd, capsys):
    text = output(odd, capsys, "--format", "markdown")
    rows = [line for line in text.splitlines() if line.startswith("|")]
    assert len(rows) == 2 + len(ODD) and len({row.replace("\\|", "").count("|") for row in rows}) == 1
    above, fence, literal, below = re.fullmatch(r"(.*\n)(```+)text\n(.*)\n\2\n(.*)", text, re.DOTALL).groups()
    assert fence not in literal and "<" not in above + below and r"\[l\](u) \`c\` www\.example" in above


@pytest.mark.parametrize("format", ["table", "json", "csv", "markdown"])
def test_no_control_character_reaches_the_terminal(odd, capsys, format):
    assert odd.command("compare", "demo", "--format", format) == 0
    printed = "".join(capsys.readouterr())
    assert printed.replace("\n", "").isprintable() and "bold" in printed


def test_an_error_is_one_line_after_the_warnings(store, capsys):
    (path,) = store.run("1", ({}, 100))
    path.write_bytes(b"")
    assert store.command("compare", "demo") == 2
    warning, error = capsys.readouterr().err.splitlines()
    assert path.name in warning and "holds no results" in error


BROKEN = {"status": "compile_error"}
N150 = EMULATOR | {"xb_chip": "n150", "arch": "wormhole_b0", "device_grid": "8x8"}


@pytest.mark.parametrize(
    ("runs", "objection"),
    [
        ([("2", [(ONE, None, BROKEN)]), ("3", [(ONE, 200)])], "1 point slower."),
        ([("2", [(ONE, None, BROKEN)]), ("3", [(ONE, None, BROKEN)])], "1 point newly failing"),
        ([("2", [(ONE, 100), (TWO, None, BROKEN)]), ("3", [(ONE, 100), (TWO, 200)])], "slower than in round 1"),
        ([("2", [(ONE, 100)]), ("3", [(ONE, 100), (TWO, 200)])], "slower than in round 1"),
        ([("2", [(ONE, 100), (TWO, None)]), ("3", [(ONE, 100), (TWO, 200)])], "slower than in round 1"),
        ([("2", [({"n": 3}, 100)])], "No point has times to compare"),
        ([("2", [(ONE, 300, {"samples_us": [300.0]})])], "No point has times to compare"),
        ([("2", [({"count": 8}, 10)])], "No point has times to compare"),
        ([("2", [(ONE, None), (TWO, None)])], "No point has times to compare"),
        ([("2", [(ONE, None, {"status": "skipped"})])], "No point has times to compare"),
        ([("2", [(ONE, 100), (TWO, None, {"status": "not_run"})])], "1 point of round 2 did not run"),
        ([("2", [(ONE, 100), (ONE, None, N150 | BROKEN)])], "newly failing on emu (n150"),
        ([("1", [(ONE, 100, N150)]), ("2", [(ONE, 200, N150), (ONE, 100)])], "slower than in round 1 on emu (n150"),
        ([("2", [(ONE, 100)]), ("3", [(ONE, 100, N150)])], "Round 3 came later and was not compared"),
    ],
)
def test_the_gate_passes_only_what_it_has_compared(store, capsys, runs, objection):
    store.run("1", (ONE, 100), (TWO, 100))
    for name, points in runs:
        store.run(name, *points)
    assert store.command("compare", "demo", "--fail-on-regression") == 1
    assert objection in capsys.readouterr().err


def test_the_gate_says_what_a_pass_does_not_cover(store, capsys):
    store.run("1", (ONE, 100), (TWO, 100), ({"n": 3}, None, BROKEN), ({"n": 4}, 100))
    store.run("2", (ONE, 100), ({"n": 3}, None, BROKEN), ({"n": 4}, 103), ({"n": 5}, 100))
    assert store.command("compare", "demo", "--fail-on-regression") == 0
    said = capsys.readouterr().err
    assert "1 point too noisy" in said and "1 point missing from round 2" in said and "1 point go on failing" in said


def test_on_a_simulator_the_gate_compares_the_checks(store, capsys):
    for name in "12":
        store.run(name, (ONE, None), device="sim")
    output(store, capsys, "--fail-on-regression")


def test_diff_prints_the_sources_change_and_keeps_json_clean(store, capsys):
    for name, line in (("1", b"wait();"), ("2", b"```go();\x1b[2J"), ("3", b"other();")):
        store.run(name, (ONE, 100), files={"kernels/k.cpp": b"keep();\n" + line + b"\n"})
    patch = "--- a/kernels/k.cpp\n+++ b/kernels/k.cpp\n@@ -1,2 +1,2 @@\n keep();\n-wait();\n+```go();\\x1b[2J\n"
    assert output(store, capsys, "1", "2", "--diff").endswith(patch)
    assert output(store, capsys, "1", "2", "--diff", "--format", "markdown").endswith(f"``````diff\n{patch}``````\n")
    assert json.loads(output(store, capsys, "--diff", "--format", "json"))[0]["verdict"] == "same"


def test_a_long_message_stands_whole_below_the_table(store, capsys):
    store.run("1", (ONE, 100))
    store.run("2", (ONE, None, {"status": "mismatch", "message": "word " * 16 + "got 2550265136, expected 7"}))
    text = output(store, capsys)
    assert "see [1]\n[1] " in text and text.count("word " * 16 + "got 2550265136, expected 7") == 1


def test_a_scripts_inline_code_is_compared_point_by_point(store, capsys):
    for name, second in (("1", b"old();"), ("2", b"new();")):
        for program, code in enumerate((b"first();", second)):
            digest = save_snapshot(store.outputs, {"generated/demo/reader.cpp": code})
            store.run(name, ({"program": program}, 100), source_digest=digest)
    patch = output(store, capsys, "1", "2", "--diff").partition("\n--- ")[2]
    assert patch.startswith("a/generated/demo/reader.cpp (program=1)") and patch.endswith("-old();\n+new();\n")
