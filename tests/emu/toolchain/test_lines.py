from tests.emu.toolchain.sources import CODE_BASE, build_afresh, build_text, linked_tree, traps, words, write
from xbench.hardware.program import Compute

GP, STORE = 3, 0x23
REGISTERS_OF_A_READ = 5


def calls(binary):
    return sorted((binary.locate(pc), binary.api_call(pc)) for pc in traps(binary))


def test_each_trap_leads_to_the_line_that_made_the_call(tmp_path):
    write(tmp_path, {"common/help.h": "\n__attribute__((noinline)) inline void help() { cb_pop_front(0, 1); }"})
    text = """#include "common/help.h"
        #include "api/dataflow/circular_buffer.h"
        template <int N> void wait() { cb_wait_front(N, 1); }
        void kernel_main() {
            wait<0>();
            help();
            CircularBuffer(0).push_back(1);
            std::for_each_n(my_x, 1, [](auto x) { cb_reserve_back(x, 1); });
        }"""
    assert calls(build_text(tmp_path, text)) == [
        ("common/help.h:2", "cb_pop_front"),
        ("k/main.cpp:3", "cb_wait_front"),
        ("k/main.cpp:7", "push_back"),
        ("k/main.cpp:8", "cb_reserve_back"),
    ]


def test_the_same_call_in_two_branches_keeps_both_lines(tmp_path):
    text = """void kernel_main() {
        if (my_x[0] == 1) { cb_wait_front(0, 1); noc_async_read(1, 2, 3); }
        else { cb_wait_front(0, 1); noc_async_read(1, 2, 3); }
    }"""
    binary = build_text(tmp_path, text)
    assert [place for place, _ in calls(binary)] == ["k/main.cpp:2", "k/main.cpp:3"]
    stores = [binary.locate(pc) for pc, word in words(binary).items() if word & 0x7F == STORE]
    assert min(stores.count("k/main.cpp:2"), stores.count("k/main.cpp:3")) >= REGISTERS_OF_A_READ


def test_a_library_routine_leads_to_its_caller(tmp_path):
    binary = build_text(tmp_path, "void kernel_main() {\n\n std::memset((void*)64, 1, my_x[0]);\n}")
    addresses = range(CODE_BASE, CODE_BASE + len(binary.code), 4)
    is_call = [address for address in addresses if binary.code[address - CODE_BASE] == 0xEF]  # jal ra
    (call,) = (address for address in is_call if binary.locate(address) == "k/main.cpp:3")
    assert binary.locate(binary.entry) == "k/main.cpp"
    assert binary.locate(binary.entry, ra=call + 4) == "k/main.cpp:3"


def test_each_tensix_instruction_leads_to_the_line_and_the_call(tmp_path):
    text = """#include "api/compute/eltwise_binary.h"
        void kernel_main() {
            compute_kernel_hw_startup(0, 1, 16);
            for (int i = 0; i < get_arg_val<int>(0); ++i) add_tiles(0, 1, i, i, 0);
            compute_kernel_hw_startup(1, 2, 16);
        }"""
    math = build_text(tmp_path, text, config=Compute(), thread=1)
    found = {(math.locate(pc), math.api_call(pc)) for pc, word in words(math).items() if word % 4 != 3 and word >> 16}
    starts = {(f"k/main.cpp:{line}", "compute_kernel_hw_startup") for line in (3, 5)}
    assert found - {("k/main.cpp", None)} == {("k/main.cpp:4", "add_tiles"), *starts}


def test_a_kernel_inside_the_library_has_its_own_lines(tmp_path):
    tree = linked_tree(tmp_path / "tree")
    write(tree.root, {"tt_metal/mine/main.cpp": "void kernel_main() {\n cb_pop_front(0, 1);\n}"})
    binary = build_afresh(tmp_path / "tree" / "ttnn", source=tree.root / "tt_metal/mine/main.cpp", tree=tree)
    assert calls(binary) == [(f"{tree.root}/tt_metal/mine/main.cpp:2", "cb_pop_front")]


def test_the_address_of_a_page_that_is_unused_is_dropped(tmp_path):
    text = "void kernel_main() { InterleavedAddrGen<true>{my_x[0], 64}.get_noc_addr(my_y[0]); }"
    assert traps(build_text(tmp_path, text)) == []


def test_a_trap_of_constants_adds_no_instruction(tmp_path):
    text = "void kernel_main() { xbench::trap<xbench::Trap::kCbPop>(1, 2); xbench::trap<xbench::Trap::kCbPop>(3, 4); }"
    first, second = traps(build_text(tmp_path, text))
    assert second - first == 8


def test_one_instruction_reads_a_variable_of_the_firmware(tmp_path):
    binary = build_text(tmp_path, "void kernel_main() {\n xbench::trap<xbench::Trap::kCbPop>(my_x[0]);\n}")
    (trap,) = traps(binary)
    assert words(binary)[trap - 4] >> 15 & 31 == GP
    assert binary.locate(trap - 8) == "k/main.cpp"
