"""Kernel bugs that usually give the right answer, after public reports, each with its fix. twins.py has the notation.

A message must name every line that is marked `// here`.
"""

from tests.emu.twins import AMID_OTHERS, ROW, TILES, Twins

PAIR = {"cols": 2}
FETCH = "noc_async_read(src.get_noc_addr(page), get_write_ptr(0), kPage); noc_async_read_barrier();"
FILL_CB = f"for (uint32_t page = 0; page < 8; ++page) {{ cb_reserve_back(0, 1); {FETCH} cb_push_back(0, 1); }}"
TAKE_FIRST_WORD = "if (me != 0) { noc_semaphore_wait_min(sem(0), 1); return report(*at(buf)); }\n*at(buf) = 7;\n"
PUSH_TILES = """for (int tile = 0; tile < 6; ++tile) {
    cb_reserve_back(0, 1); at(get_write_ptr(0))[0] = tile; cb_push_back(0, 1);
}"""
COPY_TILE = "cb_wait_front(0, 1); tile_regs_acquire(); copy_tile(0, 0, 0); tile_regs_commit(); cb_pop_front(0, 1);"

SIGNALS = {
    "a signal for a DRAM page that has only left": Twins(
        "race",
        "shows only that the data has left",
        """if (me == 1) {
            noc_semaphore_wait(sem(0), 1);  // here
            noc_async_read(dst.get_noc_addr(5), buf, kPage);  // here
            return noc_async_read_barrier();
        }
        *at(buf) = 7;
        noc_async_write(buf, dst.get_noc_addr(5), 4);  // here
        <<noc_async_writes_flushed|noc_async_write_barrier>>();  // here
        noc_semaphore_inc(on(1, get_semaphore(0)), 1);  // here
        noc_async_full_barrier();""",
        options=PAIR,
    ),
    "an increment after a multicast": Twins(
        "race",
        "on one NoC and channel",
        TAKE_FIRST_WORD
        + """const uint64_t others = get_noc_multicast_addr(2, 2, 3, 2, 0);
        noc_async_write_multicast(buf, others | buf, kPage, 2);  // here
        riscv_wait(5000);
        <<for (int core : {1, 2}) noc_semaphore_inc(on(core, get_semaphore(0)), 1);|>>  // here
        <<|noc_semaphore_inc_multicast(others + get_semaphore(0), 1, 2);>>
        noc_async_full_barrier();""",
        options=ROW,
    ),
    "a sender that takes its own copy of a multicast": Twins(
        "race",
        "may still be filling",
        """if (me == 1) { noc_semaphore_wait(sem(0), 1); return report(*at(buf + kPage)); }
        *at(buf) = 7;
        const uint64_t both = get_noc_multicast_addr(1, 2, 2, 2, 0);
        noc_async_write_multicast_loopback_src(buf, both | (buf + kPage), kPage, 2, true);  // here
        noc_semaphore_set(sem(0), 1);
        noc_semaphore_set_multicast_loopback_src(get_semaphore(0), both | get_semaphore(0), 2);
        <<|noc_async_writes_flushed();>>
        noc_semaphore_wait(sem(0), 1);
        const uint32_t own = *at(buf + kPage);  // here
        <<noc_async_write_barrier();|>>
        noc_semaphore_set(sem(0), 0);
        if (own != 7) <<report(0)|__builtin_trap()>>;
        report(own);""",
        options=PAIR,
    ),
    "a copy onto its own source": Twins(
        "read_barrier",
        "may still be filling",
        """for (uint32_t word = 0; word < 128; ++word) at(buf)[word] = word;
        noc_async_read(on(0, buf + 64), buf + <<128|0>>, kPage);  // here
        noc_async_read_barrier();""",
    ),
    "a last write that no wait needs": Twins(
        "in_flight",
        "ends with this write of 4 bytes at semaphore 1",
        """if (me == 1) return <<|noc_semaphore_wait(sem(0), 1)>>;
        noc_semaphore_set(sem(1), 1);
        noc_semaphore_set_remote(get_semaphore(1), on(1, get_semaphore(0)));  // here""",
        options=PAIR,
    ),
    "a signal on another channel": Twins(
        "race",
        "does not wait for that request",
        TAKE_FIRST_WORD
        + """noc_async_write(buf, on(1, buf), kPage);
        noc_semaphore_inc(on(1, get_semaphore(0)), 1, noc_index, <<2|1>>);  // here
        noc_async_full_barrier();""",
        options=PAIR,
    ),
    "a signal from the other processor": Twins(
        "race",
        "Call noc_async_write_barrier() before the signal",
        TAKE_FIRST_WORD
        + """noc_async_write(buf, on(1, buf), kPage);
        <<|noc_async_write_barrier();>>
        cb_push_back(1, 1);  // here
        noc_async_write_barrier();""",
        """if (me != 0) return;
        cb_wait_front(1, 1);
        noc_semaphore_inc(on(1, get_semaphore(0)), 1);
        noc_async_atomic_barrier();""",
        options=PAIR,
    ),
    "a signal by way of a third core": Twins(
        "race",
        "may still be filling",
        """if (me != 0) noc_semaphore_wait(sem(0), 1);
        if (me == 2) return report(*at(buf));  // here
        *at(buf) = 7;
        if (me == 0) noc_async_write(buf, on(2, buf), kPage);  // here
        <<|noc_async_write_barrier();>>
        noc_semaphore_inc(on(me + 1, get_semaphore(0)), 1);
        noc_async_full_barrier();""",
        options=ROW,
    ),
    "a barrier after a posted write": Twins(
        "race",
        "Make the write not posted",
        TAKE_FIRST_WORD
        + """noc_async_write_one_packet<true, <<true|false>>>(buf, on(1, buf), kPage);  // here
        noc_async_full_barrier();
        noc_semaphore_inc(on(1, get_semaphore(0)), 1, noc_index, 3);
        noc_async_atomic_barrier();""",
        options=PAIR,
    ),
    "polling the last word of a write": Twins(
        "race",
        "only that its own 16 bytes have landed",
        """if (me == 1) {
            while (at(buf)[63] != 9) invalidate_l1_cache();  // here
            report(at(buf)[<<0|60>>]);  // here
            at(buf)[63] = 0;
            return;
        }
        for (int word = 0; word < 64; ++word) at(buf)[word] = 9;
        noc_async_write(buf, on(1, buf), kPage);
        noc_async_write_barrier();""",
        options=PAIR,
    ),
    "a poll that is one short": Twins(
        "race",
        "comes before that access",
        """for (uint32_t page = 0; page < 2; ++page) {
            if (me == 0) {
                at(buf + page * kPage)[0] = page;
                noc_async_write(buf + page * kPage, on(1, buf + page * kPage), 4);
                noc_semaphore_inc(on(1, get_semaphore(0)), 1);
            } else {
                riscv_wait(5000);
                while (*sem(0) < <<1|page + 1>>) invalidate_l1_cache();  // here
                report(*at(buf + page * kPage));
            }
        }
        noc_async_full_barrier();""",
        options=PAIR,
    ),
    "one count for two senders": Twins(
        "race",
        "counts several senders",
        """if (me == 0) {
            noc_semaphore_wait_min(sem(0), <<1|2>>);  // here
            return report(at(buf)[4]);
        }
        riscv_wait(me == 2 ? 20000 : 0);
        at(buf)[4 * me] = me;
        noc_async_write(buf + 16 * me, on(0, buf + 16 * me), 16);
        noc_semaphore_inc(on(0, get_semaphore(0)), 1);
        noc_async_full_barrier();""",
        options=ROW,
    ),
}

