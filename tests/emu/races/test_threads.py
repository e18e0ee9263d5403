"""Races among a compute kernel's three threads, its unpacker and its packer. threads.cpp has the cases."""

import hashlib
from dataclasses import replace
from pathlib import Path

import pytest

from tests.emu.snippets import Snippets, open_emulator
from tests.emu.twins import TILES
from xbench.errors import Fault
from xbench.hardware.program import Compute, Kernel

SOURCE = Path(__file__).with_name("threads.cpp")
THREE_THREADS, SYNC = "A compute kernel is three threads", "Call tensix_sync()"
# In the kernel's order, with what the message says.
CASES = {
    "math_loads_a_page": THREE_THREADS,
    "pack_loads_a_page": "read_tile_value()",
    "popped_under_a_load": THREE_THREADS,
    "mail_sent_early": "comes before that access",
    "no_semaphore": THREE_THREADS,
    "only_the_stream_waits": THREE_THREADS,
    "no_mutex": THREE_THREADS,
    "store_after_the_call": SYNC,
    "store_after_the_commit": THREE_THREADS,
    "load_after_the_call": SYNC,
    "push_with_no_stall": "the packer may be filling",
}
# The fifth page goes where the first was.
READER = """for (uint32_t page = 0; page < 5; ++page) {
    cb_reserve_back(0, 1);
    for (uint32_t word = 0; word < 512; ++word) at(get_write_ptr(0))[word] = 0x3F803F80 + page;
    cb_push_back(0, 1);
}"""
WRITER = "cb_wait_front(1, 1); noc_async_write(scratch, dst.get_noc_addr(0), 64); noc_async_write_barrier();"


@pytest.fixture(scope="module", params=["p150", "n150"])
def launch(request, tmp_path_factory):
    device = open_emulator(chip=request.param)
    run = Snippets(tmp_path_factory.mktemp("threads"), device, reader=READER, writer=WRITER, **TILES)
    movers, pages = run.program.kernels, run.program.cbs[0]
    addresses = device.info.cb_base, device.info.cb_base + pages.total_bytes
    digest = hashlib.sha256(SOURCE.read_bytes()).hexdigest()

    def launch(name, fixed):
        args = (*addresses, list(CASES).index(name), int(fixed))
        compute = Kernel("compute", SOURCE, digest, Compute(), movers[0].cores, common_args=args, root=SOURCE.parent)
        return device.launch(replace(run.program, kernels=(*movers, compute)))

    return launch


@pytest.mark.parametrize("name", CASES)
def test_only_the_bug_races(name, launch):
    with pytest.raises(Fault, match=r"\[check: race\]$") as caught:
        launch(name, fixed=False)
    message = str(caught.value)
    assert CASES[name] in message
    lines = [number for number, line in enumerate(SOURCE.read_text().splitlines(), start=1) if name in line]
    assert lines and all(any(f"threads.cpp:{number}{end}" in message for end in ":., ") for number in lines)

    observed = launch(name, fixed=True)
    assert observed.notes == ()
    for seed in range(5):
        observed.variations.shake(seed)
