"""Random work for the packers, among what ttsim can do."""

from tests.emu.tensix.assembler import (
    BFLOAT16,
    BLOCK2,
    BLOCK4,
    BLOCK8,
    BLOCK8A,
    BLOCKS,
    FLOAT8,
    FLOAT16,
    FLOAT32,
    INT8,
    INT16,
    INT32,
    PACK,
    UNIT,
    bits_of,
    bytes_of,
)
from tests.emu.tensix.values import values

SECTIONS = ("THCON_SEC0_REG1", "THCON_SEC0_REG8", "THCON_SEC1_REG1", "THCON_SEC1_REG8")
# By whether Dst has 32 bits: the formats in L1 for each format between.
CONVERSIONS = {
    False: {
        FLOAT16: (FLOAT32, FLOAT16, BFLOAT16, FLOAT8),
        BLOCK8A: (BLOCK8,),
        BFLOAT16: (FLOAT32, BFLOAT16, BFLOAT16, *BLOCKS),
        BLOCK8: (FLOAT32, BFLOAT16, BLOCK8, BLOCK4),
        INT16: (INT16,),
    },
    True: {
        FLOAT32: (FLOAT32, FLOAT32, FLOAT16, BLOCK8, BLOCK4, BLOCK2),
        FLOAT16: (FLOAT16, FLOAT8),
        BFLOAT16: (BFLOAT16, BFLOAT16),
        BLOCK8: (BLOCK8, BLOCK4),
        INT32: (INT32,),
        INT16: (INT16,),
        INT8: (INT8,),
    },
}
MOST = 8  # instructions before the last
EXPONENT_UNITS = 16


def set_up(asm, wide, between, out, outputs, rows, accumulates=False, relu=0, masks=(0xFFFF, 0xFFFF)):
    """Each packer has an address in `outputs`, and a first row."""
    asm.turn_to(PACK)
    row_bytes, is_relative = 16 * bytes_of(between), asm.chance()
    for number, (section, address, row) in enumerate(zip(SECTIONS, outputs, rows, strict=False)):
        if is_relative:
            address = (address - outputs[0] - 1) % (1 << 32) if number else address | 1 << 31
        asm.configure(**{
            f"{section}_Exp_section_size": EXPONENT_UNITS if out in BLOCKS else asm.below(2),
            f"{section}_L1_Dest_addr": address,
            f"{section}_Disable_zero_compress": 1,
            f"{section}_In_data_format": between,
            f"{section}_Out_data_format": out,
            f"{section}_Pack_L1_Acc": accumulates,
            f"DEST_TARGET_REG_CFG_PACK_SEC{number}_Offset": row,
        })  # fmt: skip
    plane_rows = 1 + asm.below(16)
    asm.configure(
        **{f"PACK_COUNTERS_SEC{number}_pack_reads_per_xy_plane": plane_rows for number in range(len(outputs))},
        **{f"TILE_ROW_SET_MAPPING_{n}_row_set_mapping_{row}": asm.chance() for n in range(2) for row in range(16)},
        PCK_EDGE_TILE_ROW_SET_SELECT_select=asm.below(256) & 0x55,
        PCK_EDGE_OFFSET_SEC0_mask=masks[0],
        PCK_EDGE_OFFSET_SEC1_mask=masks[1],
        ALU_FORMAT_SPEC_REG2_Dstacc=between,
        PCK_DEST_RD_CTRL_Read_32b_data=wide,
        PCK_DEST_RD_CTRL_Read_unsigned=asm.chance(),
        PCK_DEST_RD_CTRL_Round_10b_mant=between == FLOAT16 and (wide or (out == FLOAT8 and asm.chance())),
        PCK0_ADDR_CTRL_XY_REG_0_Ystride=row_bytes,
        PCK0_ADDR_CTRL_ZW_REG_0_Zstride=8 * row_bytes,
        PCK0_ADDR_CTRL_ZW_REG_0_Wstride=16 * row_bytes,
        STACC_RELU_ApplyRelu=relu,
        STACC_RELU_ReluThreshold=asm.one_of(0x3F00, 0x3C00, 0x3E80 + asm.below(512), asm.below(0x8000)),
    )
    if not asm.wormhole:
        asm.configure(THCON_SEC0_REG1_Pac_LF8_4b_exp=out == FLOAT8, PCK0_ADDR_CTRL_XY_REG_1_Ystride=0)
    asm.do("SETADCXY", 4, 0, 0, 0, 0, 15)
    asm.do("SETADCZW", 4, 0, 0, 0, 0, 15)


