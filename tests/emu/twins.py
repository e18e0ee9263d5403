"""For each check, small wrong kernels and their corrected twins.

In a kernel, <<wrong|right>> is where the two differ, and `// here` marks the line that the message must name.
"""

import re
from dataclasses import dataclass, field

DIFFERENCE = re.compile(r"<<((?:(?!<<)[^|])*)\|([^|>]*)>>")


@dataclass
class Twins:
    check: str
    says: str
    reader: str = ""
    writer: str = ""
    compute: str = ""
    options: dict = field(default_factory=dict)

    def kernels(self, right):
        bodies = {"reader": self.reader, "writer": self.writer, "compute": self.compute}
        return {name: DIFFERENCE.sub(lambda m: m[1 + right], body) for name, body in bodies.items() if body}


AMID_OTHERS = {"idle": (4, 10)}
ROW = {"cols": 3}  # its cores are at NoC (1, 2), (2, 2) and (3, 2)
TILES = {"cb_page": (2048, "bfloat16")}
ONE_TILE = "cb_reserve_back(0, 1); cb_push_back(0, 1);"

TWINS = {
    "load before the read barrier": Twins(
        "read_barrier",
        "loads 4 bytes at 0x1b484 (CB 0 + 4) while a read may still be filling them",
        """noc_async_read(src.get_noc_addr(0), buf, kPage);
        <<riscv_wait(100000);|noc_async_read_barrier();>>
        const uint32_t value = at(buf)[1];  // here
        noc_async_read_barrier();
        report(value);""",
    ),
    "push before the read barrier": Twins(
        "read_barrier",
        "pushes 256 bytes at 0x1b480 (CB 0 + 0) while a read may still be filling them",
        """cb_reserve_back(0, 1);
        noc_async_read(src.get_noc_addr(0), buf, kPage);
        <<|noc_async_read_barrier();>>
        cb_push_back(0, 1);  // here
        noc_async_read_barrier();""",
    ),
    "send before the read barrier": Twins(
        "read_barrier",
        "sends 256 bytes",
        """noc_async_read(src.get_noc_addr(0), buf, kPage);
        <<noc_async_write_barrier|noc_async_read_barrier>>();
        noc_async_write(buf, dst.get_noc_addr(0), kPage);  // here
        noc_async_full_barrier();""",
    ),
    "barrier for another transaction id": Twins(
        "read_barrier",
        "loads 4 bytes",
        """noc_async_read_set_trid(3);
        noc_async_read(src.get_noc_addr(0), buf, kPage);
        noc_async_read_barrier_with_trid(<<2|3>>);
        report(*at(buf));  // here
        noc_async_read_barrier();
        noc_async_read_set_trid(0);""",
    ),
    "other processor told before the read barrier": Twins(
        "read_barrier",
        "That is by core (0, 0) ncrisc 'reader' at reader.cpp:",
        """noc_async_read(src.get_noc_addr(0), buf, kPage);
        <<|noc_async_read_barrier();>>
        noc_semaphore_set(sem(0), 1);
        noc_async_read_barrier();""",
        """noc_semaphore_wait(sem(0), 1);
        report(*at(buf));  // here""",
    ),
    "source changed before its write has left": Twins(
        "write_source",
        "changes 4 bytes at 0x1b488 (CB 0 + 8) while a write may still be sending them",
        """noc_async_write(buf, dst.get_noc_addr(0), kPage);
        <<|noc_async_writes_flushed();>>
        at(buf)[2] = 7;  // here
        noc_async_write_barrier();""",
    ),
    "source read into before its write has left": Twins(
        "write_source",
        "reads into 4 bytes",
        """at(buf)[0] = 1;
        noc_async_write(buf, dst.get_noc_addr(0), kPage);
        noc_async_read(src.get_noc_addr(0), buf <<|+ kPage>>, kPage);  // here
        noc_async_full_barrier();""",
    ),
    "semaphore reset while it is multicast": Twins(
        "write_source",
        "changes 4 bytes at semaphore 0",
        """if (me != 0) return;
        noc_semaphore_set(sem(0), 1);
        noc_semaphore_set_multicast(get_semaphore(0), get_noc_multicast_addr(2, 2, 3, 2, get_semaphore(0)), 2);
        <<|noc_async_writes_flushed();>>
        *sem(0) = 0;  // here
        noc_async_write_barrier();""",
        options=ROW,
    ),
    "ends with this write in flight": Twins(
        "in_flight",
        "ends with this write of 256 bytes at 0x1b480 (CB 0 + 0) in flight",
        """noc_async_write(buf, dst.get_noc_addr(0), kPage);  // here
        <<|noc_async_write_barrier();>>""",
    ),
    "ends with this read in flight": Twins(
        "in_flight",
        "ends with this read of 64 bytes",
        """noc_async_read(src.get_noc_addr(0), buf, 64);  // here
        <<|noc_async_read_barrier();>>""",
    ),
    "DRAM read not congruent": Twins(
        "congruence",
        "congruent modulo 64: the local one leaves 16 and the other 32",
        """noc_async_read(src.get_noc_addr(0, 32), buf + <<16|96>>, 64);  // here
        noc_async_read_barrier();""",
    ),
    "write not congruent": Twins(
        "congruence",
        "congruent modulo 16: the local one leaves 4 and the other 8",
        """noc_async_write(buf + <<4|24>>, dst.get_noc_addr(0, 8), 16);  // here
        noc_async_write_barrier();""",
    ),
    "misaligned load": Twins(
        "alignment", "loads 4 bytes at 0x1b482, which is not a multiple of 4", "report(*at(buf + <<2|4>>));  // here"
    ),
    "store past L1": Twins(
        "l1_bounds", "stores 4 bytes at 0x180000, outside L1", "*at(<<0x180000|0x17fffc>>) = 1;  // here"
    ),
    "store through a null pointer": Twins(
        "l1_bounds", "at 0x10, but L1 below 0x1b480 belongs to the firmware", "at(<<me|buf>>)[4] = 1;  // here"
    ),
    "write past L1": Twins(
        "l1_bounds",
        "to 0x17ff80 of core (0, 0), but L1 ends at 0x180000",
        """noc_async_write(buf, get_noc_addr(1, 2, 0x17ff80), <<256|128>>);  // here
        noc_async_write_barrier();""",
    ),
    "read into the stack": Twins(
        "l1_bounds",
        "the NoC cannot reach a processor's stack",
        """alignas(64) uint32_t words[16];
        noc_async_read(src.get_noc_addr(0), <<uint32_t(words)|buf>>, 64);  // here
        noc_async_read_barrier();""",
    ),
    "page in a tensor's padding": Twins(
        "tensor_bounds",
        "tensor 'src' has only the 256 bytes from 0x100080 to 0x100180 in DRAM bank 2",
        """noc_async_write(buf, src.get_noc_addr(<<10|9>>), kPage);  // here
        noc_async_write_barrier();""",
    ),
    "page that is the next tensor's": Twins(
        "tensor_bounds",
        "from 0x1b480 (CB 0 + 0) to 0x100280 of DRAM bank 0, but tensor 'src' has only",
        """noc_async_write(buf, src.get_noc_addr(<<16|8>>), kPage);  // here
        noc_async_write_barrier();""",
    ),
    "last packet past the end of a CB": Twins(
        "cb_bounds",
        "reads 32832 bytes from 0x80000 of core (0, 0) to 0x1b480 (CB 0 + 0), but that runs 64 bytes past the end",
        """noc_async_read(get_noc_addr(0x80000), buf, <<32832|32768>>);  // here
        noc_async_read_barrier();""",
        options={"cb_page": (8192, "uint32")},
    ),
    "DRAM that is no tensor": Twins(
        "tensor_bounds",
        "no tensor is there. The nearest is 'dst'",
        """noc_async_write(buf, dst.get_noc_addr(0) <<+ 0x8000|>>, kPage);  // here
        noc_async_write_barrier();""",
    ),
    "logical coordinates": Twins(
        "grid_bounds",
        "of NoC (1, 0), but nothing is there",
        """noc_async_write(buf, get_noc_addr(<<1, 0|2, 2>>, buf), kPage);  // here
        noc_async_write_barrier();""",
    ),
    "multicast past the grid": Twins(
        "grid_bounds",
        "the corner (2, 12) is outside the grid",
        """noc_async_write_multicast(buf, get_noc_multicast_addr(2, 2, 2, <<12|11>>, buf), kPage, 10);  // here
        noc_async_write_barrier();""",
        options=AMID_OTHERS,
    ),
    "one packet too long": Twins(
        "packet_size",
        "writes 16400 bytes",
        """noc_async_write_one_packet(0x80000, get_noc_addr(2, 2, 0x80000), <<16400|16384>>);  // here
        noc_async_write_barrier();""",
    ),
    "array larger than the stack": Twins(
        "stack",
        "overflows its stack by",
        """volatile uint32_t words[<<3000|1000>>];
        words[me] = 1;  // here
        report(words[0]);""",
    ),
    "runtime arg past the end": Twins(
        "arg_index", "reads runtime arg 1, but it was given 1", "report(get_arg_val<uint32_t>(<<1|0>>));  // here"
    ),
    "common arg past the end": Twins(
        "arg_index", "reads common arg 2, but it was given 2", "report(get_common_arg_val<uint32_t>(<<2|1>>));  // here"
    ),
    "undeclared semaphore": Twins(
        "semaphore_id",
        "waits on semaphore 2, which the program does not declare on core (0, 0)",
        "noc_semaphore_wait(sem(<<2|1>>), 0);  // here",
    ),
    "undeclared CB": Twins(
        "cb_index",
        "uses CB 16, which the program does not declare on this core. It has 0, 1",
        "cb_reserve_back(<<16|1>>, 1);  // here",
    ),
    "store to an undeclared CB": Twins("cb_index", "uses CB 16", "*at(get_write_ptr(<<16|1>>)) = 1;  // here"),
    "read into an undeclared CB": Twins(
        "cb_index",
        "uses CB 16",
        """noc_async_read(src.get_noc_addr(0), get_write_ptr(<<16|1>>), kPage);  // here
        noc_async_read_barrier();""",
    ),
    "reserve more than the CB holds": Twins(
        "cb_capacity", "reserves 5 pages of CB 0, but it holds only 4", "cb_reserve_back(0, <<5|4>>);  // here"
    ),
    "push into a full CB": Twins(
        "cb_capacity",
        "pushes 1 page of CB 0, but it has room for 0 of its 4",
        "for (int page = 0; page < <<5|4>>; ++page) cb_push_back(0, 1);  // here",
    ),
    "push that wraps": Twins(
        "cb_wrap",
        "pushes 3 pages of CB 0, but its pointer is 1 page from the end of its 4",
        """const uint32_t pages = <<3|2>>;
        for (int block = 0; block < 2; ++block) {
            cb_reserve_back(0, pages);
            cb_push_back(0, pages);  // here
            cb_wait_front(0, pages);
            cb_pop_front(0, pages);
        }""",
    ),
    "pop without a wait": Twins(
        "cb_pop",
        "pops 1 page of CB 0, but has waited for 0",
        ONE_TILE,
        """<<riscv_wait(1000);|cb_wait_front(0, 1);>>
        cb_pop_front(0, 1);  // here""",
    ),
    "read past the end of a CB": Twins(
        "cb_bounds",
        "runs 128 bytes past the end of CB 0",
        """noc_async_read(src.get_noc_addr(0), buf + <<896|768>>, kPage);  // here
        noc_async_read_barrier();""",
    ),
    "num_dests counts the sender": Twins(
        "num_dests",
        "num_dests is 3 and it reaches 2 cores, since only the _loopback_src calls include the sender",
        """if (me != 0) return;
        noc_async_write_multicast(buf, get_noc_multicast_addr(1, 2, 3, 2, buf), kPage, <<3|2>>);  // here
        noc_async_write_barrier();""",
        options=ROW,
    ),
    "multicast to the sender alone": Twins(
        "num_dests",
        "reaches no core",
        """const uint64_t self = get_noc_multicast_addr(1, 2, <<1|2>>, 2, scratch);
        noc_async_write_multicast(buf, self, kPage, 1);  // here
        noc_async_write_barrier();""",
        options=AMID_OTHERS,
    ),
    "corners not swapped on NoC 1": Twins(
        "multicast_corners",
        "on NoC 1 the start corner must have the larger x and y",
        writer="""const uint64_t cores = get_noc_multicast_addr(<<2, 3, 4, 5|4, 5, 2, 3>>, buf);
        noc_async_write_multicast(buf, cores, kPage, 9);  // here
        noc_async_writes_flushed();""",
        options=AMID_OTHERS,
    ),
    "corners swapped on NoC 0": Twins(
        "multicast_corners",
        "on NoC 0 the start corner must have the smaller x and y",
        """const uint64_t cores = get_noc_multicast_addr(<<4, 5, 2, 3|2, 3, 4, 5>>, buf);
        noc_async_write_multicast(buf, cores, kPage, 9);  // here
        noc_async_writes_flushed();""",
        options=AMID_OTHERS,
    ),
    "ends in a linked chain": Twins(
        "linked_chain",
        "ends with this linked multicast open",
        """const uint64_t cores = get_noc_multicast_addr(2, 2, 3, 2, buf);
        noc_async_write_multicast(buf, cores, kPage, 2, true);
        noc_async_write_multicast(buf, cores, kPage, 2, <<true|false>>);  // here
        noc_async_write_barrier();""",
        options=AMID_OTHERS,
    ),
    "unicast within a linked chain": Twins(
        "linked_chain",
        "a linked multicast is still open",
        """noc_async_write_multicast(buf, get_noc_multicast_addr(2, 2, 3, 2, buf), kPage, 2, <<true|false>>);
        noc_async_write(buf, dst.get_noc_addr(0), kPage);  // here
        noc_async_write_barrier();""",
        options=AMID_OTHERS,
    ),
    "failed ASSERT": Twins("assert", "fails ASSERT(me == 1)", "ASSERT(me == <<1|0>>);  // here"),
    "operation without its init": Twins(
        "compute_init",
        "init",
        ONE_TILE,
        compute="""compute_kernel_hw_startup(0, 0, 1);
        <<copy_init(0)|add_init(0, 0)>>;
        cb_wait_front(0, 1);
        tile_regs_acquire();
        add_tiles(0, 0, 0, 0, 0);  // here
        tile_regs_commit(); tile_regs_wait(); tile_regs_release();""",
        options=TILES,
    ),
    "registers not acquired": Twins(
        "compute_registers",
        "tile_regs_acquire",
        ONE_TILE,
        compute="""compute_kernel_hw_startup(0, 0, 1);
        add_init(0, 0);
        cb_wait_front(0, 1);
        <<|tile_regs_acquire();>>
        add_tiles(0, 0, 0, 0, 0);  // here
        tile_regs_commit(); tile_regs_wait(); tile_regs_release();""",
        options=TILES,
    ),
    "tile not waited for": Twins(
        "compute_tiles",
        "CB 0",
        ONE_TILE,
        compute="""compute_kernel_hw_startup(0, 0, 1);
        add_init(0, 0);
        cb_wait_front(0, 1);
        tile_regs_acquire();
        add_tiles(0, 0, 0, <<1|0>>, 0);  // here
        tile_regs_commit(); tile_regs_wait(); tile_regs_release();""",
        options=TILES,
    ),
}
