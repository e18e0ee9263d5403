"""The report, opened in Chromium."""

import json
import shutil
from pathlib import Path
from urllib.parse import unquote_plus

import pytest

from benchmarks.synthetic_runs import EMULATOR
from tests.profiler_csv import files as profiler_files
from tests.report.pages import HANG, KERNEL, ONE, TIMES, focused, sweep, traces
from tests.stores import CLOSE, FAR, MODEL, RATE
from xbench.cli.main import main

pytestmark = pytest.mark.browser

MARKUP = '</script><img src=x onerror="window.ran=1"><a href="x">link</a><!--<script> %{y} {{ 7*7 }}'


def test_the_page_answers_the_three_questions(store, report):
    store.run("1", *sweep(), note="first try", files={KERNEL: b"keep();\nwait();\n"})
    store.run("typo", ({"size": 64, "depth": 1}, None, {"status": "compile_error"}), files={KERNEL: b"kep();\n"})
    store.run("2", (ONE, 1), exp="other", note="another experiment's note")
    store.run("2", *sweep(2), note="overlap the reads", files={KERNEL: b"keep();\noverlap();\n"})
    page = report("demo")

    changed, helped, right = page.locator(".answers .answer").all_inner_texts()
    assert "overlap the reads" in changed and "another" not in page.inner_text("main")
    assert f"2.00{TIMES} faster" in helped and page.locator(".answers .lead.good").count() == 2
    assert "All 6 points verified" in right and "Bit-identical to round 1 at 6 points" in right
    assert "first try" in page.inner_text(".history") and traces(page, "Speed-up so far")[0]["y"] == [1, 2]
    assert "wait();" in page.inner_text(".diff .removed") and "overlap();" in page.inner_text(".diff .added")
    assert "The fastest point is size=64 depth=2, with 16 µs." in page.inner_text(".best")
    assert "modelled" not in page.inner_text("main").lower()

    before, after = traces(page, "total_us by size")
    assert (after["x"], before["y"], after["y"]) == ([64, 128, 256], [32, 64, 128], [16, 32, 64])
    assert after["error_y"]["array"][0] == pytest.approx(0.029 * 16, rel=0.02)
    assert traces(page, "gbps by depth")[1]["error_y"]["visible"]
    assert traces(page, "total_us by size and depth")[0]["z"] == [[32, 64, 128], [16, 32, 64]]
    page.get_by_label("depth", exact=True).select_option("1")
    assert traces(page, "total_us by size")[1]["y"] == [32, 64, 128]

    page.click(".history td:has-text('first try')")
    assert "First round" in page.inner_text(".answers") and not page.locator(".comparison").count()
    assert page.locator(".all-points tbody tr").count() == 6


def test_the_page_says_what_is_too_close_to_trust_as_compare_does(store, report):
    for name, times in (("1", (100 * CLOSE, 100 * CLOSE**2, 900)), ("2", (100, 100 * CLOSE, 900 / CLOSE))):
        store.run(name, *[({"n": n}, time) for n, time in enumerate(times)], **MODEL)
    store.run("3", ({"n": 0}, 100 / FAR), **MODEL)
    page = report(address="#exp=demo&a=1&b=2")
    helped = page.locator(".answers .answer").nth(1)
    assert helped.locator(".lead.warn").inner_text() == f"1.03{TIMES} faster?"
    assert (
        "3 verdicts too close to trust" in helped.inner_text() and "rerun demo 1 2 device=ttnn" in helped.inner_text()
    )
    assert page.inner_text(".comparison").count(store.compare("1", "2").message[0]) == 3
    assert f"Tied with it: n=1 (103, {RATE})." in page.inner_text(".best")
    assert page.inner_text(".ties code") == f"xbench rerun demo 2 --top 2 device=ttnn 'outputs={store.outputs}'"
    assert "tied with 1 more" in page.inner_text(".history")
    page = report(address="#exp=demo&a=2&b=3")
    assert "trust" not in page.inner_text(".answers") + page.inner_text(".comparison") + page.inner_text(".all-points")


