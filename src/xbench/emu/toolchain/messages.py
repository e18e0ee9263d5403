"""Turns the compiler's and the linker's output into a short message about the kernel's own lines."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xbench.emu.toolchain import cache, zig
from xbench.emu.toolchain.recipe import Recipe

_ERRORS_SHOWN = 3
_DIAGNOSTIC = re.compile(r"^(.+?):(\d+):\d+: (?:fatal )?(error|note): (.*)$", re.MULTILINE)
_UNDEFINED = re.compile(r"undefined symbol: (.*)\n(?:>>> referenced by ([^\n]*))?")
_LACKING = re.compile(
    r"use of undeclared identifier '(.+?)'|unknown type name '(.+?)'|no (?:member|template|type) named '(.+?)'"
    r"|'(.+?)' file not found|'(.+?)' is unavailable"
)
_ADVICE = "docs/kernel-api.md lists what it has; for the rest use a card, or ttsim with device=sim."


class _Diagnostic(NamedTuple):
    file: str
    line: int
    text: str

    @property
    def is_own(self) -> bool:
        return not self.file.startswith("<") and not any(map(Path(self.file).is_relative_to, zig.libraries()))


def explain(output: str, kernel: str, recipe: Recipe) -> str:
    source = recipe.portable(recipe.source)
    groups = list(_groups(output))
    if groups:
        # A second error on one line nearly always follows from the first.
        firsts = {_place(group, source): group for group in reversed(groups)}
        groups = [group for group in groups if group is firsts[_place(group, source)]]
        lines = [f"{_place(group, source)}: {_reworded(group, recipe)}" for group in groups]
        lacking = [name for group in groups for found in _LACKING.findall(group[0].text) for name in found if name]
        lacking = [name for name in lacking if name not in ("kernel_main", "DPRINT")]
    elif undefined := _UNDEFINED.findall(output):
        lines = [f"{_referrer(where, source)}: '{name}' is not defined anywhere" for name, where in undefined]
        lacking = [name for name, _ in undefined]
    else:
        lines = [f"{source}: {line.rpartition('error: ')[2]}" for line in output.splitlines() if line.strip()]
        lacking = []
    shown = lines[:_ERRORS_SHOWN]
    if len(lines) > len(shown):
        shown.append("and more errors")
    if not groups and not undefined and str(cache.folder()) in output:
        shown.append(f"If the kernel cache is damaged, delete {cache.folder()}.")
    if lacking:
        shown.append(f"If '{lacking[0]}' is part of tt-metal, the emulator lacks it. {_ADVICE}")
    return f"kernel '{kernel}' does not compile: " + "\n".join(shown)


def _groups(output: str) -> Iterator[list[_Diagnostic]]:
    """Each error with the notes that follow it."""
    group: list[_Diagnostic] = []
    for file, line, kind, text in _DIAGNOSTIC.findall(output):
        if kind == "error" and group:
            yield group
            group = []
        group.append(_Diagnostic(os.path.normpath(file), int(line), text))
    if group:
        yield group


def _place(group: list[_Diagnostic], source: str) -> str:
    """An error inside one of our templates is followed by notes that lead back to the kernel's line."""
    return next((f"{each.file}:{each.line}" for each in group if each.is_own), source)


def _reworded(group: list[_Diagnostic], recipe: Recipe) -> str:
    text = group[0].text
    notes = "\n".join(note.text for note in group)
    if not group[0].is_own and re.search("(kernel|math)_main", text):
        return "there is no `void kernel_main()`"
    if "no_such_named_arg" in notes and (asked := re.search(r'arg_val\(\{&"(.*?)"', notes)):
        given = ", ".join(name for name, _ in recipe.named_args) or "none"
        return f"'{asked[1]}' is not among the kernel's named_args (given: {given})"
    if past := re.search(r"requirement '(\d+)U? < (\d+)': the kernel reads a compile-time arg", text):
        return f"the compile-time arg at index {past[1]} is read, but compile_args has a length of {past[2]}"
    if text.startswith("use of undeclared identifier 'DPRINT'"):
        return 'tt-metal no longer has `DPRINT << value`; write DPRINT("{}\\n", value)'
    return text


def _referrer(where: str, source: str) -> str:
    place = re.search(r"\((.*)\)$", where)
    found = os.path.normpath(place[1] if place else where)
    return found if re.search(r":\d+$", found) and not found.startswith(zig.LIBRARY_PREFIX + "/") else source
