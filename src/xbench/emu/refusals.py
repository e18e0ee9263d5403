"""Gives tt-metal's names to the Tensix opcodes and configuration bits that the core refuses by number."""

import re
from typing import NamedTuple

from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.hardware.arch import Arch

_REFUSED_BITS = re.compile(r"setting bits (0x[0-9a-f]+) of (thread )?configuration register (\d+)")
_REFUSED_OPCODE = re.compile(r"the Tensix opcode (0x[0-9a-f]+)")
_OPCODE = re.compile(r"#define TT_OP_(\w+)(?:\([^)]*\))?[\s\\]+TT_OP\([\s\\]*(0x\w+)")
_FIELD = re.compile(r"#define (\w+)_ADDR32\s+(\d+)\s+#define \1_SHAMT\s+(\d+)\s+#define \1_MASK[\s\\]+(0x\w+)")
_END_OF_THREAD_FIELDS = "ALU_CFGREG_BASE_ADDR32"


class ConfigField(NamedTuple):
    of_thread: bool
    register: int
    shift: int
    mask: int  # a tile descriptor's goes on into the next registers


def name_refusal(text: str, tree: TtMetal, arch: Arch) -> str:
    """Numbers for which the tree has no name stay as they are."""

    def name_bits(refused: re.Match[str]) -> str:
        bits, of_thread, register = int(refused[1], 16), bool(refused[2]), int(refused[3])
        names = [
            name
            for name, field in config_fields(tree, arch).items()
            if field.of_thread == of_thread and (field.mask << 32 * field.register) & (bits << 32 * register)
        ]
        return f"{refused[0]} ({', '.join(names)})" if names else refused[0]

    def name_opcode(refused: re.Match[str]) -> str:
        names = [name for name, opcode in opcodes(tree, arch).items() if opcode == int(refused[1], 16)]
        return f"the Tensix instruction {names[0]}" if names else refused[0]

    return _REFUSED_OPCODE.sub(name_opcode, _REFUSED_BITS.sub(name_bits, text))


def config_fields(tree: TtMetal, arch: Arch) -> dict[str, ConfigField]:
    text = _header(tree, arch, "cfg_defines.h")
    end = text.find(_END_OF_THREAD_FIELDS)
    return {
        found[1]: ConfigField(found.start() < end, int(found[2]), int(found[3]), int(found[4], 16))
        for found in _FIELD.finditer(text)
    }


def opcodes(tree: TtMetal, arch: Arch) -> dict[str, int]:
    return {name: int(opcode, 16) for name, opcode in _OPCODE.findall(_header(tree, arch, "ckernel_ops.h"))}


def _header(tree: TtMetal, arch: Arch, name: str) -> str:
    paths = (folder / name for folder in tree.include_folders(arch.name))
    return next((path.read_text(errors="replace") for path in paths if path.is_file()), "")