def test_no_gain_is_shown_that_did_not_happen(store, report):
    def run(name, *times, exp):
        store.run(name, *[({"depth": d}, t, *[HANG] * (t is None)) for d, t in enumerate(times)], exp=exp, **EMULATOR)

    for name, times in (("1", (10, 20, 40)), ("2", (5,)), ("3", (10, 20, 40))):
        run(name, *times, exp="restored")
    for name, times in (("1", (12.6, 15, 18, 21)), ("2", (12.6, None, None, None))):
        run(name, *times, exp="survivor")
    for name, times in (("1", (15, 20, 40)), ("2", (10, None, None))):
        run(name, *times, exp="hangs")

    page = report(address="#exp=restored")
    (line,) = traces(page, "Speed-up so far")
    assert line["y"] == pytest.approx([1, 2 ** (1 / 3), 1])
    assert line["marker"]["symbol"] == ["circle", "circle-open", "circle"]
    page.click("nav a:has-text('survivor')")
    page.wait_for_selector("h1:text('survivor')")
    assert [series["y"] for series in traces(page, "total_us by round")] == [[12.6], [12.6]]
    page.click("nav a:has-text('hangs')")
    page.wait_for_selector("h1:text('hangs')")
    assert page.locator(".answers .lead").nth(1).inner_text() == "2 points newly failing"
    assert not page.locator(".lead.good, td b.good").count()


def test_the_overview_puts_regressions_first_and_history_marks_where_they_began(store, report):
    histories = {"a steady": [10] * 9, "b better": [10] * 8 + [5], "c stayed slow": [10] * 6 + [13] * 3}
    histories |= {"d slower": [10] * 8 + [12], "e broken": [10] * 8 + [None]}
    for index in range(9):
        for exp, times in histories.items():
            store.run(str(index + 1), (ONE, times[index], *[HANG] * (times[index] is None)), exp=exp)
    page = report()
    rows = page.locator(".overview tbody tr")
    assert [text[0] for text in rows.all_inner_texts()] == ["e", "c", "d", "a", "b"]
    assert f"1.30{TIMES} slower" in rows.nth(1).inner_text()
    assert "Slower since round 7: 1 point still behind round 6." in rows.nth(1).inner_text()
    assert "1 of 1 point failed" in rows.first.inner_text() and page.inner_text("h1") == "e broken"

    rows.nth(1).locator(".flag a").click()
    page.wait_for_selector("h2:text('Round 9 against round 6')")
    for title in ("Speed-up so far", "total_us of this point"):
        assert [shape["x0"] for shape in traces(page, title, "layout.shapes")] == [6]
    assert "1 stepped slower" in page.inner_text(".history tr:has(b:text-is('7'))")


def test_the_address_names_what_is_chosen_and_survives_a_rewrite(store, report):
    for name, speed in (("a & b", 1), ("2", 2), ("3", 4)):
        store.run(name, *sweep(speed), files={KERNEL: f"speed({speed});\n".encode()})
    page = report()
    page.get_by_label("Against").focus()
    page.get_by_label("Against").select_option("a & b")
    assert f"4.00{TIMES} faster" in page.inner_text(".answers") and focused(page) == "Against"
    assert "speed(1);" in page.inner_text(".diff .removed") and "speed(4);" in page.inner_text(".diff .added")
    page.locator(".all-points tbody tr").nth(2).get_by_text("Details").click()
    page.wait_for_selector("h2:text('Point size=128 depth=1')")
    address = page.evaluate("location.hash")
    assert unquote_plus(address).endswith("a=a & b&b=3&point=size=128 depth=1")

    store.run("4", ({"size": 1, "depth": 9, "extra": 0}, 5), *sweep())
    store.run("4", (ONE, 1), exp="an earlier name")
    page = report(address=address)
    assert page.inner_text(".comparison h2") == "Round 3 against round a & b"
    assert page.inner_text(".chosen-point code").startswith("xbench +exp=demo ++size=128 ++depth=1 device=ttnn 'out")
    assert "no round 'gone'" in report(address="#exp=demo&b=gone").inner_text("#track .notice")


def test_measured_and_modelled_rows_have_tracks_of_their_own_and_give_the_models_error(store, report):
    for name, times in (("1", (100, 100)), ("2", (103, 120))):
        store.run(name, *[({"n": n}, time) for n, time in enumerate(times)])
        store.run(name, ({"n": 0}, 103), ({"n": 1}, 90), **EMULATOR)
        store.run(name, ({"n": 0}, 9), arch="wormhole_b0", device_grid="8x8", **EMULATOR | {"xb_chip": "n150"})
    page = report()
    assert page.locator("nav small").all_inner_texts() == ["ttnn", "emu n150", "emu p150"]
    assert page.locator(".comparison .badge").all_inner_texts() == ["unsure", "slower"]
    assert "Interval" in page.inner_text(".comparison thead") and "± 3" in page.inner_text(".all-points")
    assert "12.5% at the median, and \N{MINUS SIGN}25.0% at worst" in page.inner_text(".model-error")
    page.click("nav a:has-text('n150')")
    page.wait_for_selector(".title .modelled")
    assert not page.locator(".model-error").count() and "No change" in page.inner_text(".answers")


