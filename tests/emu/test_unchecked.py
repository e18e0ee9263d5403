"""What a kernel does with a check off: the last column of the table of fixed rules in docs/internals/checks.md."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pytest

from tests import rig
from tests.emu.snippets import Snippets, open_emulator
from tests.emu.twins import TILES
from xbench.errors import Fault, Hang
from xbench.hardware.program import Compute, Kernel

DOCS = Path(__file__).parents[2] / "docs/internals/checks.md"
UNGUARDED = Path(__file__).with_name("compute") / "kernels/unguarded.cpp"
ACQUIRE, COMMIT, WAIT, RELEASE = 1, 2, 4, 8


class Case(NamedTuple):
    check: str
    reader: str  # on the first of three cores
    gives: int | str  # what it reports, or the words of its hang
    writer: str = ""
    is_note: bool = False


READ = "noc_async_read_barrier();"
WRITTEN = "noc_async_write_barrier();"
CASES = [
    Case("congruence", f"noc_async_read(src.get_noc_addr(0, 32), buf + 16, 64); {READ} report(at(buf)[4]);", 1008),
    Case("alignment", "*at(buf + 5 + me) = 7; report(*at(buf + 6 + me));", 7),
    Case("l1_bounds", "*at(0x180000) = 7; report(*at(0x180000) + 1);", 1),
    Case(
        "tensor_bounds",
        f"""*at(buf) = 7; noc_async_write(buf, dst.get_noc_addr(0) + 0x8000, 4); {WRITTEN}
        noc_async_read(dst.get_noc_addr(0) + 0x8000, buf + 64, 4); {READ} report(*at(buf + 64));""",
        7,
    ),
    Case("grid_bounds", f"*at(buf) = 7; noc_async_read(get_noc_addr(1, 0, buf), buf, 16); {READ} report(*at(buf));", 7),
    Case(
        "packet_size",
        f"""*at(0x80000 + 16396) = 7; noc_async_write_one_packet(0x80000, on(0, 0x90000), 16400); {WRITTEN}
        report(*at(0x90000 + 16396));""",
        7,
    ),
    Case(
        "empty_transfer",
        f"*at(buf) = 7; noc_async_read(src.get_noc_addr(0), buf, me); {READ} report(*at(buf));",
        7,
        is_note=True,
    ),
    Case(
        "own_noc",
        "noc_async_read(src.get_noc_addr(0, 0, 1), buf, 64, 1); noc_async_read_barrier(1); report(*at(buf));",
        1000,
    ),
    Case(
        "inline_write",
        f"noc_inline_dw_write<InlineWriteDst::REG>(on(0, buf), 7); {WRITTEN} report(*at(buf));",
        7,
    ),
    Case("stack", "report([&] __attribute__((noinline)) { volatile uint32_t a[3000]; a[me] = 7; return a[0]; }());", 7),
    Case("arg_index", "report(get_arg_val<uint32_t>(2) == *at(get_arg_addr(1) + 4));", 1),
    Case(
        "semaphore_id",
        """*sem(2) = 6; noc_semaphore_inc(on(0, get_semaphore(2)), 1); noc_semaphore_wait(sem(2), 7);
        noc_async_atomic_barrier(); report(*sem(2));""",
        7,
    ),
    Case("cb_index", "cb_reserve_back(16, 1);", "waits for room for 1 page in CB 16"),
    Case("cb_index", f"noc_async_read(src.get_noc_addr(0), get_write_ptr(16), 64); {READ} report(7);", 7),
    Case("cb_capacity", "cb_wait_front(0, 5);", "waits for 5 pages in CB 0"),
    Case("cb_capacity", "cb_push_back(0, 4); cb_push_back(0, 1); report(cb_pages_available_at_front(0, 5));", 1),
    Case(
        "cb_wrap",
        "cb_push_back(0, 3); cb_pop_front(0, 3); cb_push_back(0, 3); report(get_write_ptr(0) - buf);",
        6 * 256,
    ),
    Case("cb_pop", "cb_pop_front(0, 1); cb_wait_front(0, 1); report(get_read_ptr(0) - buf);", 256),
    Case(
        "cb_owner",
        "noc_semaphore_wait(sem(0), 1); cb_push_back(0, 1); report(get_write_ptr(0) - buf);",
        256,
        writer="cb_push_back(0, 2); noc_semaphore_set(sem(0), 1);",
    ),
    Case("cb_bounds", f"noc_async_read(src.get_noc_addr(0), buf + 896, kPage); {READ} report(*at(buf + 1028));", 1033),
    Case(
        "num_dests",
        f"noc_async_write_multicast(buf, get_noc_multicast_addr(2, 2, 3, 2, buf), 16, 3); {WRITTEN}",
        "num_dests is too large",
    ),
    Case(
        "multicast_corners",
        f"""*at(buf) = 7; noc_async_write_multicast(buf, get_noc_multicast_addr(3, 2, 2, 2, buf), 16, 11); {WRITTEN}
        noc_async_read(on(5, buf), buf + 16, 16); {READ} report(*at(buf + 16));""",
        7,
    ),
    Case(
        "loopback_alone",
        f"""*at(buf) = 7;
        noc_async_write_multicast_loopback_src(buf, get_noc_multicast_addr(1, 2, 1, 2, buf + 16), 16, 1);
        {WRITTEN} report(*at(buf + 16));""",
        7,
    ),
    Case(
        "linked_chain",
        f"noc_async_write_multicast(buf, get_noc_multicast_addr(2, 2, 3, 2, buf), 16, 2, true); {WRITTEN} report(7);",
        7,
    ),
    Case("assert", "ASSERT(me == 1); report(7);", 7),
    Case("mailbox", "noc_semaphore_wait(sem(0), 1); report(7);", 7, writer="*at(0xFFEC1000) = 1; *sem(0) = 1;"),
]
# These rows have tests with their kernels, or build nothing that runs.
ELSEWHERE = {"deadlock", "compute_init", "compute_registers", "compute_tiles", "card_compiler", "program_size"}


def one_kernel(bodies):
    cases = "".join(f"case {number}: {{ {body} }} break;\n" for number, body in enumerate(bodies))
    return f"if (me == 0) switch (get_arg_val<uint32_t>(1)) {{\n{cases}}}"


def launch(number, folder, unchecked):
    bodies = {"reader": one_kernel(case.reader for case in CASES), "writer": one_kernel(case.writer for case in CASES)}
    run = Snippets(folder, open_emulator(unchecked=unchecked), cols=3, **bodies)
    args = {core: (*its, number) for core, its in run.program.kernels[0].runtime_args.items()}
    notes = run.device.launch(
        replace(run.program, kernels=tuple(replace(kernel, runtime_args=args) for kernel in run.program.kernels))
    ).notes
    return run.memory.read("dst")[0, 0], notes


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case.check for case in CASES])
def test_with_its_check_off_a_kernel_does_what_the_docs_say(number, tmp_path):
    case = CASES[number]
    if case.is_note:
        assert f"[check: {case.check}]" in launch(number, tmp_path, [])[1][0]
    else:
        with pytest.raises(Fault, match=rf"\[check: {case.check}\]"):
            launch(number, tmp_path, [])
    if isinstance(case.gives, str):
        with pytest.raises(Hang, match=case.gives):
            launch(number, tmp_path, [case.check])
    else:
        reported, notes = launch(number, tmp_path, [case.check])
        assert reported == case.gives and not any(f"[check: {case.check}]" in note for note in notes)


def test_every_fixed_rule_has_a_case():
    table = DOCS.read_text().partition("## Fixed rules")[2].partition("\n## ")[0]
    rows = {name for cell in re.findall(r"^\| (`.*?) \|", table, re.M) for name in re.findall(r"\w+", cell)}
    assert rows - ELSEWHERE == {case.check for case in CASES}


# Each tile takes far longer to come than to be copied and sent.
SLOW_READER = """for (uint32_t page = 0; page < 4; ++page) {
    cb_reserve_back(0, 1);
    for (uint32_t word = 0; word < 2048; ++word) at(get_write_ptr(0))[word % 512] = 0x3F803F80 + page;
    cb_push_back(0, 1);
}"""
SENDER = """for (uint32_t page = 0; page < 4; ++page) {
    cb_wait_front(1, 1);
    noc_async_write(scratch, dst.get_noc_addr(page), 64);
    noc_async_write_barrier();
    cb_pop_front(1, 1);
}"""
TILES_COPIED = [0x3F803F80 + page for page in range(4)]


def copy_unguarded(device, folder, left_out, register):
    run = Snippets(folder, device, reader=SLOW_READER, writer=SENDER, **TILES)
    cores, digest = run.program.kernels[0].cores, hashlib.sha256(UNGUARDED.read_bytes()).hexdigest()
    compute = Kernel("compute", UNGUARDED, digest, Compute(), cores, runtime_args={cores[0]: (left_out, register)})
    device.launch(replace(run.program, kernels=(*run.program.kernels, compute)))
    return run.memory.read("dst")[:4, 0].tolist()


@pytest.mark.parametrize(
    ("left_out", "register", "gives"),
    [
        (ACQUIRE, 0, TILES_COPIED),  # the packer is done with each tile before the next comes
        (0, 8, TILES_COPIED),  # and so the other half of the registers is free
        (ACQUIRE | COMMIT | WAIT | RELEASE, 0, [0] * 4),  # the packer does not wait for the tiles
    ],
)
def test_unchecked_tile_registers_hold_what_timing_gives(left_out, register, gives, on_ttsim, tmp_path):
    with pytest.raises(Fault, match="compute_registers"):
        copy_unguarded(open_emulator(), tmp_path, left_out, register)
    assert copy_unguarded(open_emulator(unchecked="compute_registers"), tmp_path, left_out, register) == gives
    assert on_ttsim(lambda: copy_unguarded(rig.shared_device(), tmp_path, left_out, register)) == gives
