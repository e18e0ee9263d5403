"""RV32IM against its definition, and what instructions cost."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.emu.snippets import SOURCE, Snippets
from xbench.emu.device import Emulator
from xbench.emu.model.chip import CHIPS

WORD = 2**32


def signed(value, bits=32):
    value %= 2**bits
    return value - 2**bits if value >> (bits - 1) else value


def quotient(a, b):
    """Towards zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


ARITHMETIC = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "sll": lambda a, b: a << b % 32,
    "srl": lambda a, b: a >> b % 32,
    "sra": lambda a, b: signed(a) >> b % 32,
    "slt": lambda a, b: signed(a) < signed(b),
    "sltu": lambda a, b: a < b,
    "xor": lambda a, b: a ^ b,
    "or": lambda a, b: a | b,
    "and": lambda a, b: a & b,
    "mul": lambda a, b: a * b,
    "mulh": lambda a, b: signed(a) * signed(b) >> 32,
    "mulhsu": lambda a, b: signed(a) * b >> 32,
    "mulhu": lambda a, b: a * b >> 32,
    "div": lambda a, b: quotient(signed(a), signed(b)) if b else -1,
    "divu": lambda a, b: a // b if b else -1,
    "rem": lambda a, b: signed(a) - quotient(signed(a), signed(b)) * signed(b) if b else a,
    "remu": lambda a, b: a % b if b else a,
}
IMMEDIATES = {
    "addi": -2048,
    "slti": -1,
    "sltiu": -1,
    "xori": -86,
    "ori": 2047,
    "andi": -16,
    "slli": 31,
    "srli": 7,
    "srai": 31,
}
BRANCHES = {
    "beq": lambda a, b: a == b,
    "bne": lambda a, b: a != b,
    "blt": lambda a, b: signed(a) < signed(b),
    "bge": lambda a, b: signed(a) >= signed(b),
    "bltu": lambda a, b: a < b,
    "bgeu": lambda a, b: a >= b,
}
# %0 is the result, %1 and %2 are a and b, and %3 points at a word of memory.
INSTRUCTIONS = {
    **{f"{name} %0, %1, %2": model for name, model in ARITHMETIC.items()},
    **{
        f"{name} %0, %1, {value}": lambda a, b, name=name, value=value: ARITHMETIC[name.replace("i", "")](
            a, value % WORD
        )
        for name, value in IMMEDIATES.items()
    },
    **{f"li %0, 1; {name} %1, %2, 1f; li %0, 0; 1:": model for name, model in BRANCHES.items()},
    "sw %1, 0(%3); lb %0, 3(%3)": lambda a, b: signed(a >> 24, 8),
    "sw %1, 0(%3); lbu %0, 1(%3)": lambda a, b: a >> 8 & 0xFF,
    "sw %1, 0(%3); lh %0, 2(%3)": lambda a, b: signed(a >> 16, 16),
    "sw %1, 0(%3); lhu %0, 0(%3)": lambda a, b: a & 0xFFFF,
    "sw %1, 0(%3); sb %2, 2(%3); lw %0, 0(%3)": lambda a, b: a & 0xFF00FFFF | (b & 0xFF) << 16,
    "addi %0, %3, 2000; sw %1, -2000(%0); sh %2, -1998(%0); lw %0, -2000(%0)": lambda a, b: a & 0xFFFF | b << 16,
    "lui %0, 0xFEDCB": lambda a, b: 0xFEDCB000,
    "add zero, %1, %2; lw zero, 0(%3); mv %0, zero": lambda a, b: 0,
    "jal %0, 1f; 1: auipc t0, 1; sub %0, t0, %0": lambda a, b: 0x1000,
    "auipc t0, 0; jalr %0, 13(t0); li %0, 0; sub %0, %0, t0": lambda a, b: 8,
}
# Each takes its own path through the core.
PLACES = {"L1": "at(scratch)", "its own RAM": "&local", "a guarded line": "sem(0)"}
words = st.sampled_from([0, 1, 31, 32, 2**31 - 1, 2**31, WORD - 1]) | st.integers(0, WORD - 1)