def test_a_profile_is_drawn_beside_its_source_and_a_new_model_is_no_gain(store, report):
    link = {"noc": 0, "x": 0, "y": 0, "axis": "x"}
    chip = {
        "width": 3,
        "height": 2,
        "nodes": [
            {"x": x, "y": y, "kind": "tensix", "active": y == 0, "core": [x + 5, y]} for x in range(3) for y in (0, 1)
        ],
        "links": [link | {"noc": noc, "share": share} for noc, share in ((0, 0.9), (1, 0.25))],
        "named": {"name": "one link", "nodes": [], "links": [link]},
    }
    line = {"file": KERNEL, "line": 2, "kernel": "reader", "cycles": 900, "doing": "waiting", "for": "'sender'"}
    path = {"cycles": 1000, "clock_mhz": 1000, "lines": [line], "what_if": [{"change": "DRAM free", "cycles": 500}]}
    store.run("1", *sweep(), **EMULATOR)
    store.run("2", *sweep(2), **EMULATOR)
    for name, content in (("chip.json", chip), ("../outside.json", chip), ("path.json", path), ("time #1.json", [])):
        (store.outputs / name).write_text(json.dumps(content))
    profiled = sweep(4)
    profiled[0][2].update(xb_bound="Bound by one link.", xb_chip_file="chip.json")
    profiled[0][2].update(xb_path_file="path.json", xb_timeline_file="time #1.json")
    profiled[1][2].update(xb_bound="Bound by DRAM.", xb_chip_file="../outside.json")
    store.run("3", *profiled, files={KERNEL: b"read();\nwait();\n"}, **EMULATOR | {"device_version": "2"})
    page = report("demo", "--file", str(store.outputs.parent / "page.html"))

    assert traces(page, "Speed-up so far")[0]["y"] == [1, 2, None, 1] and len(traces(page, "total_us by size")) == 1
    figures = page.locator("figure").all_text_contents()
    assert len(figures) == 9 and all("modelled" in figure for figure in figures)
    assert "Not compared" in page.inner_text(".answers") and "xbench rerun demo 2 3" in page.inner_text(".answers")

    assert page.inner_text(".bound") == "Bound by one link." and f"2.00{TIMES} faster" in page.inner_text(".profile")
    assert page.inner_text(".hot").split("\n") == ["900", "2", "wait();", "waiting, for 'sender'"]
    assert page.locator(".chip .link").all_text_contents() == [
        "router (0, 0) to (1, 0): busy 90% of the time",
        "router (0, 0) to (2, 0): busy 25% of the time",
    ]
    assert page.get_attribute(".chip .named", "d") == page.locator(".chip .link").first.get_attribute("d")
    assert page.locator(".chip .own").all_text_contents()[:5] == ["5", "6", "7", "0", "1"]
    page.get_by_label("Point").select_option(index=1)
    assert "outside the outputs folder" in page.inner_text(".profile") and not page.locator(".chip").count()


def test_users_text_stays_text(store, report):
    for name in ("1", MARKUP):
        points = [({MARKUP: value, "n": n}, 10) for value in (MARKUP, "<b>x</b>") for n in (1, 2)]
        fault = ({MARKUP: 0}, None, {"status": "fault", "message": MARKUP})
        store.run(name, *points, fault, exp=MARKUP, note=MARKUP, files={KERNEL: name.encode()}, xb_bound=MARKUP)
    page = report(MARKUP)
    for where in (
        "h1",
        ".answer .words",
        ".failures pre",
        ".diff .added",
        ".bound",
        ".comparison th",
        ".all-points code",
    ):
        assert MARKUP in page.locator(where).first.text_content()
    assert traces(page, "Speed-up so far") and "<b>x</b>" in page.locator(".xtick").all_text_contents()
    assert page.evaluate("window.ran") is None and not page.locator("main img, main a:not([href^='#'])").count()


def test_long_labels_and_messages_stay_whole_and_readable_on_a_phone(store, report):
    paths = [f"kernels/a_very_long_folder_name/reader_{kind}_with_a_long_ending_too.cpp" for kind in ("v1", "v2", "w")]
    message = "check 'same': " + "value " * 14 + "here got 2550265136, expected 7"
    store.run("1", *[({"Reader": path}, 10) for path in paths])
    failures = [({"Reader": f"r{n}"}, None, {"status": "mismatch", "message": message}) for n in range(8)]
    store.run("2", *[({"Reader": path}, 20) for path in paths], *failures)
    page = report()
    assert len(set(traces(page, "total_us by Reader", "layout.xaxis.ticktext"))) == 3
    assert page.locator(".comparison summary").first.inner_text().endswith("value …")
    page.click("text=Show the other 3")
    assert page.locator(".failures a:visible").count() == 8

    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 390")
    boxes = [node.bounding_box() for node in page.locator(".comparison .badge, .failures pre, .overview b").all()]
    assert len(boxes) > 12 and all(box["x"] >= 0 and box["x"] + box["width"] <= 390 for box in boxes)
    assert page.locator(".failures pre").bounding_box()["width"] > 300
    page.locator(".comparison").get_by_label("Filter").fill("rEADER=R3 MISMATCH")
    assert page.locator(".comparison tbody tr").count() == 1


