"""Addresses, tables, the keyboard, profiles and two sides of one round, as a reader uses them."""

import json
import shlex

import pytest

from benchmarks.synthetic_runs import EMULATOR
from tests.report.pages import HANG, KERNEL, TIMES, rows_of, sweep
from xbench.analysis.text import number

pytestmark = pytest.mark.browser

N150 = EMULATOR | {"xb_chip": "n150", "arch": "wormhole_b0", "device_grid": "8x8"}


def controls(page):
    return page.locator("#track :is(select, input)").evaluate_all("all => all.map(one => one.value)")


def test_a_copied_address_shows_the_same_after_another_round(store, report):
    for name, speed in (("1", 1), ("2", 2)):
        store.run(name, *sweep(speed))
    page = report()
    page.click(".overview a:has-text('demo')")
    plain = page.evaluate("location.hash")
    points = page.locator(".all-points")
    for _ in range(2):
        points.get_by_role("button", name="total_us").click()
    points.get_by_label("Filter").fill("depth=2")
    assert [row["size"] for row in rows_of(page, ".all-points")] == ["256", "128", "64"]
    page.locator(".sweep").get_by_label("size", exact=True).select_option("128")
    page.get_by_label("By", exact=True).select_option("size")
    page.get_by_label("B", exact=True).select_option("256")
    points.get_by_text("Details").first.click()

    def seen():
        return (
            controls(page),
            rows_of(page, ".all-points"),
            rows_of(page, ".beside"),
            page.inner_text(".chosen-point h2"),
        )

    before, address = seen(), page.evaluate("location.hash")
    store.run("3", *sweep(3))
    page = report(address=address)
    assert seen() == before and page.inner_text(".later") == "This is round 2. The latest is round 3."
    page.click(".later a")
    assert page.inner_text(".comparison h2") == "Round 3 against round 2" and len(rows_of(page, ".all-points")) == 3
    page.go_back()
    page.wait_for_selector(".later")
    assert seen() == before
    assert report(address=plain).inner_text(".comparison h2") == "Round 2 against round 1"


@pytest.mark.parametrize(("by", "values"), [("device.chip", ("p150", "n150")), ("depth", ("1", "2"))])
def test_two_chips_or_two_values_stand_side_by_side_as_in_compare(store, report, capsys, by, values):
    for device, speed, cols in ((EMULATOR, 1, 12), (N150, 0.7, 8)):
        points = [(own | {"cols": cols if own["size"] > 64 else 8}, time) for own, time, _ in sweep(speed)]
        store.run("1", *points, xb_derived="cols", **device)
    page = report(address="#exp=demo&chip=p150")
    page.get_by_label("By", exact=True).select_option(by)
    frame = store.compare(by=by, chip="p150" if by == "depth" else None)
    rows = rows_of(page, ".beside")
    assert len(rows) == len(frame) > 2
    for row, point in zip(rows, frame.itertuples(), strict=True):
        times = [row[f"{by}={value} (modelled µs)"] for value in values]
        assert times == [number(point.total_us_a), number(point.total_us_b)] and row["Ratio"] == f"{point.ratio:.3f}"
        assert row.get("Message", "") == point.message and (row["Verdict"] in ("faster", "slower")) != bool(
            point.message
        )
    assert store.command(*shlex.split(page.inner_text(".beside code"))[1:]) == 0
    assert f"{by}={values[1]}" in capsys.readouterr().out


@pytest.fixture
def profiled(store):
    """One point of six has a profile, whose hottest lines are far down a long kernel."""
    cycles = dict.fromkeys(range(1, 90, 3), 10) | {150: 130, 190: 520}
    lines = [{"file": KERNEL, "line": line, "cycles": own, "waited": 1000 - line} for line, own in cycles.items()]
    points = sweep()
    points[2][2].update(xb_bound="Bound by DRAM.", xb_path_file="path.json", xb_timeline_file="time #1.json")
    source = "".join(f"line_{line}();\n" for line in range(1, 200)).encode()
    store.run("1", *points, ({"size": 1, "depth": 1}, None, HANG), files={KERNEL: source}, **EMULATOR)
    path = {"cycles": 1000, "clock_mhz": 1000, "lines": lines, "what_if": []}
    (store.outputs / "path.json").write_text(json.dumps(path))
    (store.outputs / "time #1.json").write_text('{"traceEvents": ["µ"]}')


