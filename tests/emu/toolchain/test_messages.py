import pytest

from tests.emu.toolchain.sources import build_text, write
from xbench.emu.model.chip import CHIPS
from xbench.errors import CompileError
from xbench.hardware.program import Compute


def message(root, text, **fields):
    with pytest.raises(CompileError) as raised:
        build_text(root, text, **fields)
    return str(raised.value)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("cb_push_bak(0, 1);", "use of undeclared identifier 'cb_push_bak'; did you mean 'cb_push_back'?"),
        ("noc_async_read(1, 2);", "no matching function for call to 'noc_async_read'"),
        ("get_compile_time_arg_val(2);", "the compile-time arg at index 2 is read, but compile_args has a length of 2"),
        ("TensorAccessor(TensorAccessorArgs<1>(), 0);", "does not point at a tensor's accessor words"),
        (
            'constexpr auto n = get_named_compile_time_arg_val("m");',
            "'m' is not among the kernel's named_args (given: n)",
        ),
        ("DPRINT << 3 << ENDL();", 'write DPRINT("{}\\n", value)'),
        ("void elsewhere(); elsewhere();", "'elsewhere()' is not defined anywhere"),
        ("__atomic_fetch_add((int*)64, 1, __ATOMIC_RELAXED);", "'__atomic_fetch_add_4' is not defined anywhere"),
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
    assert "lacks" not in text


def test_statics_must_fit_in_the_processors_ram(tmp_path):
    text = "volatile char table[SIZE];\nvoid kernel_main() { table[0] = 1; }"
    assert build_text(tmp_path, text, defines={"SIZE": "6000"}).stack_bytes in range(2160, 2193)
    for size in ("8192", "100000000"):
        assert "do not fit in the 8 KiB" in message(tmp_path, text, defines={"SIZE": size})


def test_a_compute_kernel_cannot_use_the_noc(tmp_path):
    text = message(tmp_path, '#include "api/dataflow/dataflow_api.h"\nvoid kernel_main() {}', config=Compute())
    assert "a compute kernel cannot use the NoC" in text


OLDER_KERNEL = """#include "compute_kernel_api/matmul.h"
namespace NAMESPACE {
void MAIN { mm_init(0, 1, 16); matmul_init(0, 1); }
}"""


def test_names_that_ttnn_has_dropped_give_a_note_from_the_cache_too(tmp_path):
    for _ in range(2):
        (note,) = build_text(tmp_path, OLDER_KERNEL, config=Compute()).notes
        assert note.endswith(": compute_kernel_api/matmul.h, NAMESPACE (k/main.cpp:2), mm_init (k/main.cpp:3).")


def test_a_kernel_that_fits_blackhole_can_outgrow_wormhole(tmp_path):
    statics = "volatile char table[5000];\nvoid kernel_main() { table[0] = 1; }"
    code = "void kernel_main() {\n#pragma unroll\nfor (int i = 0; i < 3000; ++i) riscv_wait(i);\n}"
    for text, expected in [(statics, "statics .* 4 KiB of RAM"), (code, "NCRISC runs from 16 KiB")]:
        assert build_text(tmp_path, text).code
        with pytest.raises(CompileError, match=f"does not fit Wormhole: .*{expected}"):
            build_text(tmp_path, text, info=CHIPS["n150"].info())


def test_the_optimisation_level_reaches_the_compiler(tmp_path):
    text = "void kernel_main() { for (int i = 0; i < 8; ++i) noc_async_read(i, i, i); }"
    small, usual, none = (len(build_text(tmp_path, text, opt_level=level).code) for level in ("Oz", None, "O0"))
    assert max(small, usual) < none