def test_many_points_make_a_small_page_and_odd_stores_a_whole_one(store, report):
    for name in "12":
        store.run(name, *[({"a": a, "b": b}, 10 + a + b * int(name)) for a in range(50) for b in range(40)])
        store.run(name, ({}, 5), exp="one point")
        store.run(name, *[({"x": n, "y": 2 * n}, n) for n in (1, 2, 3)], exp="zipped")
        store.run(name, (ONE, None), exp="untimed", device="sim")
        store.run(name, ({}, None, {"status": "compile_error"}), exp="broken")
    page = report()
    assert page.locator("*").count() < 5000
    table = page.locator(".comparison")
    for name in ("Ratio", "Last"):
        table.get_by_role("button", name=name).press("Enter")
        assert focused(page) == name
    assert table.locator("tbody tr").last.locator("td").all_inner_texts()[:2] == ["0", "39"]
    table.get_by_label("Filter").fill("a=1 b=3")
    assert table.locator("tbody tr").count() == 1
    for exp in ("broken", "one point", "untimed", "zipped"):
        page.click(f"nav a:has-text('{exp}')")
        page.wait_for_selector(f"h1:text('{exp}')")
    assert len(traces(page, "total_us by x")[1]["x"]) == 3


def test_the_file_stays_in_outputs_and_names_what_it_lacks(store, capsys):
    store.run("1", ({}, 10), exp="../../x", files={KERNEL: b"1"})
    store.run("2", ({}, 10), exp="../../x", files={KERNEL: b"2"})
    (damaged,) = store.run("3", ({}, 10), exp="../../x")
    damaged.write_bytes(b"?")
    shutil.rmtree(store.outputs / "snapshots")
    assert store.command("report", "../../x") == 0
    printed = capsys.readouterr()
    path = Path(printed.out.strip())
    assert path.parent == store.outputs and damaged.name in printed.err
    page = path.read_text()
    assert f"results/{damaged.name} is damaged" in page and "is missing" in page and "out puts/" not in page
    assert store.command("report", "--file", str(path / "below a file")) == 2


def test_a_profile_has_its_stages_and_each_cores_span_on_the_chip(store, report):
    nodes = [{"x": x, "y": 0, "kind": "tensix", "active": True, "core": [x + 5, 0]} for x in range(2)]
    changes = [{"change": "reads free", "kind": "stage", "cycles": 250}]
    files = {
        "chip": {"width": 2, "height": 1, "nodes": nodes, "links": []},
        "path": {"cycles": 1000, "clock_mhz": 1000, "lines": [], "peaks": "Of the chip's peak", "what_if": changes},
        "spans": {"timing": "measured", "cores": [[5, 0, 0, 700], [6, 0, 400, 1000]]},
    }
    points = sweep()
    points[0][2].update(xb_bound="Bound.", **{f"xb_{kind}_file": f"{kind}.json" for kind in files})
    store.run("1", *points, **EMULATOR)
    for kind, content in files.items():
        (store.outputs / f"{kind}.json").write_text(json.dumps(content))
    page = report("demo")
    assert all(words in page.text_content(".profile") for words in ("By stage", "reads free", "Of the chip's peak"))
    assert page.locator(".spans td").all_text_contents() == ["700", "1,000"]
    page.select_option('[data-name="Each core\'s"]', "span")
    assert page.locator(".spans td").all_text_contents() == ["700", "600"]
    first, second = page.locator(".chip rect.tensix").all()[:2]
    assert "start 400, end 1,000, span 600, in measured cycles" in second.text_content()
    assert first.get_attribute("style") != second.get_attribute("style")


def test_imported_files_get_verdicts_and_a_table_of_where_the_total_goes(store, report, tmp_path):
    for matmul_ns in (80_000, 40_000):
        (tmp_path / "ops.csv").write_text(profiler_files.text_of(profiler_files.model(matmul_ns)))
        assert main(["import", str(tmp_path / "ops.csv"), "--exp", "demo", "--outputs", str(store.outputs)]) == 0
    page = report("demo")
    assert "1 faster" in page.inner_text(".answers") and "The total is 1,405" in page.inner_text(".shares")
    assert page.locator(".shares tbody tr").first.locator("td").all_text_contents() == ["Matmul", "4", "1,355", "96.4%"]