def pack_word(asm, mode, chosen, last=False, strided=False):
    if asm.wormhole:
        return asm.word("PACR", mode, 0, chosen, 0, 0, 0, last)
    return asm.word("PACR", 0, 0, strided, mode, 0, 0, chosen, 0, 0, 0, 0, last)


def set_address_mode(asm, mode, **given):
    names = ("YsrcIncr", "YsrcCR", "YsrcClear", "YdstIncr", "ZsrcIncr", "ZsrcClear")
    asm.configure(**{f"ADDR_MOD_PACK_SEC{mode}_{name}": given.get(name, 0) for name in names})


def pack(asm, row, wide):
    """Packs some of the rows from `row` on."""
    conversions = [
        (between, out)
        for between, outs in CONVERSIONS[wide].items()
        for out in outs
        if not (asm.wormhole and (out == FLOAT8 or (wide and between == FLOAT16)))
    ]
    between, out = asm.one_of(*conversions)
    packers = 4 if asm.wormhole else 1
    count = asm.one_of(16, 32, 64, *[1, 8] * (bits_of(out) > 8)) if asm.wormhole else 16
    room = (MOST + 1) * 64 + 8 * UNIT * EXPONENT_UNITS // bits_of(out) + 128
    outputs = [asm.place(f"{between} as {out} from {16 << wide} bits", values(asm, out, room)) for _ in range(packers)]
    relus = {INT32: (0, 1), INT16: (0,), INT8: (0,)}.get(between, (0, 0, 0, 1, 2, 3))
    masks = [asm.one_of(0xFFFF, 0xFFFF, 0xFFFF, 0, 1) for _ in range(2)]
    rows = [row + asm.below(24) for _ in outputs]
    set_up(
        asm, wide, between, out, outputs, rows, out in (FLOAT32, BFLOAT16) and asm.chance(), asm.one_of(*relus), masks
    )
    for mode in range(4):
        flags = {name: asm.chance(0.2) for name in ("YsrcCR", "YsrcClear", "ZsrcIncr", "ZsrcClear")}
        set_address_mode(asm, mode, YsrcIncr=asm.below(5), YdstIncr=0 if asm.wormhole else asm.below(4), **flags)
    asm.do("SETADC", 4, 0, 3, asm.below(2))

    strided = not asm.wormhole and asm.chance(0.25)
    choices = (asm.one_of(1, 3, 15),) if asm.wormhole else (0, 1, 3) if strided else (0, 0, 1, 3, 5, 10)
    if not asm.wormhole:
        asm.configure(
            DEST_ACCESS_CFG_swizzle_32b=strided,
            DEST_ACCESS_CFG_remap_addrs=strided,
            PCK0_ADDR_CTRL_XY_REG_1_Ystride=asm.one_of(0, 16),
        )
        asm.do("SETADC", 4, 1, 1, asm.below(2))
    asm.do("SETADCXX", 4, count - 1, 0)
    asm.repeat(lambda: pack_word(asm, asm.below(4), asm.one_of(*choices), strided=strided), MOST)
    if asm.wormhole and asm.chance(0.3):
        asm.do("PACR", 0, 0, *choices, 0, 0, 1, 0)
    else:
        asm.push(pack_word(asm, 0, asm.one_of(*choices), True, strided))


def dump_dst(asm, wide):
    """All its bits. A row that is not defined gives zeros."""
    format, rows = (INT32, 512) if wide else (INT16, 1024)
    output = asm.place(f"Dst, as {16 << wide} bits", bytes(rows * 16 * bytes_of(format)))
    set_up(asm, wide, format, format, [output] * (4 if asm.wormhole else 1), [0] * 4)
    set_address_mode(asm, 0, YsrcIncr=4)
    asm.do("SETADCXX", 4, 63 if asm.wormhole else 15, 0)
    asm.push(*(pack_word(asm, 0, asm.wormhole, row + 4 == rows) for row in range(0, rows, 4)))
