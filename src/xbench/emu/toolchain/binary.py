"""A built kernel: what the emulator loads, and the way back from a pc to the kernel's source."""

import io
import re
import struct
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from xbench.emu.toolchain import cache

if TYPE_CHECKING:
    from xbench.emu.toolchain.card_warnings import Refusal
    from xbench.emu.toolchain.lines import Place, SourceMap

_INSTRUCTION_BYTES = 4
_OPCODE, _TRAP, _STEP = 0x7F, 0x0B, 0x2B  # as in abi.h and vector_abi.h


class Binary:
    key: str  # differs whenever anything below does
    entry: int
    code: bytes  # from kCodeBase: instructions, then string literals
    ram: bytes  # the part of a processor's RAM that the kernel has, as it starts
    stack_bytes: int  # the part of `ram` below the statics
    instruction_bytes: int
    refusals: "tuple[Refusal, ...]"  # of a card's compiler
    firmware_memory: tuple[tuple[int, int], ...]  # the start and end in L1 of the zeros, NoC counters and inline words

    def __init__(self, elf: bytes, source: str, ram_bytes: int, refusals: "tuple[Refusal, ...]") -> None:
        from elftools.elf.elffile import ELFFile

        self._source, self.refusals = source, refusals
        self._elf = cast(Any, ELFFile(io.BytesIO(elf)))
        symbols = self._elf.get_section_by_name(".symtab")
        ram_end, code_base, instructions_end = (
            symbols.get_symbol_by_name(f"xbench_{name}")[0]["st_value"]
            for name in ("ram_end", "code_base", "constructors")
        )
        statics = self._elf.get_section_by_name(".data")
        self.firmware_memory = tuple(
            struct.iter_unpack("<2I", self._elf.get_section_by_name(".firmware_memory").data())
        )
        self.key = cache.digest(elf)
        self.entry = self._elf["e_entry"]
        self.code = self._elf.get_section_by_name(".text").data()
        self.instruction_bytes = instructions_end - code_base
        self.stack_bytes = statics["sh_addr"] - (ram_end - ram_bytes)
        self.ram = statics.data().ljust(ram_end - statics["sh_addr"], b"\0").rjust(ram_bytes, b"\0")[-ram_bytes:]

    @cached_property
    def bytes_on_a_card(self) -> int:
        """Of its instructions, but for the traps. A step of SFPI counts as one instruction."""
        words = (word for (word,) in struct.iter_unpack("<I", self.code[: self.instruction_bytes]))
        count = 0
        for word in words:
            count += word & _OPCODE != _TRAP
            if word & _OPCODE in (_TRAP, _STEP):
                next(words, None)
        return count * _INSTRUCTION_BYTES

    def locate(self, pc: int, ra: int = 0) -> str:
        """The kernel's own file:line. Within a library routine, that is the call which `ra` returns to."""
        place = self._place(pc, ra)
        return f"{place.file}:{place.line}" if place else self._source

    def callers(self, pc: int, ra: int = 0) -> list[str]:
        """The file:line of each call that led to that one, from the inside out, as far as they were inlined."""
        address = pc if self._source_map.place(pc) else ra - _INSTRUCTION_BYTES
        return [f"{place.file}:{place.line}" for place in self._source_map.callers(address)]

    def api_call(self, pc: int, ra: int = 0) -> str | None:
        """The function of the kernel API that the kernel called there."""
        place = self._place(pc, ra)
        return place.callee if place else None

    def inlined(self, callee: re.Pattern[str]) -> list[range]:
        return self._source_map.inlined(callee)

    def is_by_hand(self, pc: int) -> bool:
        """Whether the kernel's own source holds the instruction, rather than a function of tt-metal's that it calls."""
        return self._source_map.is_by_hand(pc)

    def _place(self, pc: int, ra: int) -> "Place | None":
        return self._source_map.place(pc) or self._source_map.place(ra - _INSTRUCTION_BYTES)

    @cached_property
    def _source_map(self) -> "SourceMap":
        from xbench.emu.toolchain.lines import SourceMap

        return SourceMap(self._elf.get_dwarf_info())