# Core 0 multicasts two pages and a flag, and reads the next page over the first.
REFILL = """if (me == 1) {
        noc_semaphore_wait(sem(0), 1);
        if (*at(buf) != 7) __builtin_trap();
        return;
    }
    *at(buf) = at(buf)[64] = 7;
    const uint64_t other = get_noc_multicast_addr(2, 2, 2, 2, 0);
    noc_async_write_multicast(buf, other | buf, 2 * kPage, 1, LINKED);  // here
    noc_semaphore_set(sem(0), 1);
    noc_semaphore_set_multicast(get_semaphore(0), other | get_semaphore(0), 1);
    noc_async_read(src.get_noc_addr(0), buf, kPage);
    BARRIER
    noc_async_full_barrier();"""
BUFFERS = {
    "a slot handed back before its use": Twins(
        "race",
        "Signal only after an access is done",
        """for (uint32_t turn = 0; turn < 2; ++turn) {
            noc_semaphore_wait_min(sem(0), turn + me);
            if (me == 0) {
                *at(buf) = turn;
                noc_async_write(buf, on(1, buf), kPage);
                noc_async_write_barrier();
            }
            <<|if (me == 1) report(*at(buf));>>
            noc_semaphore_inc(on(1 - me, get_semaphore(0)), 1);  // here
            <<if (me == 1) report(*at(buf));|>>
        }
        noc_async_atomic_barrier();""",
        options=PAIR,
    ),
    "a source handed back before the read's barrier": Twins(
        "race",
        "Call noc_async_read_barrier() before the signal",
        """if (me == 0) *at(buf) = 1;
        if (me == 1) {
            noc_semaphore_wait(sem(0), 1);
            noc_async_read(on(0, buf), buf, kPage);  // here
            <<|noc_async_read_barrier();>>
        }
        noc_semaphore_inc(on(1 - me, get_semaphore(0)), 1);
        noc_async_full_barrier();
        noc_semaphore_wait(sem(0), 1);
        if (me == 0) *at(buf) = 2;  // here""",
        options=PAIR,
    ),
    "a source freed by an answer to something else": Twins(
        "write_source",
        "may still be sending",
        """if (me == 1) {
            riscv_wait(20000);
            noc_semaphore_inc(on(0, get_semaphore(0)), 1);
            return noc_async_atomic_barrier();
        }
        noc_async_write(buf, dst.get_noc_addr(0), kPage);  // here
        noc_semaphore_wait(sem(0), 1);
        <<|noc_async_writes_flushed();>>
        *at(buf) = 2;  // here
        noc_async_write_barrier();""",
        options=PAIR,
    ),
    "a read into the source of a multicast that is not linked": Twins(
        "write_source",
        "reads into 4 bytes",
        REFILL.replace("LINKED", "<<false|true>>").replace("BARRIER", ""),
        options=PAIR,
    ),
    "a store to the source of a linked multicast, before a later request has ended": Twins(
        "write_source",
        "changes 4 bytes",
        REFILL.replace("LINKED", "true").replace("BARRIER", "<<|noc_async_read_barrier();>> at(buf)[64] = 1;"),
        options=PAIR,
    ),
    "a page popped before its write has left": Twins(
        "write_source",
        "reads into 256 bytes",
        FILL_CB,
        """for (uint32_t page = 0; page < 8; ++page) {
            cb_wait_front(0, 1);
            noc_async_write(get_read_ptr(0), dst.get_noc_addr(page), kPage);  // here
            <<|noc_async_writes_flushed();>>
            cb_pop_front(0, 1);  // here
        }
        noc_async_write_barrier();""",
    ),
    "a wait that is not cumulative": Twins(
        "race",
        "Each call counts from the last push or pop",
        FILL_CB.replace("8", "2"),
        """cb_wait_front(0, 1);
        riscv_wait(5000);
        cb_wait_front(0, <<1|2>>);  // here
        report(*at(get_read_ptr(0) + kPage));  // here""",
    ),
    "a producer that fills at the read pointer": Twins(
        "race",
        "get_write_ptr",
        """for (uint32_t page = 0; page < 2; ++page) {
            cb_reserve_back(0, 1);
            *at(<<get_read_ptr|get_write_ptr>>(0)) = page;  // here
            cb_push_back(0, 1);
            riscv_wait(5000);
        }""",
        "for (int n = 0; n < 2; ++n) { cb_wait_front(0, 1); report(*at(get_read_ptr(0))); cb_pop_front(0, 1); }",
    ),
    "a pack with no reserve": Twins(
        "race",
        "the pages at get_write_ptr that cb_reserve_back has granted",
        PUSH_TILES,
        "for (int n = 0; n < 6; ++n) { cb_wait_front(1, 1); *at(0x80000) = *at(scratch); cb_pop_front(1, 1); }",
        f"""compute_kernel_hw_startup(0, 1); copy_init(0);
        for (int tile = 0; tile < 6; ++tile) {{
            {COPY_TILE}
            <<for (volatile int i = 0; i < 500; i = i + 1) {{}}|cb_reserve_back(1, 1);>>
            tile_regs_wait();
            pack_tile(0, 1);  // here
            tile_regs_release(); cb_push_back(1, 1);
        }}""",
        options=TILES,
    ),
    "a token pushed with no reserve": Twins(
        "cb_capacity",
        "has not waited for the pop that made room",
        """cb_push_back(1, 1);
        <<riscv_wait(5000);|cb_reserve_back(1, 1);>>
        cb_push_back(1, 1);  // here""",
        "cb_wait_front(1, 1); cb_pop_front(1, 1);",
    ),
    "two processors with one scratch buffer": Twins(
        "race",
        "a store may be changing",
        "*at(buf) = 1;  // here",
        "riscv_wait(5000);\nat(buf)[<<0|1>>] = 2;  // here",
    ),
    "two cores that write one page": Twins(
        "race",
        "(tensor 'dst') of DRAM bank 0",
        """riscv_wait(5000 * me);
        *at(buf) = <<me|7>>;
        noc_async_write(buf, dst.get_noc_addr(0), 4);  // here
        noc_async_write_barrier();""",
        options=PAIR,
    ),
    "two reads into one buffer": Twins(
        "read_barrier",
        "a read may still be filling",
        """noc_async_read(src.get_noc_addr(0), buf, kPage);  // here
        <<|noc_async_read_barrier();>>
        noc_async_read(src.get_noc_addr(1), buf, kPage);  // here
        noc_async_read_barrier();
        report(*at(buf));""",
    ),
    "two producers": Twins(
        "cb_owner", "only one may", "cb_push_back(0, 1);  // here", "cb_push_back(<<0|1>>, 1);  // here"
    ),
    "a second producer's push into a full CB that is used afterwards": Twins(
        "cb_capacity",
        "it has room for 0 of its 1",
        "cb_push_back(1, 1);",
        """riscv_wait(5000);
        <<cb_push_back(1, 1);|>>  // here
        cb_wait_front(1, 1);""",
    ),
    "a fill that runs into the next CB": Twins(
        "cb_bounds",
        "past the end of CB 0, which has 1024 bytes",
        """cb_reserve_back(0, 4);
        for (uint32_t offset = 0; offset < <<1280|1024>>; offset += kPage)
            noc_async_read(get_noc_addr(MEM_ZEROS_BASE), buf + offset, kPage);  // here
        noc_async_read_barrier();
        cb_push_back(0, 4);
        cb_reserve_back(1, 1);
        report(1);""",
    ),
    "stores that run into the next CB": Twins(
        "cb_bounds",
        "fills 64 bytes of CB 1",
        "for (int word = 0; word < <<272|256>>; ++word) at(buf)[word] = 0;  // here",
    ),
    "a tile packed in place and unpacked again": Twins(
        "race",
        "The unpacker and the packer are separate threads",
        compute="""compute_kernel_hw_startup(1, 1); copy_init(1);
        cb_reserve_back(1, 1); cb_push_back(1, 1); cb_wait_front(1, 1);
        for (int turn = 0; turn < <<2|1>>; ++turn) {
            tile_regs_acquire();
            copy_tile(1, 0, 0);  // here
            tile_regs_commit(); tile_regs_wait();
            pack_tile<true>(0, 1, 0);  // here
            tile_regs_release();
        }""",
        options=TILES | {"unchecked": "compute_tiles"},
    ),
}

