"""Turns what a kernel's DPRINT handed over into text."""

import struct
from collections.abc import Sequence
from enum import IntEnum


class PrintKind(IntEnum):
    """As in abi.h."""

    UNSIGNED = 0
    SIGNED = 1
    FLOAT = 2
    DOUBLE = 3
    BOOL = 4
    CHAR = 5
    TEXT = 6


def format_print(template: str, values: Sequence[tuple[int, int | str]]) -> str:
    """Each value is a PrintKind with 64 bits, or with text. DPRINT's formats are fmt's, which Python's follow."""
    decoded = [bits if isinstance(bits, str) else _decode(PrintKind(kind), bits) for kind, bits in values]
    try:
        return template.format(*decoded)
    except (ValueError, LookupError, AttributeError, TypeError, OverflowError):
        # A slip in a format should not cost the user the values that they were after.
        return f"{template.rstrip()} {decoded}\n"


def _decode(kind: PrintKind, bits: int) -> int | float | str:
    raw = bits.to_bytes(8, "little")
    match kind:
        case PrintKind.SIGNED:
            return int.from_bytes(raw, "little", signed=True)
        case PrintKind.FLOAT:
            import numpy as np

            # By way of its shortest text, so that 0.1f does not print as 0.10000000149011612.
            return float(str(np.frombuffer(raw, "<f4")[0]))
        case PrintKind.DOUBLE:
            return float(struct.unpack("<d", raw)[0])
        case PrintKind.BOOL:
            return "true" if bits else "false"
        case PrintKind.CHAR:
            return chr(raw[0])
    return bits
