"""Turns the compiler's and the linker's output into a message about the kernel's own lines."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xbench.emu.toolchain import cache, includes, tt_metal, zig
from xbench.emu.toolchain.recipe import Recipe

_ERRORS_SHOWN = 20
_DIAGNOSTIC = re.compile(r"^(.+?):(\d+):(\d+): (?:fatal )?(error|warning|note): (.*)$", re.MULTILINE)
_UNDEFINED = re.compile(r"undefined symbol: (.*)\n(?:>>> referenced by ([^\n]*))?")
_LACKING = re.compile(
    r"use of undeclared identifier '(.+?)'|unknown type name '(.+?)'|no (?:member|template|type) named '(.+?)'"
    r"|'(.+?)' file not found|'(.+?)' is unavailable"
)
# Broken syntax, or an #error.
_EXPLAINS_ITSELF = re.compile(r"expected|extraneous|\"")
_OTHER_VERSION = f"give device.tt_metal a folder with the version that the kernel is for, from {tt_metal.OLDEST} on."
_MISMATCH = re.compile("deduced conflicting types|cannot initialize|cannot bind|no known conversion from '[^']*\\*'")
_INT, _LONG = (re.compile(rf"'(\w+ )*(?<!long ){name}\b(?! long)") for name in ("int", "long"))
_CURE_OF_TYPES = "give both sides one type, as in std::min<uint32_t>(count, 4)"
_NO_MAIN = "there is no `void kernel_main()`"
_UNLINKED = {
    "kernel_main()": _NO_MAIN,
    "xbench_prints_an_object": "on the emulator, DPRINT takes numbers, enums, pointers and text, not tiles or arrays",
}


class Diagnostic(NamedTuple):
    file: str
    line: int
    column: int
    kind: str
    text: str
    is_own: bool


def explain(output: str, kernel: str, recipe: Recipe) -> str:
    source = recipe.portable(recipe.source)
    groups = _causes_first([group for group in groups_in(output, recipe) if group[0].kind == "error"])
    if groups:
        # A second error on one line nearly always follows from the first.
        firsts = {_place(group, source): group for group in reversed(groups)}
        groups = [group for group in groups if group is firsts[_place(group, source)]]
        lines = [f"{_place(group, source)}: {_reworded(group, recipe)}" for group in groups]
        lacking = [name for group in groups for name in _lacking(group)]
    elif undefined := _UNDEFINED.findall(output):
        lines = [
            f"{_referrer(where, source)}: " + _UNLINKED.get(name, f"'{name}' is not defined anywhere")
            for name, where in undefined
        ]
        if any(name != "kernel_main()" for name, _ in undefined):
            lines.append("If the emulator lacks it, use a card, or ttsim with device=sim.")
        lacking = []
    else:
        lines = [f"{source}: {line.rpartition('error: ')[2]}" for line in output.splitlines() if line.strip()]
        lacking = []
    lines = list(dict.fromkeys(lines))
    shown = lines[:_ERRORS_SHOWN]
    if len(lines) > len(shown):
        shown.append(f"and {len(lines) - len(shown)} more. The run's log has the compiler's whole output.")
    if not groups and not undefined and str(cache.folder()) in output:
        shown.append(f"If the kernel cache is damaged, delete {cache.folder()}.")
    if any(_NO_MAIN in line for line in lines):
        shown += _about_main(recipe)
    if lacking:
        shown.append(_about_missing(lacking[0], recipe))
    return f"kernel '{kernel}' does not compile: " + "\n".join(shown)


def _about_main(recipe: Recipe) -> list[str]:
    if not re.search(rb"\bvoid\s+MAIN\b", recipe.source.read_bytes()):
        return []
    return [f"No tt-metal from {tt_metal.OLDEST} on calls `void MAIN`. Name it kernel_main, outside any namespace."]


def _about_missing(name: str, recipe: Recipe) -> str:
    """`name` is a header's, or what one may declare."""
    tree = recipe.tree
    folder = tree.root / "tt_metal/hw/inc"
    declaration = re.compile(rf"^(?:\w[\w ]* |#define ){re.escape(name)}\b ?[({{]".encode(), re.MULTILINE)
    for header in sorted(folder.glob("api/**/*.h"), key=lambda path: (len(path.parts), path)):
        if header.name == Path(name).name or declaration.search(header.read_bytes()):
            if not recipe.computes and "compute" in header.relative_to(folder).parts:
                return f"In tt-metal {tree.name}, only compute kernels have '{name}'."
            if recipe.computes and header.name == "dataflow_api.h":
                return f"In tt-metal {tree.name}, only readers and writers have '{name}'."
            return f"In tt-metal {tree.name}, include \"{header.relative_to(folder)}\" for '{name}'."
    return f"If '{name}' is from another version of tt-metal than {tree.name}, {_OTHER_VERSION}"


