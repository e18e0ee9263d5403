import pytest

from tests.emu.toolchain.sources import build_text, linked_tree, write
from xbench.errors import CompileError, UserError
from xbench.hardware.program import Compute


def message(root, text, **fields):
    with pytest.raises(CompileError) as raised:
        build_text(root, text, **fields)
    of_ttnn, _, text = str(raised.value).partition("\n")
    assert of_ttnn.endswith(" build failed.")
    return text.partition("\n    ")[0]  # without the source


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("cb_push_bak(0, 1);", "use of undeclared identifier 'cb_push_bak'; did you mean 'cb_push_back'?"),
        ("noc_async_read(1, 2);", "no matching function for call to 'noc_async_read'"),
        ("get_compile_time_arg_val(2);", "the compile-time arg at index 2 is read, but compile_args has a length of 2"),
        ("TensorAccessor(TensorAccessorArgs<1>(), 0);", "the compile-time arg at index 2 is read"),
        (
            'constexpr auto n = get_named_compile_time_arg_val("m");',
            "'m' is not among the kernel's named_args (given: n)",
        ),
        ("DPRINT << 3 << ENDL();", 'Write DPRINT("{}\\n", value), or give device.tt_metal'),
        ("void elsewhere(); elsewhere();", "'elsewhere()' is not defined anywhere"),
    ],
)
def test_an_error_names_the_kernels_own_line(tmp_path, statement, expected):
    text = message(tmp_path, f"void kernel_main() {{\n{statement}\n}}", compile_args=(2, 2048), named_args={"n": 1})
    assert text.startswith("kernel 'k' does not compile: k/main.cpp:2: ")
    assert expected in text.splitlines()[0]
    assert text.count("k/main.cpp") == 1
    assert str(tmp_path) not in text


def test_an_error_in_a_header_names_the_header(tmp_path):
    write(tmp_path, {"common/bad.h": "\n\nint broken = ;"})
    assert "common/bad.h:3: expected expression" in message(tmp_path, '#include "common/bad.h"\nvoid kernel_main() {}')


def test_a_missing_name_leads_and_the_log_has_every_error(tmp_path, capsys):
    text = message(tmp_path, "void kernel_main() {\n" + "1 = 2;\n" * 30 + "needed();\n}")
    assert text.startswith("kernel 'k' does not compile: k/main.cpp:32: use of undeclared identifier 'needed'")
    assert "and 11 more" in text
    assert capsys.readouterr().out.count("error:") == 31


def test_broken_syntax_leads_the_names_that_it_hides(tmp_path):
    text = message(tmp_path, "int first = 1 int second;\nvoid kernel_main() { second = 1; third = 2; }")
    assert text.startswith("kernel 'k' does not compile: k/main.cpp:1: expected")


@pytest.mark.parametrize("fields", [{}, {"config": Compute()}], ids=["reader", "compute"])
def test_a_kernel_needs_kernel_main(tmp_path, fields):
    text = message(tmp_path, "void start() {}", **fields)
    assert "there is no `void kernel_main()`" in text
    assert "device.tt_metal" not in text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "void kernel_main() { mm_init(0, 1, 16); }",
            "'mm_init' is from another version of tt-metal than 0.81.1, give",
        ),
        ("void kernel_main() { matmul_tiles(0, 1, 0, 0, 0); }", 'include "api/compute/matmul.h" for'),
        ('#include "compute_kernel_api/reduce.h"', 'include "api/compute/reduce.h" for'),
        ("namespace NAMESPACE { void MAIN {} }", "calls `void MAIN`. Name it kernel_main"),
        (
            "void kernel_main() { TTI_SETC16(0, get_arg_val<int>(0)); }",
            "k/main.cpp:2: constraint 'n' expects an integer constant expression: a TTI_",
        ),
    ],
)
def test_a_compute_kernel_is_told_what_to_change(tmp_path, text, expected):
    assert expected in message(tmp_path, f'#include "api/compute/common.h"\n{text}', config=Compute())


def test_a_tree_with_no_place_for_a_trap_is_refused(tmp_path):
    changed = {"tt_metal/hw/inc/api/dataflow/dataflow_api.h": lambda text: text.replace("cb_pop_front", "cb_drop")}
    with pytest.raises(UserError, match=r"dataflow_api.h has nothing that matches .*cb_pop_front"):
        build_text(tmp_path, "void kernel_main() {}", tree=linked_tree(tmp_path / "tree", changed))


def test_a_tree_with_another_layout_of_a_cb_is_refused(tmp_path):
    changed = {
        "tt_metal/hw/inc/internal/circular_buffer_interface.h": lambda text: text.replace(
            "uint32_t fifo_size;", "uint32_t added, fifo_size;"
        )
    }
    assert "lays out a CB's" in message(tmp_path, "void kernel_main() {}", tree=linked_tree(tmp_path / "tree", changed))


def test_the_optimisation_level_reaches_the_compiler(tmp_path):
    text = "void kernel_main() { for (int i = 0; i < 8; ++i) noc_async_read(i, i, i); }"
    small, usual, none = (len(build_text(tmp_path, text, opt_level=level).code) for level in ("Oz", None, "O0"))
    assert max(small, usual) < none
