"""Whole programs with one bug each, written after public reports and documented rules. bugs/ is their workspace.

An experiment's first line says what is wrong, and `// BUG` marks the lines of which a finding must name one.
"""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

import xbench

pytestmark = pytest.mark.slow
WORKSPACE = Path(__file__).with_name("bugs")
LAGS = "lag=0,8000"  # a stall, which changes who comes first


class Found(NamedTuple):
    says: str  # a regex
    status: str = "fault"  # "ok" for a note
    has_line: bool = True


BUGS = {
    # ---- Among a compute kernel's threads ----
    "accumulate_onto_nothing": Found("accumulates onto 2048 bytes .* that nothing has written", "mismatch"),
    "mailbox_on_one_thread": Found("read_tile_value takes the word that was mailed for another call"),
    "pack_before_vector_ends": Found("is packed while the vector unit may still be changing it"),
    "set_on_one_thread": Found("sets 'tile_count' at .* on the unpack thread, but not on the math thread", "hang"),
    "wait_after_others_pop": Found("waits for pages of CB 1 that .* may pop before it looks"),
    #
    # ---- Inits ----
    "exp_modes_differ": Found("exp_tile needs exp_tile_init with approx = true, but the init that it got is"),
    "minus_one_overwritten": Found("SFPI takes LReg 11 for the constant -1, but it was set to 2"),
    "startup_after_init": Found("must come before any init.*follows tanh_tile_init", status="ok"),
    #
    # ---- A card's limits ----
    "compute_stack": Found(r"overflows its stack by .*'table' at compute_stack/compute.cpp:6"),
    "warning_is_error": Found(r"(?s)would not build on a card.*-Werror=sign-compare", status="ok"),
    "program_too_large": Found(r"Program size \(7\d{4}\) too large for kernel config buffer \(70656\)", "ok", False),
    #
    # ---- The NoC ----
    "multicast_past_program": Found(r"covers core \(3, 0\)\. The program is not on that core", "ok"),
}

# Those of thread_bugs, which share their builds. They are in the order of its variants.h.
VARIANTS = {
    "value_on_unpack_alone": Found("leaves 1 word in the mailbox of the (math|pack) thread"),
    "value_on_math_alone": Found("a word that the unpack thread has gone on without sending", "hang"),
    "address_not_on_pack": Found("takes the word that was mailed for another call"),
    "values_in_another_order": Found("takes the word that was mailed for another call"),
    "mail_to_the_wrong_thread": Found("from the unpack thread, which has ended"),
    "mail_for_two_of_three": Found("waits for a word in its mailbox from brisc", "hang"),
    "a_word_too_many": Found("leaves 1 word in the mailbox of the math thread"),
    "more_words_than_fit": Found("has put over 4 words in it", "ok"),
    "vector_after_the_pack": Found("is changed while the packer may still be reading it"),
    "vector_before_the_wait": Found("is used without tile_regs_wait"),
    "vector_past_the_wait": Found("its wait for the registers does not stall this unit"),
    "stall_for_the_wrong_unit": Found("is packed while the vector unit may still be changing it"),
    "vector_on_two_threads": Found("uses the vector unit while"),
    "commit_with_no_stall": Found("hands the tile registers over while the matrix unit"),
    "release_with_no_stall": Found("hands the tile registers over while the packer"),
    "post_before_the_pack_ends": Found("while the packer may be filling them"),
    "read_pointer_on_pack": Found("loads through a pointer of CB 1 that this thread does not have"),
    "second_consumer": Found("may pop before it looks"),
    "wait_after_the_output": Found("CB 1 is popped by", "hang"),
    "pop_overtakes_own_push": Found("If that overtakes the push, the wait by"),
    "accumulation_left_on": Found("adds to the bytes at .* has used already", "mismatch"),
    "accumulation_on_a_fresh_page": Found("accumulates onto .* that nothing has written", "mismatch"),
}


def run(tmp_path, name, *overrides):
    return xbench.run(name, *overrides, workspace=WORKSPACE, outputs=tmp_path, device="emu")


def marked_lines(name, variant=None):
    return {
        f"{name}/{source.name}:{number}"
        for source in (WORKSPACE / "kernels" / name).iterdir()
        for number, line in enumerate(source.read_text().splitlines(), start=1)
        if "// BUG" in line and (not variant or variant in line.partition("// BUG")[2].split())
    }


def assert_silent(rows):
    for row in rows.fillna({"xb_notes": ""}).itertuples():
        assert (row.status, row.xb_notes) == ("ok", ""), f"{row.xb_params}: {row.message}"
        assert "data" in row.verified


def assert_traced(rows, found, lines):
    assert list(rows["bug"]) == [False, False, True, True]
    assert_silent(rows[:2])
    for row in rows[2:].itertuples():
        finding = row.xb_notes if found.status == "ok" else row.message
        assert row.status == found.status and re.search(found.says, finding, re.DOTALL), f"{row.status}: {finding}"
        assert not found.has_line or lines & set(re.findall(r"\w+/\w+\.cpp:\d+", finding)), finding


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_is_traced_to_its_line_and_its_fix_passes(name, tmp_path):
    assert_traced(run(tmp_path, name, "bug=false,true", LAGS), BUGS[name], marked_lines(name))


@pytest.mark.parametrize("chip", ["p150", "n150"])
def test_each_variant_is_traced_to_its_line_and_its_fix_passes(chip, tmp_path):
    assert re.findall(r"^    (\w+),$", (WORKSPACE / "kernels/thread_bugs/variants.h").read_text(), re.M) == [*VARIANTS]
    variants = f"variant=range({len(VARIANTS)})"
    rows = run(tmp_path, "thread_bugs", variants, "bug=false,true", LAGS, f"device.chip={chip}")
    for number, (name, found) in enumerate(VARIANTS.items()):
        assert_traced(rows[rows["variant"] == number], found, marked_lines("thread_bugs", name))


def test_correct_idioms_pass(tmp_path):
    rows = run(tmp_path, "correct_idioms", "-m", LAGS)
    assert len(rows) == 22
    assert_silent(rows)


def test_rows_that_a_tilize_reads_past_its_wait_are_a_fault_only_if_a_result_has_them(tmp_path):
    rows = run(tmp_path, "short_tilize", "used=8,9")
    assert_silent(rows[:1])
    assert rows["status"][1] == "fault"
    assert f"{marked_lines('short_tilize').pop()}: unpacks rows of CB 0 past the 8 pages" in rows["message"][1]
