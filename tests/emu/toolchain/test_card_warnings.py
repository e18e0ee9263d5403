"""The emulator says of a kernel what a card's compiler would.

Each line of gcc_cases.txt is a function's body, after its verdict. GCC refuses those called `error`, `refused` and
`missed`. The emulator cannot build the first kind, and has a note for those called `refused` and `doubted`.
"""

import re
from pathlib import Path

import pytest

from tests import rig
from tests.emu.snippets import Snippets, open_emulator
from tests.emu.toolchain import gcc
from tests.emu.toolchain.sources import PINNED, build_text, linked_tree, write
from xbench.emu.toolchain import builder, tt_metal, zig
from xbench.errors import CompileError

CASES = [tuple(line.split(None, 1)) for line in Path(__file__).with_name("gcc_cases.txt").read_text().splitlines()]
HEAD = """#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#ifndef ASSERT
#define ASSERT(condition) (void(sizeof(decltype(not(condition)))))
#define DPRINT(...)
#endif
enum Side { kLeft, kRight };
enum Colour { kRed };
constexpr uint32_t kCount = 4;
extern volatile uint32_t out;
extern uint32_t table[4];
extern uint32_t table2[4];
[[nodiscard]] int must_use();
void kernel_main() {}
"""
SIGNED = "for (int i = 0; i < me; ++i) report(i);"


def called(*verdicts):
    return {body for verdict, body in CASES if verdict in verdicts}


def unit(bodies):
    """Its text, and the case on each of its lines."""
    text, at = HEAD, {}
    for number, body in enumerate(sorted(bodies)):
        lines = body.replace("\\n", "\n").replace("\\\\", "\\")
        function = f"void f{number}(uint32_t u, int i, uint8_t byte, Side side) {{\n    {lines}\n}}\n"
        at |= {text.count("\n") + 1 + line: body for line in range(function.count("\n"))}
        text += function
    return text, at


@gcc.needed
def test_the_verdicts_are_gccs(tmp_path):
    left, refused = {body for _, body in CASES}, set()
    # An error hides the warnings of later passes.
    while True:
        text, at = unit(left - refused)
        write(tmp_path, {"cases.cpp": text})
        output = gcc.run("-std=c++17", "-O2", "-flto", "-c", "cases.cpp", cwd=tmp_path)
        if not (lines := re.findall(r"^cases.cpp:(\d+):(?:\d+:)? (?:error|sorry)", output, re.MULTILINE)):
            break
        refused |= {at[int(line)] for line in lines}
    assert refused == called("error", "refused", "missed")


def test_what_gcc_refuses_gets_a_note(tmp_path):
    text, at = unit(called("refused", "taken", "missed", "doubted"))
    assert {at[each.line] for each in build_text(tmp_path, text).refusals} == called("refused", "doubted")


def test_an_unsigned_int_is_no_uint32_t(tmp_path):
    text, at = unit(called("error"))
    with pytest.raises(CompileError) as raised:
        build_text(tmp_path, text)
    lines = re.findall(r"main.cpp:(\d+): .*uint32_t is unsigned long", str(raised.value))
    assert {at[int(line)] for line in lines} == called("error")


def test_the_note_names_the_line_also_from_the_cache(tmp_path, monkeypatch):
    snippets = Snippets(tmp_path, reader=SIGNED)
    (note,) = snippets.launch().notes
    assert f"{snippets.place('int i')}: comparison of integers of different signs" in note
    assert SIGNED in note and note.endswith("[check: card_compiler]")
    builder._build.cache_clear()
    monkeypatch.delattr(zig, "link")
    assert snippets.launch().notes == (note,)
    assert not Snippets(tmp_path, open_emulator(unchecked=["card_compiler"]), reader=SIGNED).launch().notes


@pytest.mark.parametrize(
    "text",
    [f"{SIGNED}  // xbench: unchecked card_compiler", f'#pragma GCC diagnostic ignored "-Wsign-compare"\n{SIGNED}'],
)
def test_a_note_can_be_waived(tmp_path, text):
    assert not Snippets(tmp_path, reader=text).launch().notes


def test_inline_code_is_named_by_its_place_in_the_script(tmp_path):
    text = '#line 40 "script.py"\nvoid kernel_main() {\n#pragma unroll\nfor (int i = 0; i < 2ul; ++i) my_x[i] = 0;\n}'
    assert {each[:2] for each in build_text(tmp_path, text).refusals} == {("script.py", 41), ("script.py", 42)}


def test_the_kernels_headers_count_and_tt_metals_do_not(tmp_path):
    function = "inline bool {}(int a, uint32_t b) {{ return a < b; }}\n"
    tree = linked_tree(tmp_path / "tree", {"tt_metal/hw/inc/api/core_local_mem.h": lambda _: function.format("theirs")})
    write(tmp_path, {"own.h": function.format("own")})
    text = '#include "own.h"\n#include "api/core_local_mem.h"\nvoid kernel_main() {}'
    assert [(each.file, each.line) for each in build_text(tmp_path, text, tree=tree).refusals] == [("own.h", 1)]


@pytest.mark.ttnn
def test_older_versions_let_unknown_pragmas_pass(tmp_path):
    text = "void kernel_main() {\n#pragma unroll\nfor (int i = 0; i < 2; ++i) my_x[i] = 0;\n}"
    assert build_text(tmp_path, text, tree=PINNED).refusals
    assert not build_text(tmp_path, text, tree=tt_metal.find(rig.older_packages(rig.OLDEST))).refusals
