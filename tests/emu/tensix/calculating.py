"""Random work for the matrix unit, among what ttsim can do. Rows stay aligned, and in range."""

from tests.emu.tensix.assembler import (
    BFLOAT16,
    BLOCK2,
    BLOCK4,
    BLOCK8,
    FLOAT8,
    FLOAT16,
    FLOAT32,
    INT8,
    INT16,
    MATH,
    TF32,
)
from tests.emu.tensix.unpacking import clear_bank, fill_bank

# Formats in L1, and in a source register.
LONG = [(BFLOAT16, BFLOAT16)] * 3 + [(FLOAT32, TF32)] * 2 + [(FLOAT32, BFLOAT16), (BLOCK8, BLOCK8), (BLOCK4, BLOCK4)]
SHORT = [(FLOAT16, FLOAT16), (FLOAT32, FLOAT16)]
KINDS = ["multiply"] * 4 + ["add"] * 2 + ["move"] * 2 + ["largest"]
ONES = b"\x80\x3f" * 1024


def choose_formats(asm, kind):
    if kind == "largest":
        return asm.one_of(*LONG), (BFLOAT16, BFLOAT16)
    if kind != "move" and asm.chance(0.12):
        return (INT8, INT8), (INT8, INT8)
    if asm.chance(0.2):
        choices = asm.one_of(SHORT, SHORT, [(FLOAT8, FLOAT8)])
    else:
        choices = LONG + {"add": [(BLOCK2, BLOCK2)], "move": [(BLOCK2, BLOCK2), (INT16, INT16)]}.get(kind, [])
    return asm.one_of(*choices), asm.one_of(*choices)


def set_address_modes(asm, steps_phase):
    for mode in range(8):
        of_sources, of_dst = f"ADDR_MOD_AB_SEC{mode}_Src", f"ADDR_MOD_DST_SEC{mode}_"
        asm.configure(
            **{f"{of_sources}AIncr": asm.below(64, 16), f"{of_sources}BIncr": asm.below(64, 8)},
            **{f"{of_sources}{source}{what}": asm.chance(0.2) for source in "AB" for what in ("CR", "Clear")},
            **{f"{of_dst}Dest{what}": 0 for what in ("CR", "Clear", "CToCR")}
            | {f"{of_dst}Dest{asm.one_of('CR', 'Clear', 'CToCR')}": asm.chance()},
            **{f"{of_dst}DestIncr": asm.one_of(0, 0, 8, 8, 16), f"{of_dst}FidelityClear": asm.chance(0.1)},
            **{f"{of_dst}FidelityIncr": asm.below(4) * steps_phase},
        )


def zero(asm, clear_mode, where, mode=0, wide=False, defines=False):
    if asm.wormhole:
        return asm.word("ZEROACC", clear_mode | wide << 2, mode, where)
    return asm.word("ZEROACC", clear_mode, wide, defines, mode, where)


def swap_address_modes(asm):
    """Wormhole's instructions name four of the eight, and a bit that any of them can flip says which."""
    asm.configure(**{f"ADDR_MOD_BIAS_SEC{mode}_BiasIncr": 1 for mode in (0, 4)})
    asm.push(zero(asm, 1, 63))
    asm.configure(**{f"ADDR_MOD_BIAS_SEC{mode}_BiasIncr": 0 for mode in (0, 4)})


def instruction(asm, kind, a, b, wide, implies_formats):
    """`a` and `b` are the formats that the matrix unit takes its sources to have."""
    mode, row, broadcast = asm.below(4 if asm.wormhole else 8), asm.one_of(0, 0, 8, 16), asm.below(4)
    arithmetic = {
        "multiply": [
            ("MVMUL", 0, 0, mode, row),
            ("MVMUL", 0, 0, mode, row),
            ("GAPOOL", 0, 1, mode, 0, row + asm.below(8, 4)),
            ("ELWMUL", 0, 0, broadcast, mode, row),
        ],
        "add": [(name, 0, asm.chance(), broadcast, mode, row) for name in ("ELWADD", "ELWSUB")],
        "flushless": [("ELWMUL", 0, 0, broadcast, mode, row), ("ELWADD", 0, asm.chance(), broadcast, mode, row)],
        "largest": [("GMPOOL", 0, 1, mode, 0, row + asm.below(8, 4))],
    }
    if asm.chance(0.08):
        return asm.one_of(
            asm.word("INCRWC", asm.one_of(0, 4), 8, asm.one_of(0, 8), 0),
            asm.word("SETRWC", 0, asm.below(8), asm.one_of(0, 8), asm.one_of(0, 8), 0, asm.one_of(7, 15)),
            zero(asm, 1, asm.below(16), mode, *([asm.chance()] * 2 if wide and not asm.wormhole else [])),
            zero(asm, 1, asm.below(16), mode, wide and not asm.wormhole),
            asm.word("GATESRCRST", 1, 1) if a == INT8 else zero(asm, 0, asm.below(32), mode),
        )
    if kind == "largest" or (kind != "move" and (a in (INT8, FLOAT8) or asm.chance(0.85))):
        return asm.word(*asm.one_of(*arithmetic[kind]))

    def low_half(format):
        return format not in (TF32, FLOAT16, FLOAT8) and asm.chance(0.2)

    def can_be_read_back(format):
        return format in (BFLOAT16, BLOCK8, BLOCK4, TF32 if wide else FLOAT16)

    # On Blackhole, moves to and from SrcB go by the format of its bank.
    of_b, four = b if implies_formats else a, asm.below(8, 4)
    moves = [("MOVA2D", low_half(a), asm.below(16, 8), mode, 2, row), ("TRNSPSRCB",)]
    moves += [("MOVB2A", asm.below(16, 4), mode, 2, four)]
    if of_b not in (FLOAT8, BLOCK2):
        moves += [("MOVB2D", low_half(of_b), 0, mode, asm.one_of(2, 3), row)]
        moves += [("MOVB2D", low_half(of_b), four, mode, asm.one_of(4, 5), row + asm.below(8, 4))]
    if can_be_read_back(a):
        moves += [("MOVD2A", 0, asm.below(16, 4), mode, 2, row + four)]
    if can_be_read_back(of_b):
        moves += [("MOVD2B", wide and low_half(of_b), four, mode, asm.one_of(0, 2), row + asm.below(8, 4))]
    return asm.word(*asm.one_of(*moves))