# Core 1 asks core 0, which answers with a 1 and then with a 2.
TWO_ANSWERS = """if (me == 0) {
        noc_semaphore_wait(sem(1), 1);
        noc_semaphore_set(sem(0), 1);
        noc_semaphore_set_remote(get_semaphore(0), on(1, get_semaphore(0)));
        noc_async_write_barrier();
        BETWEEN
        noc_semaphore_set(sem(0), 2);
        noc_semaphore_set_remote(get_semaphore(0), on(1, get_semaphore(0)));
        return noc_async_write_barrier();
    }
    noc_semaphore_inc(on(0, get_semaphore(1)), 1);
    <<noc_semaphore_wait|noc_semaphore_wait_min>>(sem(0), 1);  // here
    noc_async_atomic_barrier();"""
# Core 1 asks core 0, which answers with a 1. Core 1 resets that, and waits for another 1.
SAME_ANSWER_TWICE = """if (me == 0) {
        noc_semaphore_wait(sem(1), 1);
        noc_semaphore_set_remote(get_semaphore(1), on(1, get_semaphore(0)));
        riscv_wait(5000);
        BETWEEN
        <<|noc_semaphore_wait(sem(0), 1);>>
        noc_semaphore_set_remote(get_semaphore(1), on(1, get_semaphore(0)));
        return noc_async_write_barrier();
    }
    noc_semaphore_inc(on(0, get_semaphore(1)), 1);
    noc_semaphore_wait(sem(0), 1);
    BEFORE_RESET
    noc_semaphore_set(sem(0), 0);  // here
    <<|noc_semaphore_inc(on(0, get_semaphore(0)), 1);>>
    noc_semaphore_wait(sem(0), 1);
    noc_async_atomic_barrier();"""
