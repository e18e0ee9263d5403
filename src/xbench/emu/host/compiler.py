"""Stands in for ttnn's compiler. It keeps each command line, and writes an ELF whose text names its build folder.

So a core's L1 says which kernels it is to run, and the emulator builds those itself.
"""

import struct

NAME_BYTES = 256
COMMAND_FILE = "command"
_BASE = 0x10000
_SECTION_NAMES = ("", ".text", ".symtab", ".strtab", ".rela.text")
_HEADERS_BYTES = 96
_SYMBOL_BYTES = 16


def script() -> str:
    head, tail = ("".join(f"\\{byte:03o}" for byte in part) for part in _elf_around_text())
    return f"""#!/bin/sh
for word; do
    case $previous in -o) output=$word ;; -MF) rule=$word ;; esac
    [ "$word" != -c ] || printf '%s\\0' "$@" > {COMMAND_FILE}
    previous=$word
done
[ -n "$output" ] || exec echo "xbench's stand-in for the compiler"
printf '{head}%-{NAME_BYTES}.{NAME_BYTES}s{tail}' "${{PWD##*/kernels/}}" > "$output"
[ -z "$rule" ] || echo "$output: $0" > "$rule"
"""


def _elf_around_text() -> tuple[bytes, bytes]:
    """The least that tt-metal's loader takes: a segment, a table of symbols and an empty one of relocations."""
    names = "\0".join((*_SECTION_NAMES, "")).encode()
    names += bytes(-len(names) % 4)
    symbols_at = _HEADERS_BYTES + NAME_BYTES
    names_at = symbols_at + _SYMBOL_BYTES
    # Each has a type, flags, an address, an offset, a size, a link, info, an alignment and the size of an entry.
    sections = [
        (0,) * 9,
        (1, 6, _BASE, _HEADERS_BYTES, NAME_BYTES, 0, 0, 4, 0),
        (2, 0, 0, symbols_at, _SYMBOL_BYTES, 3, 1, 4, _SYMBOL_BYTES),
        (3, 0, 0, names_at, len(names), 0, 0, 1, 0),
        (4, 0x40, 0, symbols_at, 0, 2, 1, 4, 12),
    ]
    table = b"".join(
        struct.pack("<10I", names.index(f"{name}\0".encode()), *section)
        for name, section in zip(_SECTION_NAMES, sections, strict=True)
    )
    riscv, executable = 243, 2
    fields = executable, riscv, 1, _BASE, 52, names_at + len(names), 0, 52, 32, 1, 40, len(sections), 3
    header = b"\x7fELF\1\1\1".ljust(16, b"\0") + struct.pack("<HHIIIIIHHHHHH", *fields)
    segment = struct.pack("<8I", 1, _HEADERS_BYTES, _BASE, _BASE, NAME_BYTES, NAME_BYTES, 5, 4)
    return (header + segment).ljust(_HEADERS_BYTES, b"\0"), bytes(_SYMBOL_BYTES) + names + table
