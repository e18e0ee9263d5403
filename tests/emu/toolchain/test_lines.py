from tests.emu.toolchain.sources import CODE_BASE, build_text, traps, write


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
            std::for_each_n(my_x, 1, [](auto x) { riscv_wait(x); });
        }"""
    assert calls(build_text(tmp_path, text)) == [
        ("common/help.h:2", "cb_pop_front"),
        ("k/main.cpp:3", "cb_wait_front"),
        ("k/main.cpp:7", "push_back"),
        ("k/main.cpp:8", "riscv_wait"),
    ]


def test_the_same_call_in_two_branches_keeps_both_lines(tmp_path):
    text = """void kernel_main() {
        if (my_x[0] == 1) { noc_async_read_barrier(); }
        else { noc_async_read_barrier(); }
    }"""
    assert [place for place, _ in calls(build_text(tmp_path, text))] == ["k/main.cpp:2", "k/main.cpp:3"]


def test_a_library_routine_leads_to_its_caller(tmp_path):
    binary = build_text(tmp_path, "void kernel_main() {\n\n std::memset((void*)64, 1, my_x[0]);\n}")
    addresses = range(CODE_BASE, CODE_BASE + len(binary.code), 4)
    is_call = [address for address in addresses if binary.code[address - CODE_BASE] == 0xEF]  # jal ra
    (call,) = (address for address in is_call if binary.locate(address) == "k/main.cpp:3")
    assert binary.locate(binary.entry) == "k/main.cpp"
    assert binary.locate(binary.entry, ra=call + 4) == "k/main.cpp:3"


def test_a_look_up_whose_result_is_unused_is_dropped(tmp_path):
    text = "void kernel_main() { auto unused = get_arg_val<int>(99) + get_write_ptr(9) + get_semaphore(15); }"
    assert traps(build_text(tmp_path, text)) == []


def test_a_transfer_in_a_loop_adds_few_instructions_to_its_trap(tmp_path):
    """The model charges a request's issue cost itself, and every instruction here on top."""
    text = """void kernel_main() {
        for (uint32_t i = 0; i < my_x[0]; ++i) {
            noc_async_write(4096, get_noc_addr(1, 2, 8192), 64);
            noc_async_write(4096, get_noc_addr(1, 2, 8192), 64);
        }
    }"""
    first, second = traps(build_text(tmp_path, text))
    assert second - first <= 3 * 4