def test_a_profile_is_the_chosen_points_and_starts_with_its_hottest_lines(profiled, report):
    page = report()
    assert page.inner_text(".chosen-point h2") == "Point size=128 depth=1"
    page.locator(".all-points").get_by_text("Details").first.click()
    assert "has no profile" in page.inner_text(".no-profile") and not page.locator(".bound").count()
    page.locator(".all-points").get_by_text("Details").nth(2).click()
    assert [row["Share"] for row in rows_of(page, ".path")][:3] == ["52%", "13%", "1%"]
    assert [line.split()[2] for line in page.locator(".hot:visible").all_inner_texts()] == [
        "line_190();",
        "line_150();",
    ]
    for text in ("line_190();", "line_150();"):
        assert 48 < page.locator(".path").get_by_text(text).bounding_box()["y"] < 880
    assert page.locator(".profile .diff").evaluate_all("all => all.every(one => one.scrollHeight <= one.clientHeight)")


def test_the_timeline_is_saved_and_the_report_stays(store, profiled, report, monkeypatch):
    page = report()
    with page.expect_download() as saving:
        page.click("text=Save the timeline")
    assert saving.value.suggested_filename == "time #1.json" and "Perfetto" in page.inner_text(".timeline")
    assert saving.value.path().read_bytes() == (store.outputs / "time #1.json").read_bytes()
    monkeypatch.setattr("xbench.report.profiles.MAX_TIMELINE_BYTES", 10)
    assert "time #1.json in the outputs folder" in report().inner_text(".timeline")


def test_the_keyboard_follows_a_link_to_its_point(profiled, report):
    page = report()
    for where, title in ((".failures a", "Point size=1 depth=1"), (".best a", "Point size=64 depth=2")):
        page.locator(where).first.press("Enter")
        assert page.evaluate("document.activeElement.querySelector('h2').textContent") == title
        assert 0 <= page.locator(".chosen-point").bounding_box()["y"] < 800
    assert page.inner_text(".best .command") == page.inner_text(".chosen-point code")


def test_times_are_rounded_once_and_commands_name_the_outputs_folder(store, report):
    for name in "12":
        store.run(name, ({"n": 1}, 1.22148), ({"n": 2}, 1.0625), **EMULATOR)
    page = report()
    assert "1.221" in page.inner_text(".all-points") and "1.062" in page.inner_text(".history")
    assert not any(wrong in page.inner_text("main") for wrong in ("1.222", "1.063"))
    assert f"1.15{TIMES} faster" in page.inner_text(".beside")
    commands = page.locator("main code").all_inner_texts()
    assert len(commands) > 4 and all(shlex.split(text)[-1] == f"outputs={store.outputs}" for text in commands)


@pytest.mark.parametrize("width", [1400, 390])
def test_a_long_word_stays_in_its_cell(store, report, width):
    word = "w" * 150
    for name, time in ((f"1{word}", 10), (f"2{word}", 20)):
        failure = ({word: 0, "n": 1}, None, {"status": "fault", "message": f"{word}\n{word}"})
        points = [({word: f"{value}{word}", "n": n}, time) for value in "ab" for n in (1, 2)]
        store.run(name, *points, failure, exp=word, note=word, files={f"kernels/{word}.cpp": name.encode()})
    page = report()
    page.set_viewport_size({"width": width, "height": 900})
    page.wait_for_function(f"() => document.documentElement.scrollWidth <= {width}")
    spilling = page.locator("main :is(td, th, .card, .title)").evaluate_all(
        "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.outerHTML.slice(0, 80))"
    )
    assert spilling == []
