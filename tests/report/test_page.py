"""The report, opened in Chromium with the network off."""

import json
import shutil
from pathlib import Path

import pytest

from benchmarks.synthetic_runs import EMULATOR

KERNEL = "kernels/demo/reader.cpp"
MARKUP = '</script><img src=x onerror="window.ran=1"><a href="x">link</a><!--<script> %{y} {{ 7*7 }}'


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def report(store, browser, capsys):
    """Writes the store's report and opens it. Any script error or request fails the test."""
    page = browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
    page.set_default_timeout(120_000)
    problems = []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))

    def opened(*argv):
        assert store.command("report", *argv) == 0
        page.goto(Path(capsys.readouterr().out.strip()).as_uri())
        return settled(page)

    yield opened
    page.close()
    assert problems == []


def settled(page):
    page.wait_for_selector("body:not([aria-busy])")
    return page


def traces(page, title):
    return page.locator(f"figure:has(b:text-is({json.dumps(title)})) .plot").evaluate("plot => plot.data")


def sweep(speed=1.0):
    return [({"size": s, "depth": d}, s / d / speed, {"gbps": d * speed}) for s in (64, 128, 256) for d in (1, 2)]


@pytest.mark.browser
def test_the_page_answers_the_three_questions(store, report):
    store.run("1", *sweep(), note="first try", files={KERNEL: b"keep();\nwait();\n"})
    store.run("typo", ({"size": 64, "depth": 1}, None, {"status": "compile_error"}), files={KERNEL: b"kep();\n"})
    hang = ({"size": 512, "depth": 1}, None, {"status": "hang", "message": "core (1, 2) waits\non semaphore 0"})
    store.run("2", *sweep(2), hang, note="overlap the reads", files={KERNEL: b"keep();\noverlap();\n"})
    page = report()

    changed, helped, right = page.locator(".answers .answer").all_inner_texts()
    assert "overlap the reads" in changed and "2.00\N{MULTIPLICATION SIGN} faster" in helped
    assert "1 point failed" in right and "Bit-identical to round 1 at 6 points" in right
    assert "first try" in page.inner_text(".history") and traces(page, "Speed-up so far")[0]["y"] == [1, 2]
    assert page.inner_text(".failures pre") == "core (1, 2) waits\non semaphore 0"
    assert "wait();" in page.inner_text(".diff .removed") and "overlap();" in page.inner_text(".diff .added")
    assert "2.00" in page.inner_text(".sources aside")
    assert "modelled" not in page.inner_text("main").lower()

    before, after = traces(page, "total_us by size")
    assert (after["x"], before["y"], after["y"]) == ([64, 128, 256], [32, 64, 128], [16, 32, 64])
    assert after["error_y"]["array"][0] == pytest.approx(0.029 * 16, rel=0.02)
    assert traces(page, "gbps by depth")[1]["error_y"]["visible"]
    assert traces(page, "total_us by size and depth")[0]["z"] == [[32, 64, 128], [16, 32, 64]]

    page.get_by_label("depth", exact=True).select_option("1")
    assert traces(settled(page), "total_us by size")[1]["y"] == [32, 64, 128]
    page.get_by_label("Verdict").select_option("newly failing")
    assert page.locator(".comparison tbody tr").count() == 1
    page.click(".history tr:has-text('first try')")
    assert "First round" in settled(page).inner_text(".answers") and not page.locator(".comparison").count()

    page.set_viewport_size({"width": 400, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 400")


@pytest.mark.browser
def test_modelled_numbers_are_marked_and_a_new_model_is_no_gain(store, report):
    chip = {
        "width": 3,
        "height": 2,
        "nodes": [{"x": x, "y": y, "kind": "tensix", "active": y == 0, "label": ""} for x in range(3) for y in (0, 1)],
        "links": [{"noc": noc, "x": 0, "y": 0, "axis": "x", "share": share} for noc, share in ((0, 0.9), (1, 0.25))],
    }
    store.run("1", *sweep(), **EMULATOR)
    store.run("2", *sweep(2), **EMULATOR)
    (store.outputs / "chip.json").write_text(json.dumps(chip))
    (store.outputs.parent / "outside.json").write_text(json.dumps(chip))
    profiled = sweep(4)
    profiled[0][2].update(xb_bound="Bound by one link.", xb_chip_file="chip.json")
    profiled[1][2].update(xb_bound="Bound by DRAM.", xb_chip_file="../outside.json")
    store.run("3", *profiled, **EMULATOR | {"device_version": "2"})
    page = report("demo")

    figures = page.locator("figure").all_text_contents()
    assert len(figures) == 9 and all("modelled" in figure for figure in figures)
    assert "Not compared" in page.inner_text(".answers") and "model (1 against 2)" in page.inner_text(".answers")
    assert traces(page, "Speed-up so far")[0]["y"] == [1, 2, None, 1] and len(traces(page, "total_us by size")) == 1

    assert page.inner_text(".bound") == "Bound by one link."
    assert page.locator(".chip .link").all_text_contents() == [
        "(0, 0) to (1, 0): busy 90% of the time",
        "(0, 0) to (2, 0): busy 25% of the time",
    ]
    assert page.locator(".chip .tensix.active").count() == 6
    page.get_by_label("Point").select_option(index=1)
    assert "outside the outputs folder" in page.inner_text(".profile") and not page.locator(".chip").count()


@pytest.mark.browser
def test_users_text_stays_text(store, report):
    for name in ("1", MARKUP):
        points = [({MARKUP: value, "n": n}, 10) for value in (MARKUP, "<b>x</b>") for n in (1, 2)]
        fault = ({MARKUP: 0}, None, {"status": "fault", "message": MARKUP})
        store.run(name, *points, fault, exp=MARKUP, note=MARKUP, files={KERNEL: name.encode()}, xb_bound=MARKUP)
    page = report(MARKUP)
    for where in ("h1", ".answer .words", ".failures pre", ".diff .added", ".bound", ".comparison th"):
        assert MARKUP in page.locator(where).first.text_content()
    assert "<b>x</b>" in page.locator(".xtick").all_text_contents()
    assert page.evaluate("window.ran") is None and not page.locator("main img, main a").count()


@pytest.mark.browser
def test_many_points_make_a_small_page_and_odd_stores_a_whole_one(store, report):
    for name in "12":
        store.run(name, *[({"a": a, "b": b}, 10 + a + b * int(name)) for a in range(50) for b in range(40)])
        store.run(name, ({}, 5), exp="one point")
        store.run(name, *[({"x": n, "y": 2 * n}, n) for n in (1, 2, 3)], exp="zipped")
        store.run(name, ({"n": 1}, None), exp="untimed", device="sim")
        store.run(name, ({}, None, {"status": "compile_error"}), exp="broken")
    page = report()
    assert page.locator("h1").all_inner_texts() == ["broken", "demo", "one point", "untimed", "zipped"]
    assert page.locator("*").count() < 5000 and len(traces(page, "total_us by x")[1]["x"]) == 3
    table = page.locator("#track-1 .comparison")
    table.get_by_role("button", name="Ratio").click()
    table.get_by_role("button", name="Last").click()
    assert table.locator("tbody tr").last.locator("td").all_inner_texts()[:2] == ["0", "39"]
    table.get_by_label("Filter").fill("a=1 b=3")
    assert table.locator("tbody tr").count() == 1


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
    assert f"results/{damaged.name} is damaged" in page and "is missing" in page and "out puts" not in page
    assert store.command("report", "--file", str(path / "below a file")) == 2
