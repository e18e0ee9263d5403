"""Turns what a kernel's DPRINT handed over into text."""

import struct
from collections.abc import Sequence
from enum import IntEnum

# As in print_stream.h.
_ESCAPE, _STREAM = "\033", "\033<<"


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
    if template == _STREAM:
        return _format_stream(decoded)
    try:
        return template.format(*decoded)
    except (ValueError, LookupError, AttributeError, TypeError, OverflowError):
        # A slip in a format should not cost the user the values that they were after.
        return f"{template.rstrip()} {decoded}\n"


def _format_stream(values: Sequence[int | float | str]) -> str:
    """One statement of `DPRINT << ...`, as an ostream would print it."""
    text, base, notation, width, precision = "", "d", "g", 0, 6
    rest = iter(values)
    for value in rest:
        match value.removeprefix(_ESCAPE) if isinstance(value, str) and value.startswith(_ESCAPE) else None:
            case "x" | "o" | "d" as base:
                pass
            case "f" | "g" as notation:
                pass
            case "w":
                width = int(next(rest, 0))
            case "p":
                precision = int(next(rest, 0))
            case _:
                form = {int: base, float: f".{precision}{notation}"}.get(type(value), "")
                text, width = text + format(value, form).rjust(width), 0
    return text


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