@pytest.fixture(scope="module")
def every_instruction(tmp_path_factory):
    lines = "\n".join(
        f'asm volatile("{text}" : "=&r"(result) : "r"(a), "r"(b), "r"(place) : "t0", "memory"); at(buf)[{n}] = result;'
        for n, text in enumerate(INSTRUCTIONS)
    )
    body = f"""noc_async_read(src.get_noc_addr(0), buf, 64);
        noc_async_read_barrier();
        uint32_t a = at(buf)[0], b = at(buf)[1], local, result, page = 0;
        for (volatile uint32_t* place : {{{", ".join(f"(volatile uint32_t*){p}" for p in PLACES.values())}}}) {{
            {lines}
            noc_async_write(buf, dst.get_noc_addr(page++), kPage);
            noc_async_write_barrier();
        }}"""
    return Snippets(tmp_path_factory.mktemp("isa"), reader=body)


@given(a=words, b=words)
def test_instructions_compute_what_risc_v_defines(every_instruction, a, b):
    operands = SOURCE.copy()
    operands[0, :2] = a, b
    every_instruction.memory.write("src", operands)
    every_instruction.launch()
    expected = {text: int(model(a, b)) % WORD for text, model in INSTRUCTIONS.items()}
    for results in every_instruction.memory.read("dst")[: len(PLACES)].tolist():
        assert dict(zip(INSTRUCTIONS, results, strict=False)) == expected


# Cycles on Blackhole, and on Wormhole.
COSTS = {
    "add t0, t0, t0": (1, 1),
    "mul t0, t0, t0": (2, 2),
    "mul t0, t1, t1": (1, 2),
    "li t1, 1; divu t0, %2, t1": (3, 3),
    "li t1, 7; divu t0, t1, t1": (7, 7),
    "li t1, -2000; rem t0, t1, t1": (15, 15),
    "li t1, -2000; remu t0, t1, t1": (34, 34),
    "j 1f; 1:": (1, 1),
    "lw t0, 0(sp); add t0, t0, t0": (3, 3),
    "lw t0, 0(sp); nop; add t0, t0, t0": (3, 3),
    "lw t0, 0(%2); add t0, t0, t0": (9, 9),
    "lw t0, 0(%2); lw t1, 4(%2); add t0, t0, t0; add t1, t1, t1": (10, 10),
    "lw t0, 0(%2)": (2, 2),
    "sw t0, 0(%2); sw t0, 16(%2)": (10.8, 10.8),
    "; ".join(f"sw t0, {4 * word}(%2)" for word in range(8)): (8, 43.2),
    "sw t0, 0(%2); .rept 5; nop; .endr": (6, 6),
}


@pytest.mark.parametrize(("column", "chip"), list(enumerate(["p150", "n150"])))
def test_the_clock_counts_what_instructions_cost(column, chip, tmp_path):
    lines = "\n".join(
        f'riscv_wait(50); asm volatile("lw %0, 0(%3); .rept 100; {text}; .endr; lw %1, 0(%3)" : "=&r"(start),'
        f' "=&r"(end) : "r"(scratch), "r"(RISCV_DEBUG_REG_WALL_CLOCK_L) : "t0", "t1");'
        f" at(buf)[{n}] = end - start - 1;"
        for n, text in enumerate(COSTS)
    )
    send = "noc_async_write(buf, dst.get_noc_addr(0), 64); noc_async_write_barrier();"
    warm = replace(CHIPS[chip], calibrated={"fetch": 0})
    run = Snippets(tmp_path, Emulator(warm, warm.info()), writer=f"uint32_t start, end;\n{lines}\n{send}")
    run.launch()
    each = dict(zip(COSTS, run.memory.read("dst")[0] / 100, strict=False))
    # The last few loads and stores are still on their way.
    assert each == pytest.approx({text: costs[column] for text, costs in COSTS.items()}, rel=0.035)