def calculate(asm):
    """Gives the first row of Dst that it may have changed, and whether values have 32 bits."""
    kind = asm.one_of(*KINDS)
    formats = choose_formats(asm, kind)
    a, b = (each[1] for each in formats)
    banks, wide, row = 1 + asm.below(2), a == INT8 or asm.chance(), asm.one_of(0, 64, 256, 512)
    for unit in range(2):
        if asm.chance(0.3):
            clear_bank(asm, unit, unit == 0 and kind == "largest")
        for _ in range(banks):
            fill_bank(asm, unit, formats[unit], ONES if kind == "largest" and unit else None)

    asm.turn_to(MATH)
    implies_formats = not asm.wormhole and asm.chance(0.7)
    if not implies_formats and (FLOAT32, TF32) in formats and kind != "largest":
        a, b = (asm.one_of(each, TF32, BFLOAT16) for each in (a, b))
    keeps_denormals = kind != "multiply" and asm.chance(0.3)
    kind = "flushless" if keeps_denormals and kind == "add" else kind
    asm.configure(
        ALU_FORMAT_SPEC_REG0_SrcA=asm.below(16) if implies_formats else a,
        ALU_FORMAT_SPEC_REG1_SrcB=asm.below(16) if implies_formats else b,
        ALU_ACC_CTRL_Fp32_enabled=wide and (a != INT8 or asm.chance()),
        ALU_ACC_CTRL_INT8_math_enabled=a == INT8,
        ALU_ACC_CTRL_Zero_Flag_disabled_src=keeps_denormals,
        DEST_TARGET_REG_CFG_MATH_Offset=row,
    )
    if asm.wormhole:
        asm.configure(ADDR_MOD_SET_Base=asm.chance(0.2), FIDELITY_BASE_Phase=asm.below(4) * (kind == "multiply"))
    else:
        asm.configure(
            DISABLE_IMPLIED_SRCA_FMT_Base=not implies_formats,
            DISABLE_IMPLIED_SRCB_FMT_Base=not implies_formats,
            DEST_ACCESS_CFG_zeroacc_absolute_tile_mode=asm.chance(),
        )
    set_address_modes(asm, kind == "multiply")
    if asm.chance(0.3):
        asm.push(asm.one_of(zero(asm, 3, 0), zero(asm, 2, asm.below(2), wide=wide)))
    swaps = asm.wormhole and asm.chance(0.3)
    if swaps:
        swap_address_modes(asm)

    if banks == 2 and asm.chance(0.3):
        # It can go from bank to bank and keep both.
        asm.configure(CLR_DVALID_SrcA_Disable=1, CLR_DVALID_SrcB_Disable=1)
        sources = 1 + asm.below(3)
        for _ in range(2):
            asm.do("SETRWC", sources, 0, 0, 0, 0, 15)
            asm.push(instruction(asm, kind, a, b, wide, implies_formats))
    asm.configure(CLR_DVALID_SrcA_Disable=0, CLR_DVALID_SrcB_Disable=0)
    for _ in range(banks):
        asm.do("SETRWC", 0, 0, 0, 0, 0, 15)
        if kind != "largest" and asm.chance(0.05):
            asm.do("ZEROSRC", 0, 1, 0, 1 + asm.below(3))
        asm.repeat(lambda: instruction(asm, kind, a, b, wide, implies_formats), 24)
        give_back(asm, kind)
    if swaps:
        swap_address_modes(asm)
    # ttsim refuses what is left of one format under another.
    asm.do("ZEROSRC", 0, 0, 1, 3)
    return row, wide


def give_back(asm, kind):
    first = 1 + asm.below(3)
    for sources in filter(None, (first, 3 - first)):
        ways = [("CLEARDVALID", sources, 0), ("SETRWC", sources, 0, 0, 0, 0, 0)]
        if sources == first and kind in ("multiply", "add"):
            ways += [("MVMUL", sources, 0, 0, 0) if kind == "multiply" else ("ELWADD", sources, 1, 0, 0, 0)] * 2
        asm.do(*asm.one_of(*ways))
