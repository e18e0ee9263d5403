import signal

import pytest

from tests.emu.snippets import Snippets, open_emulator
from xbench.emu.diagnostics import MAX_GROUPS, name_cores
from xbench.emu.toolchain import build, tt_metal
from xbench.errors import Hang
from xbench.hardware.tensors import Core

# Core 1 raises core 0's semaphore 0, and the word at `buf`, to LAST. Core 0 waits for 3.
SIGNALLER = """
    *at(buf) = 0;
    if (me == 1) {
        for (uint32_t value = 1; value <= LAST; ++value) {
            riscv_wait(20000);
            noc_semaphore_inc(get_noc_addr(1, 2, get_semaphore(0)), 1);
            noc_semaphore_inc(get_noc_addr(1, 2, buf), 1);
            *at(buf) = value;
        }
        noc_async_atomic_barrier();
        return;
    }
"""
BUFFER = "0x1b480 (CB 0 + 0)"
WAITS = {
    "noc_semaphore_wait(sem(0), 3);": "waits for semaphore 0 to equal 3; it is 2.",
    "noc_semaphore_wait_min(sem(0), 3);": "waits for semaphore 0 to be at least 3; it is 2.",
    "while (*sem(0) != 3) invalidate_l1_cache();": "polls semaphore 0 for it to equal 3; it is 2.",
    "while (*at(buf) < 3) {}": f"polls {BUFFER} for it to be ",
    "while (*at(buf) != 3) for (volatile int i = 0; i < 200; i = i + 1) {}": f"polls {BUFFER} for it to equal 3",
    "uint32_t turns = 0; while (*at(buf) != 3) ++turns; report(turns);": f"polls {BUFFER} for it to equal 3",
    "while (*at(buf) != 3) *at(scratch) = *at(scratch) + 1;": f"{BUFFER} for it to equal 3; it is 2",
    "while (*at(buf) != 3) { noc_async_write_barrier(); noc_semaphore_wait(sem(1), 0); }": "for it to equal 3; it is 2",
    "uint32_t now = 0; while (*sem(0) != 3) now = get_timestamp_32b(); report(now);": "polls semaphore 0",
    "for (uint32_t i = 0; at(buf)[i] != 3; i = (i + 1) % 4) {}": f"{BUFFER} for it to equal 3; it is 2",
    "do { noc_async_read(get_noc_addr(2, 2, buf), scratch, 4); noc_async_read_barrier(); } "
    "while (*at(scratch) != 3);": f"{BUFFER} of core (1, 0); it is 2",
}


def hang_of(run):
    with pytest.raises(Hang) as caught:
        run.launch()
    waits, _, cure = str(caught.value).partition("\n  Fix: ")
    assert cure.endswith("[check: deadlock]") if waits.startswith("deadlock") else "Raise `timeout`" in cure
    return waits.partition("\n    ")[0]  # without their source


@pytest.mark.parametrize("wait", WAITS)
def test_a_wait_hangs_only_if_its_signal_never_comes(wait, tmp_path):
    device = open_emulator(unchecked="lost_signal")  # nothing holds the first increment back until `buf` is zeroed
    short = Snippets(tmp_path, device, cols=2, reader=f"{SIGNALLER.replace('LAST', '2')}{wait}  // here")
    headline, stuck, finished = hang_of(short).split("\n  ")
    assert headline == "deadlock: 1 processor can never finish."
    assert stuck.startswith(f"core (0, 0) ncrisc 'reader' at {short.place('// here')}: ") and WAITS[wait] in stuck
    assert finished == "core (1, 0) ncrisc 'reader': finished."

    enough = Snippets(tmp_path, short.device, cols=2, reader=SIGNALLER.replace("LAST", "3") + wait)
    assert 60_000 < enough.cycles() < 63_000


def test_cb_waits_give_what_the_cb_holds(tmp_path):
    run = Snippets(
        tmp_path,
        reader="cb_push_back(0, 3);\ncb_reserve_back(0, 2);  // full",
        writer="while (!cb_pages_available_at_front(1, 1)) {}  // empty",
    )
    message = hang_of(run)
    assert f"ncrisc 'reader' at {run.place('// full')}: waits for room for 2 pages in CB 0; it holds 3 of 4" in message
    assert f"brisc 'writer' at {run.place('// empty')}: polls CB 1; it holds 0 of 1 page." in message


def test_each_thread_of_a_compute_kernel_says_what_it_waits_for(tmp_path):
    run = Snippets(
        tmp_path,
        cb_page=(2048, "bfloat16"),
        compute="""compute_kernel_hw_startup(0, 1); copy_init(0);
        cb_wait_front(0, 1);  // unpack
        tile_regs_acquire();
        copy_tile(0, 0, 0);  // math
        tile_regs_commit();
        tile_regs_wait();  // pack
        pack_tile(0, 1); tile_regs_release();""",
    )
    waits = {
        "unpack": "waits for 1 page in CB 0; it holds 0 of 4 pages.",
        "math": "waits for the unpack thread to give it a tile.",
        "pack": "waits for tile_regs_commit to hand over the tile registers.",
    }
    assert hang_of(run).split("\n  ")[1:] == [
        f"core (0, 0) trisc 'compute' ({thread}) at {run.place('// ' + thread)}: {text}"
        for thread, text in waits.items()
    ]


