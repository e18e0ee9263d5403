"""What clang takes and a card's compiler refuses. That is GCC, for C++17, with `-Wall -Werror` and a few exceptions.

Only those of clang's warnings count for which GCC has an error. tests/emu/toolchain/gcc_cases.txt holds them to it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from xbench.emu.places import text_at
from xbench.emu.toolchain import includes, messages, overlay, zig
from xbench.emu.toolchain.messages import Diagnostic
from xbench.emu.toolchain.recipe import Recipe

# GCC's name for a warning, and clang's where they differ. Under "", GCC's is an error that no flag changes.
_WARNINGS = {
    **dict.fromkeys(
        [
            "sign-compare",
            "switch",
            "switch-bool",
            "unused-label",
            "unused-result",
            "uninitialized",
            "return-type",
            "dangling-else",
            "comment",
            "misleading-indentation",
            "shift-count-overflow",
            "shift-count-negative",
            "bool-operation",
            "char-subscripts",
            "multichar",
            "logical-not-parentheses",
            "int-to-pointer-cast",
            "sizeof-pointer-div",
            "sizeof-array-argument",
            "sizeof-pointer-memaccess",
            "memset-transposed-args",
            "infinite-recursion",
            "register",
            "vexing-parse",
            "range-loop-construct",
            "unknown-pragmas",
            "invalid-offsetof",
            "pessimizing-move",
            "nonnull",
        ],
        "",
    ),
    "unused-value": "unused-value unused-comparison",
    "unused-local-typedefs": "unused-local-typedef",
    "enum-compare": "enum-compare deprecated-enum-compare deprecated-enum-compare-conditional",
    "reorder": "reorder-ctor",
    "narrowing": "c++11-narrowing c++11-narrowing-const-reference",
    "overflow": "constant-conversion integer-overflow",
    "shift-overflow": "shift-overflow",
    "div-by-zero": "division-by-zero",
    "bool-compare": "tautological-constant-out-of-range-compare",
    "tautological-compare": "tautological-compare tautological-bitwise-compare",
    "int-in-bool-context": "int-in-bool-context tautological-constant-compare",
    "address": "pointer-bool-conversion tautological-pointer-compare",
    "array-compare": "deprecated-array-compare",
    "sequence-point": "unsequenced",
    "write-strings": "writable-strings",
    "strict-aliasing": "undefined-reinterpret-cast",
    "return-local-addr": "return-stack-address",
    "cpp": "#warnings",
    "endif-labels": "extra-tokens",
    "": "macro-redefined return-mismatch reorder-init-list increment-bool pre-c++20-compat c++20-extensions",
}
_OF_GCC = {ours: theirs for theirs, names in _WARNINGS.items() for ours in names.split() or [theirs]}
# Where clang's warning covers more than GCC's, its text must match this.
_ONLY = {
    "logical-not-parentheses": "comparison",
    "tautological-constant-out-of-range-compare": "'bool'|boolean",
    "tautological-constant-compare": "converting the result of '\\?:'",
    "tautological-compare": "self-comparison",
    "tautological-bitwise-compare": "bitwise comparison",
    "uninitialized": "^variable .* is uninitialized when used",
    "int-to-pointer-cast": "smaller",
    "pre-c++20-compat": "using enum|'<=>'|range-based for loop initialization|explicit\\(bool\\)|'char8_t'",
    "c++20-extensions": "parenthesized list",
}
FLAGS = (
    *(flag for name in _OF_GCC for flag in (f"-W{name}", f"-Wno-error={name}")),
    # Only with carets does clang say which macros it expanded.
    *("-fcaret-diagnostics", "-fmacro-backtrace-limit=0"),
)
_FIRST_TO_REFUSE_PRAGMAS = (0, 71)
_FLAG = re.compile(r"(.*) \[-W([^],]+)\]$")
_CHANGES = re.compile(r"changes value from (\d+) to -(\d+)")
_OF_A_VARIABLE = re.compile(r"(?:\*\s*[>)][ (]*&|&\s*>\s*\()\s*([\w.]+)(?![\w.]|->)(\[)?")
_MACRO = re.compile(r"expanded from macro '(\w+)'")

_OF_CPP20 = """
    bit_cast popcount countl_zero countl_one countr_zero countr_one bit_width bit_ceil bit_floor has_single_bit rotl
    rotr endian span ranges views numbers midpoint lerp to_array ssize remove_cvref remove_cvref_t type_identity
    type_identity_t is_constant_evaluated same_as integral floating_point convertible_to cmp_equal cmp_less cmp_greater
    in_range assume_aligned construct_at shift_left shift_right