ANOTHER_WAIT = "cb_push_back(0, 1); cb_wait_front(0, 1);"
TWO_INCREMENTS = """if (me == 1) {
    for (int turn = 0; turn < 2; ++turn) {
        riscv_wait(5000);
        noc_semaphore_inc(on(0, get_semaphore(0)), 1);  // here
    }
    return noc_async_atomic_barrier();
}
"""
FLAGS = {
    "a reset that can wipe an increment": Twins(
        "lost_signal",
        "can wipe out the increment",
        TWO_INCREMENTS + "noc_semaphore_wait_min(sem(0), <<1|2>>);\nnoc_semaphore_set(sem(0), 0);  // here",
        options=PAIR,
    ),
    "a semaphore zeroed at the start": Twins(
        "lost_signal",
        "sets semaphore 0",
        TWO_INCREMENTS + "<<noc_semaphore_set(sem(0), 0);|>>  // here\nnoc_semaphore_wait(sem(0), 2);",
        options=PAIR,
    ),
    "a wait for a value that can be passed": Twins(
        "passed_value",
        "can make it 2 before the wait looks",
        TWO_INCREMENTS + "<<noc_semaphore_wait|noc_semaphore_wait_min>>(sem(0), 1);  // here",
        options=PAIR,
    ),
    "a wait for the first of two answers": Twins(
        "passed_value", "can make it 2", TWO_ANSWERS.replace("BETWEEN", ""), options=PAIR
    ),
    "a poll for a value that can be passed": Twins(
        "passed_value",
        "to equal 1",
        TWO_INCREMENTS + "while (*sem(0) <<!= 1|== 0>>) invalidate_l1_cache();  // here",
        options=PAIR,
    ),
    "a flag reset after the signal that lets it be set": Twins(
        "lost_signal",
        "either can come last",
        """if (me == 1) {
            noc_semaphore_wait(sem(1), 1);
            noc_semaphore_set_remote(get_semaphore(1), on(0, get_semaphore(0)));  // here
            return noc_async_write_barrier();
        }
        <<|noc_semaphore_set(sem(0), 0);>>
        noc_semaphore_inc(on(1, get_semaphore(1)), 1);
        <<noc_semaphore_set(sem(0), 0);|>>  // here
        noc_semaphore_wait(sem(0), 1);
        noc_async_atomic_barrier();""",
        options=PAIR,
    ),
    "a reset between two answers that nothing holds apart": Twins(
        "lost_signal",
        "either can come last",
        SAME_ANSWER_TWICE.replace("BETWEEN", "").replace("BEFORE_RESET", ""),
        options=PAIR,
    ),
    "a reset between two answers that comes after another wait": Twins(
        "lost_signal",
        "either can come last",
        SAME_ANSWER_TWICE.replace("BETWEEN", ANOTHER_WAIT).replace("BEFORE_RESET", ANOTHER_WAIT),
        options=PAIR,
    ),
    "a count raised before the data that it stands for has left": Twins(
        "write_source",
        "at semaphore 1",
        """for (uint32_t turn = 1; me == 0 && turn <= 2; ++turn) {
            noc_async_write(buf, on(1, buf + turn * kPage), kPage);
            noc_semaphore_set(sem(1), turn);  // here
            noc_semaphore_set_remote(get_semaphore(1), on(1, get_semaphore(0)));
            <<|noc_async_writes_flushed();>>
        }
        noc_async_write_barrier();""",
        options=PAIR,
    ),
}