def test_compute_threads_that_wait_for_mail_or_on_a_semaphore_of_their_own(tmp_path):
    run = Snippets(
        tmp_path,
        compute="""UNPACK(mailbox_read(ThreadId::PackThreadId));  // mail
        MATH(t6_semaphore_wait_on_zero<p_stall::STALL_SYNC>(semaphore::FPU_SFPU));  // instruction
        PACK(while (!semaphore_read(semaphore::PACK_DONE)) {});  // poll""",
    )
    message = hang_of(run)
    assert f"{run.place('// mail')}: waits for a word in its mailbox from the pack thread." in message
    for marker, name in [("// instruction", "FPU_SFPU"), ("// poll", "PACK_DONE")]:
        assert (
            f"{run.place(marker)}: waits for another thread to change the Tensix semaphore {name}; it is 0" in message
        )


def test_identical_cores_share_a_line_and_the_odd_one_comes_first(tmp_path):
    run = Snippets(
        tmp_path, cols=12, rows=10, reader="if (me == 0) cb_wait_front(0, 1);\nnoc_semaphore_wait(sem(1), 1);"
    )
    headline, odd, rest = hang_of(run).split("\n  ")
    assert headline == "deadlock: 120 processors can never finish."
    assert odd.startswith("core (0, 0) ") and odd.endswith("waits for 1 page in CB 0; it holds 0 of 4 pages.")
    assert rest.startswith("119 cores (1, 0)-(11, 9), (0, 1)-(0, 9) ") and rest.endswith("to equal 1; it is 0.")


def test_many_different_states_are_cut_short_but_every_place_is_shown(tmp_path):
    run = Snippets(
        tmp_path, cols=12, rows=10, reader="noc_semaphore_wait(sem(1), me + 1);", writer="cb_wait_front(0, 1);"
    )
    lines = hang_of(run).splitlines()
    assert len(lines) == MAX_GROUPS + 2 and lines[-1] == "  ... and 109 more, in 109 other states."
    assert any(line.startswith("  120 cores (0, 0)-(11, 9) brisc") for line in lines)


def test_a_loop_that_reads_nothing(tmp_path):
    run = Snippets(tmp_path, reader='for (;;) asm volatile("nop");  // here')
    assert f"{run.place('// here')}: loops for ever" in hang_of(run)


@pytest.mark.parametrize(
    ("reader", "writer"),
    [
        ("uint32_t turns = 0; while (*at(buf) != 3 && ++turns >> 22 == 0) {} report(turns);", ""),
        ("while (*sem(0) == 0 && get_timestamp() < 40'000'000) {} report(1 << 22);", ""),
        ("while (*sem(0) < (1 << 22)) {} *sem(1) = 1; report(1 << 22);", "while (!*sem(1)) *sem(0) = *sem(0) + 4;"),
    ],
    ids=["a limit on turns", "a limit on time", "a counter that another processor watches"],
)
def test_long_loops_that_will_end_are_no_deadlock(reader, writer, tmp_path):
    assert Snippets(tmp_path, reader=reader, writer=writer).reported() == [1 << 22]


@pytest.fixture
def timeout():
    """As the runner's does, but on CPU time."""

    def expire(*_):
        raise Hang("not finished after timeout=1 seconds")

    previous = signal.signal(signal.SIGVTALRM, expire)
    yield lambda seconds: signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, previous)


def test_a_timeout_says_where_the_processors_are(timeout, tmp_path):
    run = Snippets(
        tmp_path,
        reader="for (uint64_t n = 0; n != ~0ull; ++n) *at(buf) = n;  // busy",
        writer="cb_wait_front(0, 1);  // idle",
    )
    timeout_after_building(run, timeout)
    message = hang_of(run)
    assert message.startswith("not finished after timeout=1 seconds. The emulator had modelled ")
    assert f"{run.place('// busy')}: is running." in message and f"{run.place('// idle')}: waits for 1 page" in message
    assert Snippets(tmp_path, run.device, reader="report(5);").reported() == [5]


def test_without_the_check_an_endless_loop_runs_into_the_timeout(timeout, tmp_path):
    run = Snippets(tmp_path, open_emulator(unchecked="deadlock"), reader='for (;;) asm volatile("nop");')
    timeout_after_building(run, timeout, seconds=0.5)
    assert hang_of(run).startswith("not finished")


def timeout_after_building(run, timeout, seconds=0.1):
    for kernel in run.program.kernels:
        build(kernel, run.device.info, run.program.cbs, tt_metal.find("auto"))
    timeout(seconds)


def test_cores_are_named_as_rectangles():
    assert name_cores([Core(3, 1)]) == "core (3, 1)"
    assert name_cores([Core(0, 0), Core(1, 0), Core(0, 1), Core(1, 1), Core(5, 1)]) == "5 cores (0, 0)-(1, 1), (5, 1)"
    assert name_cores(Core(n, n) for n in range(6)) == "6 cores (0, 0), (1, 1), (2, 2), (3, 3), ..."