"""
# What clang has no warning for, with other words for it that do give one.
REWORDINGS = {
    r'(#\s*pragma\s+|_Pragma\(\s*")(?=(?:no)?unroll|clang)': r"\1xbench_",
    rf"\bstd::(?=(?:{'|'.join(_OF_CPP20.split())})\b)": "std::xbench_lacks_",
    r"\*\s*\(([\w: ]+\*) *\) *(&[\w.\[\]]+|\(&[\w.\[\]]+\))": r"*reinterpret_cast<\1>(\2)",
}
_LACKED = re.compile(r"named 'xbench_lacks_(\w+)'")
# A file that asks for the version of C++ has other code for a card.
_ASKS_VERSION = re.compile("__cplusplus|__cpp_")


class Refusal(NamedTuple):
    file: str
    line: int
    text: str


def second_opinion(recipe: Recipe, inputs: Sequence[object], sources: Iterable[str], work: Path) -> str:
    """What clang says of the kernel's files after REWORDINGS. Few kernels have any such words."""
    texts = {}
    for name in (name for name in sources if not includes.is_library(name, recipe)):
        new = old = _text(name, recipe)
        for pattern, replacement in REWORDINGS.items():
            new = re.sub(pattern, replacement, new)
        if new != old and not _ASKS_VERSION.search(old):
            texts[Path(name)] = new
    if not texts:
        return ""
    overlay.write(texts, work / "reworded")
    try:
        output = zig.clang(["-fsyntax-only", *inputs, overlay.flag(work / "reworded")], recipe.root)
    except zig.ToolFailed as failure:
        output = str(failure)
    # Its columns are not those of the real files.
    return re.sub(r"^(.+?:\d+):\d+:", r"\1:0:", output, flags=re.MULTILINE)


def in_own_files(output: str, recipe: Recipe) -> list[list[Diagnostic]]:
    return [group for group in messages.groups_in(output, recipe) if group[0].is_own]


def refusals(groups: Iterable[Sequence[Diagnostic]], recipe: Recipe) -> Iterator[Refusal]:
    for first, *notes in groups:
        if lacked := _LACKED.search(first.text):
            yield Refusal(first.file, first.line, f"std::{lacked[1]} is C++20, and kernels are C++17")
        found = _FLAG.match(first.text)
        if not found or found[2] not in _OF_GCC or not (line := text_at(f"{first.file}:{first.line}", recipe)):
            continue
        text, name, of_gcc = found[1], found[2], _OF_GCC[found[2]]
        from_there = line[max(first.column - 1, 0) :]
        # Inline code goes by the name of its script.
        source = _text(first.file, recipe) or _text(str(recipe.source), recipe)
        if re.search(rf'diagnostic\s+(ignored|warning)\s+"-W{of_gcc}"', source) or _is_the_librarys(from_there, notes):
            continue
        if not _gcc_agrees(name, text, from_there, source, notes, recipe):
            continue
        if name == "unknown-pragmas":
            text = "GCC does not know this pragma. To unroll a loop, write `#pragma GCC unroll N`"
        elif name == "undefined-reinterpret-cast":
            text = "a variable is accessed as another type. Use __builtin_bit_cast or memcpy"
        yield Refusal(first.file, first.line, f"{text} (-Werror={of_gcc})" if of_gcc else text)


def _is_the_librarys(from_there: str, notes: Sequence[Diagnostic]) -> bool:
    """Whether it is in the body of one of the library's macros."""
    macros = (_MACRO.match(note.text) for note in notes if not note.is_own)
    return any(macro and from_there.startswith(macro[1]) for macro in macros)


def _gcc_agrees(
    name: str, text: str, from_there: str, source: str, notes: Sequence[Diagnostic], recipe: Recipe
) -> bool:
    if name == "unknown-pragmas":
        version = tuple(map(int, re.findall(r"\d+", recipe.tree.version or "")))
        is_gccs = re.search(r"\b(GCC|ivdep|novector|optimize|target|\w+_options)\b", from_there)
        return not is_gccs and (not version or version >= _FIRST_TO_REFUSE_PRAGMAS)
    if name == "constant-conversion" and (values := _CHANGES.search(text)):
        # GCC lets a constant become negative, if none of its bits is lost.
        return int(values[1]) + int(values[2]) not in (1 << 8, 1 << 16, 1 << 32)
    if name == "undefined-reinterpret-cast":
        # GCC sees it only where the cast is of a variable itself, and not of what a pointer leads to.
        cast = _OF_A_VARIABLE.search(from_there)
        return bool(cast and (not cast[2] or re.search(rf"(?<!return)(?<=[\w>]) +{cast[1]}\[", source)))
    if name == "macro-redefined":
        return not any(Path(note.file).is_relative_to(folder) for note in notes for folder in zig.libraries())
    return bool(re.search(_ONLY.get(name, ""), text))


def _text(name: str, recipe: Recipe) -> str:
    path = recipe.root / name
    return path.read_text("utf-8", "surrogateescape") if path.is_file() else ""