RULES = {
    "a counter left for the next launch": Twins(
        "left_state",
        "In the next launch this wait ends at once",
        """if (me == 1) {
            noc_semaphore_inc(on(0, 0x90000), 1);
            return noc_async_atomic_barrier();
        }
        noc_semaphore_wait_min(at(0x90000), 1);  // here
        <<|*at(0x90000) = 0;>>""",
        options=PAIR,
    ),
    "a transaction id left set": Twins(
        "left_state",
        "transaction id 3 still set",
        """noc_async_write_one_packet_with_trid(buf, on(1, buf), kPage, 3);  // here
        noc_async_write_barrier_with_trid(3);
        <<|noc_async_write_set_trid(0);>>""",
    ),
    "an increment in flight at the end": Twins(
        "in_flight",
        "a write barrier does not wait for it",
        """noc_semaphore_inc(on(0, get_semaphore(0)), 1);  // here
        <<noc_async_write_barrier|noc_async_atomic_barrier>>();""",
    ),
    "an increment that no wait needs, though its sender goes on to wait": Twins(
        "in_flight",
        "it can land in the next launch",
        """noc_semaphore_inc(on(1 - me, get_semaphore(0)), 1);
        noc_async_atomic_barrier();
        noc_semaphore_inc(on(1 - me, get_semaphore(0)), 1);  // here
        noc_semaphore_wait_min(sem(0), 1);
        <<|noc_async_atomic_barrier();>>""",
        options=PAIR,
    ),
    "the other processor's NoC": Twins(
        "own_noc",
        "this processor's is NoC 0",
        """noc_async_write(buf, on(1, buf), kPage, <<1|0>>);  // here
        noc_async_write_barrier(<<1|0>>);""",
    ),
    "an inline write with state": Twins(
        "inline_write",
        "can hang",
        """noc_inline_dw_write_set_state(on(1, buf));
        <<noc_inline_dw_write_with_state(1)|noc_inline_dw_write(on(1, buf), 1)>>;  // here
        noc_async_write_barrier();""",
    ),
    "an inline write of some bytes": Twins(
        "inline_write",
        "ignores the byte enables, 0x3",
        "noc_inline_dw_write(on(1, buf), 1, <<0x3|0xF>>);  // here\nnoc_async_write_barrier();",
    ),
    "an inline write between a write's state and its use": Twins(
        "inline_write",
        "Set the state again",
        """<<noc_async_write_one_packet_set_state(on(1, buf), kPage);|>>
        noc_inline_dw_write(on(2, buf), 1);  // here
        <<|noc_async_write_one_packet_set_state(on(1, buf), kPage);>>
        noc_async_write_one_packet_with_state(buf, buf);  // here
        noc_async_write_barrier();""",
    ),
    "a loopback multicast to the sender alone": Twins(
        "loopback_alone",
        "reaches only the sender",
        """const uint64_t cores = get_noc_multicast_addr(1, 2, <<1|2>>, 2, scratch);
        noc_async_write_multicast_loopback_src(buf, cores, kPage, <<1|2>>);  // here
        noc_async_write_barrier();""",
        options=AMID_OTHERS,
    ),
    "scratch below the first CB": Twins("l1_bounds", "belongs to the firmware", "*at(buf <<- 64|>>) = 1;  // here"),
}

