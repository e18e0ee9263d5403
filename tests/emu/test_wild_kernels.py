"""However wrong a kernel is, and whichever checks are off, the emulator reports it and stays usable."""

import random

import numpy as np
import pytest

from tests.emu.snippets import SOURCE, Snippets, open_emulator
from xbench.errors import CompileError, Fault, Hang

TRAPS = range(1, 20)  # of abi.h, from the CB calls to those of compute
NOC_CALLS = [
    "noc_async_read(far, a, size, noc)",
    "noc_async_write(a, far, size, noc)",
    "noc_async_write_one_packet_with_trid(a, far, size, flags % 16, flags % 4, noc)",
    "noc_async_write_one_packet_with_state(a, b, noc)",
    "noc_async_write_multicast(a, far, size, flags % 3, flags & 4, noc)",
    "noc_async_write_multicast_loopback_src(a, far, size, flags % 3, flags & 4, noc)",
    "noc_semaphore_inc(far, a, noc)",
    "noc_inline_dw_write(far, a, flags % 16, noc)",
    "noc_async_full_barrier(noc)",
    "cb_push_back(a, size)",
    "cb_pop_front(a, size)",
    "*at(a) = *at(b)",
]
CALLS = [*NOC_CALLS, *(f"xbench::trap<xbench::Trap({trap})>(a, b)" for trap in TRAPS)]
# Each row of `src` is eight calls: six values, then which call.
REPLAY = f"""
    for (uint32_t page = me; page < 10; page += 2) {{
        uint32_t calls[64];
        noc_async_read(src.get_noc_addr(page), scratch, kPage);
        noc_async_read_barrier();
        for (int n = 0; n < 64; ++n) calls[n] = at(scratch)[n];
        for (const uint32_t* call = calls; call < calls + 64; call += 8) {{
            const uint32_t a = call[0], b = call[1], size = call[3], flags = call[4], noc = call[5];
            const uint64_t far = uint64_t{{call[2]}} << 32 | b;
            switch (call[6]) {{
                {" ".join(f"case {number}: {call}; break;" for number, call in enumerate(CALLS))}
            }}
        }}
    }}"""
EDGES = [0, 1, 2, 3, 63, 64, 0x4000, 0x4010, 0x1B480, 0x80000, 0x100080, 0x17FFFC, 0x180000, 0xFFB00000, 2**32 - 1]


def wild_call(rng):
    corners = [rng.choice([1, 2, 3, 4, 9, 11]) if rng.random() < 0.9 else rng.randrange(64) for _ in range(4)]
    high = sum(value << 4 + 6 * n for n, value in enumerate(corners))
    size = rng.choice([0, 1, 4, 64, 20000, 2**22])
    call = rng.randrange(len(CALLS if rng.random() < 0.3 else NOC_CALLS))
    return [rng.choice(EDGES), rng.choice(EDGES), high, size, rng.getrandbits(8), rng.randrange(2), call, 0]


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
