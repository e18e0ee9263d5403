"""Random work for the unpackers, among what ttsim can do."""

import numpy as np

from tests.emu.tensix.assembler import BLOCKS, FLOAT8, FLOAT32, INT32, TF32, UNIT, UNPACK, bits_of, bytes_of
from tests.emu.tensix.values import exponents, values

FIRST_PLACE = 64  # in SrcA and in Dst


def set_up(asm, unit, formats, content, sizes, stride=0, transposes=False, to_dst=False, exponent=None, row=0):
    """Uses either context. `sizes` are the tile's in X, Y and Z, and a `stride` between rows makes it tilize."""
    context, offset, (x, y, z) = asm.below(2), asm.below(100), sizes
    section, of_context = f"THCON_SEC{unit}_REG", "_cntx1" * context
    row_bytes = 16 * bytes_of(formats[1])
    fields = {
        f"{section}0_TileDescriptor": formats[0] | 1 << 4 | (x if unit else 0) << 16 | y << 32 | z << 48,
        f"{section}2_Out_data_format": formats[1],
        f"{section}2_Throttle_mode": 2,
        f"{section}2_Haloize_mode": transposes,
        f"{section}2_Tileize_mode": stride > 0,
        **{f"{section}2_Shift_amount_cntx{n}": stride // UNIT >> 4 * n & 15 for n in range(3)},
        f"{section}2_Disable_zero_compress_cntx{context}": 1,
        f"{section}2_Unpack_if_sel_cntx{context}": to_dst,
        f"{section}2_Force_shared_exp": exponent is not None,
        f"{section}3_Base{of_context}_address": asm.place("input", content) - (offset if unit == 0 else 0),
        f"UNP{unit}_ADDR_CTRL_ZW_REG_1_Zstride": 8 * row_bytes,
        f"UNPACK_MISC_CFG_CfgContextOffset_{unit}": context,
        f"ALU_FORMAT_SPEC_REG0_Src{'AB'[unit]}Unsigned": asm.chance(),
        "SRCA_SET_SetOvrdWithAddr": not to_dst,
    }
    if unit == 0:
        fields |= {
            f"{section}7_Offset{of_context}_address": offset,
            f"{section}5_Tile_x_dim_cntx{context}": x,
            f"{section}5_Dest_cntx{context}_address": FIRST_PLACE + 16 * row,
            "UNP0_ADDR_CTRL_XY_REG_1_Ystride": 8 * row_bytes,
            "UNP0_ADD_DEST_ADDR_CNTR_add_dest_addr_cntr": to_dst or asm.chance(0.9),
            "UNP0_FORCED_SHARED_EXP_shared_exp": exponent or 0,
        }
    if not asm.wormhole:
        fields[f"{section}1_Unp_LF8_4b_exp"] = formats[0] == FLOAT8 and asm.chance()
    asm.configure(**fields)
    asm.do("SETADCXY", 1 << unit, 0, 0, 0, 0, 15)
    asm.do("SETADCZW", 1 << unit, 0, 0, 0, 0, 15)


def unpack(asm, unit, mode=0, gives=False):
    return asm.word("UNPACR", unit, mode, 0, 0, 0, 1, gives, 0, 0, 0, 0, 0, 1)


def fill_dst(asm):
    """Every row of it, so that nothing is left of an earlier program."""
    asm.turn_to(UNPACK)
    for row in range(0, 512, 128):
        formats = asm.one_of((FLOAT32, FLOAT32), (FLOAT32, TF32), (INT32, INT32))
        content = values(asm, asm.one_of(FLOAT32, FLOAT32, formats[0]), 2048)
        set_up(asm, 0, formats, content, (2048, 1, 1), to_dst=True, row=row)
        asm.do("SETADC", 1, 1, 0, 2047)
        asm.push(unpack(asm, 0))


def step_counters(asm, unit):
    """Adds at most 1 to one of the counters that say where values come from."""
    name = asm.one_of("INCADCXY", "ADDRCRXY", "INCADCZW", "ADDRCRZW", "SETADCXY", "SETADCZW")
    which = 1 if name.endswith("XY") else asm.below(2)
    return asm.word(name, 1 << unit, 0, 0, which, 1 - which, *[1 << which] * (not name.startswith("INC")))


def fill_bank(asm, unit, formats, content=None):
    """Gives a bank to the matrix unit. All 64 rows are from `content`, if there is one."""
    asm.turn_to(UNPACK)
    if content:
        set_up(asm, unit, formats, content, (1024, 1, 1))
        asm.do("SETADCXX", 1 << unit, 1023, 0)
        asm.push(unpack(asm, unit, gives=True))
        return

    is_block, bits = formats[0] in BLOCKS, bits_of(formats[0])
    x, y, z = asm.one_of(16, 64), 1 + asm.below(2), asm.below(3)
    stride = asm.one_of(64, 128, 272) if unit == 0 and not is_block and asm.chance(0.25) else 0
    transposes = unit == 0 and bits * x >= 128 and asm.chance(0.3)
    exponent = 120 + asm.below(16) if unit == 0 and is_block and asm.chance(0.2) else None
    count = 1024 if asm.chance(0.4) else asm.one_of(256, 256, 128, 64, 16, 1 + asm.below(256))
    first = 0 if stride or transposes or count == 1024 else asm.one_of(0, 16, asm.below(32))

    reach = 24 * x * y + first + count + (count // 16 * stride * 8 // bits)
    content = values(asm, formats[0], reach)
    if is_block:
        # Past the tile's end, the unpacker takes values for exponents.
        content = exponents(asm, 16).astype(np.uint8).tobytes() + content
    set_up(asm, unit, formats, content, (x, y, z), stride, transposes, exponent=exponent)
    asm.do("SETADCXX", 1 << unit, first + count - 1, first)
    for _ in range(0 if count == 1024 else 3):
        onwards = asm.one_of(0x10, 0x20, 0x20, 0x40, 0x80, 0x50)
        asm.push(unpack(asm, unit, onwards | asm.one_of(0, 1, 2, 4, 8, 5)), step_counters(asm, unit))
    gives = asm.chance(0.8) or not asm.wormhole
    asm.push(unpack(asm, unit, gives=gives))
    if not gives:
        asm.push(asm.word("SETDVALID", 2) if unit and asm.chance() else asm.word("UNPACR_NOP", unit, 7))


def clear_bank(asm, unit, to_infinity=False):
    """The matrix unit must have no bank."""
    asm.turn_to(UNPACK)
    if asm.wormhole:
        asm.do("UNPACR_NOP", unit, 5 if to_infinity else 1)
    else:
        asm.do("UNPACR_NOP", unit, 0, 0, 0, 0, asm.chance(), 0, to_infinity, 1)
