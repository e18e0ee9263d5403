"""Reads DWARF to find the kernel's own line for an address, through any API calls that were inlined there."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from xbench.emu.toolchain.zig import LIBRARY_PREFIX


class Place(NamedTuple):
    file: str
    line: int
    callee: str | None  # the library function that this line called, if the address is inside one


class _Inlined(NamedTuple):
    spans: list[range]
    call: Place


class SourceMap:
    def __init__(self, dwarf: Any) -> None:
        self._dwarf = dwarf
        self._rows: list[tuple[int, Place | None]] = []  # by address; None ends a function
        self._inlined: list[_Inlined] = []  # each after the calls that hold it
        for unit in dwarf.iter_CUs():
            program = dwarf.line_program_for_CU(unit)
            files = _file_names(program.header)
            self._rows += _rows(program, files)
            self._inlined += self._calls(unit, files)
        self._rows.sort(key=lambda row: (row[0], row[1] is not None))
        self._addresses = [address for address, _ in self._rows]

    def place(self, address: int) -> Place | None:
        index = bisect_right(self._addresses, address) - 1
        if index < 0 or (innermost := self._rows[index][1]) is None:
            return None
        own = next(filter(_is_own, (innermost, *self._calls_at(address))), None)
        if own and not own.line:
            # The optimiser gives line 0 to code that it moved or merged. The last line before it is the best guess.
            return self.place(self._addresses[index] - 1)
        return own

    def callers(self, address: int) -> list[Place]:
        """The kernel's own lines through which `place` was inlined, from the inside out."""
        return [call for call in self._calls_at(address) if _is_own(call) and call.line and call != self.place(address)]

    def inlined(self, callee: re.Pattern[str]) -> list[range]:
        """The addresses of the calls to such functions."""
        return [span for each in self._inlined if callee.search(each.call.callee or "") for span in each.spans]

    def is_by_hand(self, address: int) -> bool:
        index = bisect_right(self._addresses, address) - 1
        if index < 0 or (innermost := self._rows[index][1]) is None:
            return False
        inside_own = takewhile(lambda place: not _is_own(place), (innermost, *self._calls_at(address)))
        return not any(place.file.startswith(f"{LIBRARY_PREFIX}/tt_metal/") for place in inside_own)

    def _calls_at(self, address: int) -> list[Place]:
        return [each.call for each in reversed(self._inlined) if any(address in span for span in each.spans)]

    def _calls(self, unit: Any, files: list[str]) -> Iterator[_Inlined]:
        base = unit.get_top_DIE().attributes["DW_AT_low_pc"].value
        for entry in unit.iter_DIEs():
            if entry.tag == "DW_TAG_inlined_subroutine":
                values = {name.removeprefix("DW_AT_"): each.value for name, each in entry.attributes.items()}
                callee = _name(entry.get_DIE_from_attribute("DW_AT_abstract_origin"))
                call = Place(files[values["call_file"]], values.get("call_line", 0), callee)
                yield _Inlined(self._spans(values, base), call)

    def _spans(self, values: dict[str, Any], base: int) -> list[range]:
        if "ranges" not in values:
            return [range(values["low_pc"], values["low_pc"] + values["high_pc"])]
        spans = []
        for span in self._dwarf.range_lists().get_range_list_at_offset(values["ranges"]):
            if hasattr(span, "base_address"):
                base = span.base_address
            else:
                spans.append(range(base + span.begin_offset, base + span.end_offset))
        return spans


def _file_names(header: Any) -> list[str]:
    """By DWARF 4's numbers, which start at 1."""
    folders = [b"", *header["include_directory"]]
    paths = (os.path.join(folders[file.dir_index], file.name) for file in header["file_entry"])
    return ["", *(os.path.normpath(os.fsdecode(path)) for path in paths)]


def _rows(program: Any, files: list[str]) -> Iterator[tuple[int, Place | None]]:
    for entry in program.get_entries():
        if state := entry.state:
            yield state.address, None if state.end_sequence else Place(files[state.file], state.line, None)


def _name(function: Any) -> str | None:
    name = function.attributes.get("DW_AT_name")
    return os.fsdecode(name.value).partition("<")[0] if name else None


def _is_own(place: Place) -> bool:
    return not place.file.startswith(LIBRARY_PREFIX + "/")
