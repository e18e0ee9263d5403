"""A built kernel: what the emulator loads, and the way back from a pc to the kernel's source."""

import io
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from xbench.emu.toolchain import cache

if TYPE_CHECKING:
    from xbench.emu.toolchain.lines import SourceMap

_INSTRUCTION_BYTES = 4


class Binary:
    key: str  # differs whenever anything below does
    entry: int
    code: bytes  # from kCodeBase: instructions, then string literals
    ram: bytes  # all of a processor's RAM from kRamBase, as the kernel starts
    stack_bytes: int  # the part of `ram` below the statics

    def __init__(self, elf: bytes, source: str) -> None:
        from elftools.elf.elffile import ELFFile

        self._source = source
        self._elf = cast(Any, ELFFile(io.BytesIO(elf)))
        symbols = self._elf.get_section_by_name(".symtab")
        ram_base, ram_end = (
            symbols.get_symbol_by_name(name)[0]["st_value"] for name in ("xbench_ram_base", "xbench_context")
        )
        statics = self._elf.get_section_by_name(".data")
        self.key = cache.digest(elf)
        self.entry = self._elf["e_entry"]
        self.code = self._elf.get_section_by_name(".text").data()
        self.stack_bytes = statics["sh_addr"] - ram_base
        self.ram = (bytes(self.stack_bytes) + statics.data()).ljust(ram_end - ram_base, b"\0")

    def locate(self, pc: int, ra: int = 0) -> str:
        """The kernel's own file:line. Within a library routine, that is the call which `ra` returns to."""
        for address in (pc, ra - _INSTRUCTION_BYTES):
            if place := self._source_map.place(address):
                return f"{place.file}:{place.line}"
        return self._source

    def api_call(self, pc: int) -> str | None:
        """The function of the kernel API that the kernel called at `pc`."""
        place = self._source_map.place(pc)
        return place.callee if place else None

    @cached_property
    def _source_map(self) -> "SourceMap":
        from xbench.emu.toolchain.lines import SourceMap

        return SourceMap(self._elf.get_dwarf_info())
