"""`xbench import`."""

import random
import re

import pytest

import xbench
from tests.profiler_csv.files import DURATION, imported, model, op, signpost, text_of

CLEAN = text_of(model())
ROWS = [
    (None, "Tilize 1x1x64x64 (2)", 1, 20.0),
    ("layer", "Matmul 1x1x64x64 (2)", 3, 80.1),
    ("layer", "Softmax 1x1x64x64 (2)", 1, 30.0),
    ("head", "Matmul 1x1x64x512 (2)", 1, 1234.567),
]


def facts(done):
    return [(row["xb_region"], row["xb_name"], row["xb_launches"], row["total_us"]) for row in done.rows]


def with_durations(spell):
    return [line | ({DURATION: spell(line[DURATION])} if DURATION in line else {}) for line in model()]


def test_ops_are_named_counted_and_summed(user):
    done = imported(user, model())
    assert facts(done) == ROWS and {(row["timing"], row["device"]) for row in done.rows} == {("profiler", "ttnn")}
    assert "Total: 1,525 us in 6 launches." in done.out
    assert re.search(r"Matmul +4 +1,475 +96.7%", done.out) and re.search(r"layer +4 +270.9 +17.8%", done.out)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN + ",,,\r\n\r\n",
        "sep=;\n" + text_of(with_durations(lambda ns: f"{ns:,}".replace(",", ".")), delimiter=";"),
        text_of(with_durations("{:,.2f}".format), delimiter="\t"),
        text_of(with_durations(float)),
        re.sub(r"(\d+)\[\d+\]", r"\1", CLEAN.replace("_PAD[LOGICAL]", "")),
        CLEAN.replace("x;y", "x;y" * 100_000),
        text_of([line | {"HOST START TS": number} for number, line in enumerate(model())][::-1]),
    ],
    ids=["marked", "German", "tabs", "floats", "old columns", "long cells", "sorted"],
)
def test_a_file_reads_the_same_however_it_was_saved(user, text):
    assert facts(imported(user, text)) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        ("a,b\n1,2\n", "no column OP CODE"),
        (CLEAN.replace(DURATION, "other"), "no column DEVICE KERNEL DURATION"),
        (CLEAN[: CLEAN.index("1234567") + 3], "cut short"),
        (CLEAN.replace("1234567", "1.23E+06"), "ops.csv:9: DEVICE KERNEL DURATION [ns] was rounded"),
        (CLEAN.replace("1234567", "#####"), "ops.csv:9: DEVICE KERNEL DURATION [ns] is '#####'"),
        (text_of(with_durations(lambda ns: f"{ns % 997}.000")), "may be thousands"),
        (text_of([op("Matmul", "")]), "Was the device profiler on"),
        (text_of([op("A", 5), op("B", 5, DEVICE_ARCH="wormhole_b0")]), "mixes blackhole, wormhole_b0"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_named_and_stores_nothing(user, text, message):
    done = imported(user, text)
    assert done.status == 2 and message in done.err and not user.outputs.exists()


def test_two_files_get_verdicts_totals_and_a_diff(user):
    imported(user, model())
    imported(user, text_of(model(40_000)).replace("'b': '1'", "'b': '2'"))
    frame = xbench.compare("model")
    assert frame.verdict.tolist() == ["same", "faster", "same", "same"]
    assert (frame.xb_total_us_a[0], frame.xb_total_us_b[0]) == pytest.approx((1525.467, 1405.467))
    done = user.xbench("compare", "model", "--diff", "--fail-on-regression")
    assert (
        done.status == 0 and "+  'b': '2'" in done.out and "region=layer: 270.9 -> 150.9 us, 1.80x faster" in done.out
    )
    assert user.xbench("compare", "model", "2", "1", "--fail-on-regression").status == 1
    assert "no sources to run" in user.xbench("rerun", "model").err


def test_a_round_takes_more_runs_but_not_one_twice(user):
    for ns in (80_000, 81_000):
        imported(user, model(ns), "--round", "before")
    assert "holds these very times" in imported(user, model(), "--round", "before").err
    imported(user, model())
    assert set(xbench.compare("model").runs_a) == {2}


def test_imports_and_sources_keep_to_their_own_rounds(user):
    rounds = [
        step().rows[0]["round"] for step in (lambda: user.xbench("+exp=fill"), lambda: imported(user, model())) * 2
    ]
    assert rounds == ["1", "2", "1", "3"]


def test_a_launch_with_no_time_leaves_no_total(user):
    on_host = {"OP CODE": "torch.cat", "OP TYPE": "python_fallback"}
    corrupt = op("Tilize", 9_000_000_000, **{"OP TO OP LATENCY [ns]": -8_999_000_000})
    done = imported(user, [op("Tilize", 20_000), op("Tilize", ""), corrupt, on_host])
    assert facts(done) == [(None, "Tilize 1x1x64x64 (2)", 3, 20.0)] and "Total: none, as a launch of Tilize" in done.out
    assert "2 lines of Tilize had no duration" in done.err and "1 call of torch.cat" in done.err


def test_a_capture_is_no_launch_and_replays_keep_their_place(user):
    traced = {"METAL_TRACE_ID": 0, "HOST_START_TS": 1}
    replays = [op("Matmul", 5000, METAL_TRACE_REPLAY_SESSION_ID=number, **traced) for number in (1, 2)]
    done = imported(user, [op("Matmul", "", **traced), signpost("run") | {"HOST START TS": 2}, *replays])
    assert facts(done) == [("run", "Matmul 1x1x64x64 (2)", 2, 5.0)]


def test_chips_work_side_by_side(user):
    lines = [op(code, 1000 * (chip + 1), DEVICE_ID=chip) for chip in range(3) for code in ("Matmul", "AllGather") * 2]
    assert [fact[2:] for fact in facts(imported(user, lines))] == [(2, 3.0), (2, 2.0)]
    assert [fact[2:] for fact in facts(imported(user, lines, "--device-id", "0"))] == [(2, 1.0), (2, 1.0)]


def test_an_eltwise_repeat_with_other_work_loses_the_first_ones_shapes(user):
    done = imported(user, [op("BinaryNgDeviceOperation", ns) for ns in (5000, 90_000, 5100, 91_000)])
    assert [fact[1:] for fact in facts(done)] == [
        ("BinaryNgDeviceOperation 1x1x64x64 (2)", 2, 5.05),
        ("BinaryNgDeviceOperation of unknown size (launch 2 of the program for 1x1x64x64)", 2, 90.5),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_every_launch_counts_once_in_its_region(user, seed):
    rng, lines, sums, region = random.Random(seed), [], {}, None
    for _ in range(60):
        if rng.random() < 0.1:
            lines.append(signpost(region := rng.choice("abc")))
        lines.append(
            op(rng.choice(["Unary", "Matmul"]), ns := rng.randrange(1000, 9000), (1, 1, 1, rng.choice([1, 2])))
        )
        sums[region] = sums.get(region, 0) + ns / 1000
    rows = imported(user, lines).rows
    assert {name: sum(row["xb_sum_us"] for row in rows if row["xb_region"] == name) for name in sums} == pytest.approx(
        sums
    )
    assert sum(row["xb_launches"] for row in rows) == 60
