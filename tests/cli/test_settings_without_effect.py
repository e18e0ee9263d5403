"""Whatever a user names, and xbench cannot find or use, is said."""

import pytest

from xbench.config.overrides import parse_override
from xbench.findings import split_notes

YAML, KERNEL = "conf/exp/fill.yaml", "kernels/fill/fill.cpp"


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ("flags: =defs", "defines: {FAST=1}", "Write `FAST: 1`"),
        ("flags: =defs", "defines: {FAST:1}", "Write `FAST: 1`"),
        ("flags: =defs", "defines: {-DFAST: 1}", "no macro's name"),
        ("flags: =defs", "defines: {FAST}", "`FAST` has no value"),
        ("semaphores: 1", "sweep: {value=3}", "Write `value: 3`"),
        ("value: 7", "value: 010", "base 8"),
        ("value: 7", "value: 1:30", "base 60"),
        ("cols: 1", "cols: 16k\nrequire: {even: =cols % 2 == 0}", "'16k'"),
        ("flags: =defs", "include_paths: [nowhere]", "no folder nowhere"),
        ("value: 7", "value: 7\nvalu: 8", "reads valu. Did you mean 'value'?"),
        ("checks:", "checks:\n  filed: null", "no such entry to remove. Did you mean 'filled'?"),
    ],
)
def test_in_the_file(user, old, new, phrase):
    user.edit(YAML, old, new)
    assert phrase in user.xbench("show", "+exp=fill").err


@pytest.mark.parametrize(
    ("word", "phrase"),
    [
        ("+vlaue=1,2", "reads vlaue, so it only labels the rows. Did you mean 'value'?"),
        ("+let.watned=1", "Did you mean 'wanted'?"),
        ("device.dispatch=eth", "device.dispatch has no effect on device=emu"),
        ("search.trials=5", "without search=METRIC"),
        ("launcher.jobs=2", "without launcher=slurm"),
    ],
)
def test_on_the_command_line(user, word, phrase):
    done = user.xbench("show", "+exp=fill", "-m", word)
    assert done.status == 0 and phrase in done.err


def test_axes_need_a_multirun(user):
    assert "no effect without -m" in user.xbench("show", "+exp=fill", "sweep.value=[1,2]").err


def test_an_interpolation_works_inside_a_formula(user):
    user.edit(YAML, "spin: =spin", 'spin: "=${value} - 1"')
    assert user.xbench("show", "+exp=fill").status == 0


def test_off_means_what_it_does_in_a_file(user):
    def defines(*words):
        return [
            line.split()[1:]
            for line in user.xbench("show", "+exp=fill", *words).out.splitlines()
            if line.startswith("define")
        ]

    assert defines("+kernels.fill.defines={A:off,B:On,C:'off'}", "+kernels.fill.defines.D=no") == [
        ["B", "1"],
        ["C", "off"],
    ]
    user.edit(YAML, "flags: =defs", "defines: {MODE: fast}")
    assert defines("kernels.fill.defines.MODE=off") == [["MODE", "off"]]


def test_defines_and_counters_that_do_nothing(user):
    top = "#define OWN 0\n#ifndef GUARDED\n#define GUARDED 0\n#endif\n#ifdef SLOW\n#endif\n// #define SLOW\n"
    user.edit(KERNEL, "void kernel_main", top + "void kernel_main")
    metrics = {"typo": {"value": "=counters.dram_raed_bytes"}, "absent": {"value": "=counters.multicast_bytes"}}
    user.derive("idle", kernels={"fill": {"defines": {"OWN": 1, "GUARDED": 1, "SLOW": 0, "SLWO": 1}}}, metrics=metrics)
    (row,) = user.xbench("+exp=idle").rows
    assert row["status"] == "ok"
    assert [note.partition(":")[0].partition(",")[0] for note in split_notes(row["xb_notes"])] == [
        "OWN may have no effect",
        "SLOW=0 switches SLOW on",
        "SLWO has no effect",
        "kernel 'fill' would not build on a card",  # which redefines OWN
        "There is no counter 'dram_raed_bytes'",
    ]
    assert "fill.cpp:4" in row["xb_notes"] and "'dram_read_bytes'?" in row["xb_notes"]


def test_a_subfolder_uses_its_workspace_and_not_the_bundled_one(user, monkeypatch):
    (user.folder / YAML).rename(user.folder / "conf/exp/bcast2.yaml")
    monkeypatch.chdir(user.folder / "kernels/fill")
    done = user.xbench("show", "+exp=bcast2")
    assert "fill/fill.cpp" in done.out and f"workspace in {user.folder}" in done.err


@pytest.mark.parametrize("bounds", [(2, 7, 2), (2, 8, 2), (7, 2, -2), (0, 1, 5)])
@pytest.mark.parametrize("reverse", [False, True])
def test_sorting_or_shuffling_a_range_keeps_its_values(bounds, reverse):
    written = f"range({','.join(map(str, bounds))})"
    assert parse_override(f"n=sort({written},reverse={reverse})").values() == sorted(range(*bounds), reverse=reverse)
    assert sorted(parse_override(f"n=shuffle({written})").values()) == sorted(range(*bounds))