FAULTS = SIGNALS | BUFFERS | FLAGS | RULES

NOTES = {
    "a ring in which each core signals the next and waits for the last": Twins(
        "in_flight",
        "without waiting for this increment's acknowledgement",
        """riscv_wait(3000 * me);
        noc_semaphore_inc(on((me + 1) % 3, get_semaphore(0)), 1);  // here
        noc_semaphore_wait_min(sem(0), 1);
        <<|noc_async_atomic_barrier();>>""",
        options=ROW,
    ),
    "a wait for an answer that stays while its sender waits for something else": Twins(
        "passed_value",
        "follows straight on its own signal",
        TWO_ANSWERS.replace("BETWEEN", ANOTHER_WAIT),
        options=PAIR,
    ),
    "a reset straight after an answer, while its sender waits for something else": Twins(
        "lost_signal",
        "follows straight on the wait for an answer",
        SAME_ANSWER_TWICE.replace("BETWEEN", ANOTHER_WAIT).replace("BEFORE_RESET", ""),
        options=PAIR,
    ),
    "two last pushes of a CB that nothing waits for": Twins(
        "cb_owner", "and so does", "cb_push_back(1, 1);  // here", "cb_push_back(<<1|0>>, 1);  // here"
    ),
    "an empty transfer": Twins(
        "empty_transfer",
        "0 bytes",
        "noc_async_write(buf, on(1, buf), <<0|16>>);  // here\nnoc_async_write_barrier();",
    ),
    "a poll with no invalidation": Twins(
        "l1_cache",
        "no invalidate_l1_cache()",
        TWO_INCREMENTS.replace("// here", "") + "while (*sem(0) < 2) { <<|invalidate_l1_cache();>> }  // here",
        options=PAIR,
    ),
    "reads that overwrite each other in scratch": Twins(
        "read_barrier",
        "nothing reads those bytes",
        """for (uint32_t page = 0; page < 4; ++page)
            noc_async_read(src.get_noc_addr(page), buf <<|+ page * kPage>>, kPage);  // here
        noc_async_read_barrier();""",
    ),
    "a count that grows while it is sent": Twins(
        "write_source",
        "the count only grows",
        """for (uint32_t turn = 1; me == 1 && turn <= 3; ++turn) {
            noc_semaphore_set(sem(1), turn);  // here
            noc_semaphore_set_remote(get_semaphore(1), on(0, get_semaphore(0)));
            <<|noc_async_writes_flushed();>>
        }
        if (me == 0) noc_semaphore_wait_min(sem(0), 3);
        noc_async_write_barrier();""",
        options=PAIR,
    ),
    "a page popped early and never refilled": Twins(
        "write_source",
        "harmless only while they are not filled again",
        """cb_push_back(0, 2);
        noc_async_write(buf, on(1, buf), kPage);
        <<|noc_async_writes_flushed();>>
        cb_pop_front(0, 1);  // here
        noc_async_write(buf + kPage, on(1, buf + kPage), kPage);
        cb_pop_front(0, 1);  // the last, behind which nothing is filled
        noc_async_write_barrier();""",
    ),
}