def _lacking(group: list[Diagnostic]) -> list[str]:
    names = (name for each in group for found in _LACKING.findall(each.text) for name in found)
    return [name for name in names if name not in ("", "kernel_main", "get_named_compile_time_arg_val")]


def _causes_first(groups: list[list[Diagnostic]]) -> list[list[Diagnostic]]:
    """A missing name explains other errors, unless the first of them explains why it is missing."""
    if groups and _EXPLAINS_ITSELF.match(groups[0][0].text):
        return groups
    return sorted(groups, key=lambda group: not _lacking(group))


def groups_in(output: str, recipe: Recipe) -> Iterator[list[Diagnostic]]:
    """Each error or warning with the notes that follow it."""
    group: list[Diagnostic] = []
    for file, line, column, kind, text in _DIAGNOSTIC.findall(output):
        if kind != "note" and group:
            yield group
            group = []
        path = os.path.normpath(file)
        is_own = not path.startswith("<") and not includes.is_library(path, recipe)
        group.append(Diagnostic(path, int(line), int(column), kind, text, is_own))
    if group:
        yield group


def _place(group: list[Diagnostic], source: str) -> str:
    """An error inside one of our templates is followed by notes that lead back to the kernel's line."""
    return next((f"{each.file}:{each.line}" for each in group if each.is_own), source)


def _reworded(group: list[Diagnostic], recipe: Recipe) -> str:
    text = group[0].text
    notes = "\n".join(note.text for note in group)
    if not group[0].is_own and "'kernel_main'" in text:
        return _NO_MAIN
    if asked := re.search(r'get_named_ct_arg\(\{&"(.*?)"', notes):
        given = ", ".join(name for name, _ in recipe.named_args)
        return f"'{asked[1]}' is not among the kernel's named_args (given: {given})"
    if text.startswith("use of undeclared identifier 'get_named_compile_time_arg_val'"):
        return "a named compile-time arg is read, but the kernel has no named_args"
    if past := re.search(r"requirement '(\d+)U?L? < kernel_compile_time_args", text):
        length = len(recipe.compile_args)
        return f"the compile-time arg at index {past[1]} is read, but compile_args has a length of {length}"
    if "Old style DPRINT" in text:
        return f'this tt-metal has no `DPRINT << value`. Write DPRINT("{{}}\\n", value), or {_OTHER_VERSION}'
    if any(_MISMATCH.search(each.text) and _INT.search(each.text) and _LONG.search(each.text) for each in group):
        return f"{text}. As on a card, uint32_t is unsigned long and int32_t is long: {_CURE_OF_TYPES}"
    if text.startswith("constraint 'n' expects"):
        return f"{text}: a TTI_ instruction takes only constants, and its TT_ form takes any value"
    if not _LACKING.search(text) and (cause := next((each for each in group if _LACKING.search(each.text)), None)):
        return f"{text} ({cause.text})"
    return text


def _referrer(where: str, source: str) -> str:
    place = re.search(r"\((.*)\)$", where)
    found = os.path.normpath(place[1] if place else where)
    return found if re.search(r":\d+$", found) and not found.startswith(zig.LIBRARY_PREFIX + "/") else source
