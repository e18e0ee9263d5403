"""However wrong a kernel is, and whichever checks are off, the emulator reports it and stays usable."""

import random

import numpy as np
import pytest

from tests.emu.snippets import SOURCE, Snippets, open_emulator
from xbench.errors import CompileError, Fault, Hang

TRAPS = [*range(1, 6), *range(8, 14), 17, *range(24, 30), *range(24, 28), *range(24, 28), 32, 33, *range(40, 46)]
# Each row of `src` is eight calls: a0 to a5, then which trap.
REPLAY = f"""
    for (uint32_t page = me; page < 10; page += 2) {{
        uint32_t calls[64];
        noc_async_read(src.get_noc_addr(page), scratch, kPage);
        noc_async_read_barrier();
        for (int n = 0; n < 64; ++n) calls[n] = at(scratch)[n];
        for (const uint32_t* call = calls; call < calls + 64; call += 8) {{
            register uint32_t a0 asm("a0") = call[0], a1 asm("a1") = call[1], a2 asm("a2") = call[2];
            register uint32_t a3 asm("a3") = call[3], a4 asm("a4") = call[4], a5 asm("a5") = call[5];
            switch (call[6]) {{
#define TRAP(n) case n: asm volatile(".word 0x0B | " #n " << 20" : "+r"(a0) \\
    : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5) : "memory"); break;
                {" ".join(f"TRAP({trap})" for trap in sorted(set(TRAPS)))}
                default: *at(call[0]) = *at(call[1]);
            }}
        }}
    }}"""
EDGES = [0, 1, 2, 3, 63, 64, 0x4000, 0x4010, 0x1B480, 0x80000, 0x100080, 0x17FFFC, 0x180000, 0xFFB00000, 2**32 - 1]


def wild_call(rng):
    corners = [rng.choice([1, 2, 3, 4, 9, 11]) if rng.random() < 0.9 else rng.randrange(64) for _ in range(4)]
    high = sum(value << 4 + 6 * n for n, value in enumerate(corners))
    options = rng.getrandbits(16 if rng.random() < 0.2 else 11)
    size = rng.choice([0, 1, 4, 64, 20000, 2**32 - 1])
    return [rng.choice(EDGES), rng.choice(EDGES), high, size, options, rng.randrange(3), rng.choice([0, *TRAPS]), 0]


@pytest.mark.parametrize("unchecked", [(), "all"])
def test_random_calls_end_in_a_report(unchecked, tmp_path, capsys):
    run = Snippets(tmp_path, open_emulator(unchecked=unchecked), cols=2, reader=REPLAY)
    rng, endings = random.Random(0), set()
    for _ in range(100):
        run.memory.write("src", np.array([wild_call(rng) for _ in range(80)], np.uint32).reshape(SOURCE.shape))
        try:
            run.launch()
        except (Fault, Hang, CompileError) as failure:
            assert "reader.cpp" in str(failure)
            endings.add(type(failure))
    assert Fault in endings and (Hang in endings or not unchecked)
    assert Snippets(tmp_path, run.device, reader="report(at(buf)[1] & 0xFF);").reported() == [0xAD]
