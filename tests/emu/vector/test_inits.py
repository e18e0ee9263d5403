"""Vector functions that get another init than their own, or whose state is changed after it."""

import re

import numpy as np
import pytest

from tests.emu.compute.programs import open_emulator
from tests.emu.snippets import prose
from tests.emu.vector.bench import API, SHAPE, Bench, includes, on_math
from xbench.emu.toolchain import tt_metal, vector_api
from xbench.errors import Fault
from xbench.hardware.arrays import numpy_dtype

pytestmark = pytest.mark.slow

PRELUDE = (
    API
    + includes("comp exp rounding softplus typecast", "api/compute/eltwise_unary/")
    + includes("eltwise_binary_sfpu matmul welford")
    + on_math(
        """
        inline void own_init() { sfpi::vConstFloatPrgm0 = 3.0f; }
        inline void own_function() {
            using namespace sfpi;
            _llk_math_eltwise_unary_sfpu_params_([] { dst_reg[0] = dst_reg[0] * vConstFloatPrgm0; }, 0);
        }
        """
    )
)
CAST = "<(uint32_t)DataFormat::Float16_b, (uint32_t)DataFormat::UInt16>"
UNCLAMPED_INIT = "exp_tile_init<true, 0x3F800000, InputClamping::None>();"  # it fills the whole replay buffer
NEEDS = "needs {0}_init, but the init that it got is {1}_init, called by .*"

MISTAKES = {
    "ltz_tile(0);": "ltz_tile needs ltz_tile_init, but its thread has called no vector init.*ADDR_MOD_6",
    "abs_tile_init(); ltz_tile(0);": NEEDS.format("ltz_tile", "abs_tile") + "Call ltz_tile_init before it",
    "tanh_tile_init(); log_tile(0);": NEEDS.format("log_tile", "tanh_tile") + "constant.*that init sets otherwise",
    "log_tile_init(); tanh_tile_init(); log_tile(0);": "Call log_tile_init again before it",
    "log_tile_init(); tanh_tile_init(); abs_tile_init(); log_tile(0);": "is abs_tile_init.*last set in tanh_tile_init",
    "exp_tile_init<false>(); exp_tile<true>(0);": "needs exp_tile_init with approx = true, .* in another mode",
    f"abs_tile_init(); typecast_tile{CAST}(0);": NEEDS.format("typecast_tile", "abs_tile"),
    "log_tile_init(); MATH(own_init()); log_tile(0);": "got its init from log_tile_init.*LReg 12, which was last set",
    "tanh_tile_init<true>(); abs_tile(1); tanh_tile<true>(0);": "table .* overwritten by the SFPI in abs_tile",
    "exp_tile_init<true>(); exp_packthread_tile<true>(0);": r"\(pack\).*needs exp_packthread_tile_init, but its thread",
    "abs_tile_init(); MATH(TTI_INCRWC(0, 4, 0, 0)); abs_tile(0);": "row counter .* Call abs_tile_init again",
    "MATH(own_init()); log_tile_init(); MATH(own_function());": "LReg 12, .* then overwritten in log_tile_init",
    f"{UNCLAMPED_INIT} matmul_init(0, 0); exp_tile<true, false, InputClamping::None, 32>(0, VectorMode::None);": (
        "got its init from exp_tile_init.*replay buffer, which was last set in matmul_init"
    ),
    f"matmul_init(0, 0); {UNCLAMPED_INIT} matmul_tiles(0, 0, 0, 1, 0);": (
        "matmul_tiles replays slot 16 .* overwritten after its init in exp_tile_init"
    ),
    "sfpu_reduce_init<PoolType::MIN, FLOATS>(); softplus_tile(0, 0x3F800000, 0x3F800000, 0x41A00000);": (
        NEEDS.format("softplus_tile", "sfpu_reduce") + "lanes' configuration"
    ),
    "abs_tile_init(); MATH(own_function());": "LReg 12, which nothing has set",
}

# Each gives the same values as the code after it, which has all its inits.
HARMLESS = {
    "gtz_tile_init(); ltz_tile(0);": "ltz_tile_init(); ltz_tile(0);",
    "log_tile_init(); abs_tile_init(); abs_tile(0); log_tile(0);": (
        "abs_tile_init(); abs_tile(0); log_tile_init(); log_tile(0);"
    ),
    "log_tile_init(); mul_binary_tile(0, 1, 0); floor_tile(0);": (
        "mul_binary_tile_init(); mul_binary_tile(0, 1, 0); rounding_op_tile_init(); floor_tile(0);"
    ),
    "tanh_tile_init(); MATH(own_init()); MATH(own_function());": (
        "abs_tile_init(); MATH(own_init()); MATH(own_function());"
    ),
    "abs_tile_init(); MATH(TTI_SFPLOADI(4, 0, 0x4000)); MATH(TTI_SFPLOADI(5, 0, 0)); welford_save_state(0);": (
        "welford_init(); MATH(TTI_SFPLOADI(4, 0, 0x4000)); welford_save_state(0);"
    ),
    "log_tile_init(); copy_init(0); log_tile(0);": "log_tile_init(); log_tile(0);",
}
WAIVED = "tanh_tile_init();\nlog_tile(0);  // xbench: unchecked compute_init\n"
BARE = "abs_tile(0);"
VALUES = np.random.default_rng(0).uniform(-4, 4, SHAPE).astype(numpy_dtype("bfloat16"))


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inits")
    pieces = {code: code for code in (*MISTAKES, *HARMLESS, *HARMLESS.values(), WAIVED, BARE)}
    return Bench(open_emulator(folder), folder, "bfloat16", pieces, PRELUDE)


@pytest.mark.parametrize("code", MISTAKES)
def test_a_function_that_reads_the_wrong_state_is_stopped_at_its_line(bench, code):
    with pytest.raises(Fault) as fault:
        bench.run(code, VALUES)
    assert re.search(f"{MISTAKES[code]}.*check: compute_init", prose(str(fault.value)))
    lines = bench.source.read_text().split("\n")
    assert any(f"{{ {code} }}" in lines[int(line) - 1] for line in re.findall(r"\.cpp:(\d+)", str(fault.value)))


@pytest.mark.parametrize("code", HARMLESS)
def test_an_init_may_be_shared_or_left_out_where_the_state_is_the_same(bench, code):
    program, memory = bench.prepare(code, VALUES)
    assert not [note for note in bench.device.launch(program).notes if "compute_init" in note]
    assert memory.read("after").tobytes() == bench.run(HARMLESS[code], VALUES).tobytes()


def test_a_function_that_is_right_only_on_a_fresh_core_gets_a_note(bench):
    notes = bench.device.launch(bench.prepare(BARE, VALUES)[0]).notes
    assert any(re.search("abs_tile reads .*ADDR_MOD_7.* Call abs_tile_init first", prose(note)) for note in notes)


def test_with_the_check_waived_the_values_are_wrong_as_on_a_card(bench):
    assert bench.run(WAIVED, VALUES).tobytes() != bench.run("log_tile_init(); log_tile(0);", VALUES).tobytes()


def test_without_its_init_ltz_changes_only_the_first_vector_of_each_face(bench, tmp_path):
    unchecked = Bench(open_emulator(tmp_path, unchecked=("compute_init",)), tmp_path, "bfloat16", {})
    unchecked.source, unchecked.names = bench.source, bench.names
    changed = unchecked.run("ltz_tile(0);", VALUES)[0] != VALUES[0]
    rows, columns = np.indices(changed.shape)
    assert np.array_equal(changed, (rows % 16 < 4) & (columns % 2 == 0))


def test_functions_are_paired_with_their_inits_by_name():
    headers = tt_metal.find(None).root.glob(vector_api.HEADERS)
    pairs = {each.name: init and init.name for path in headers for each, init in vector_api.pairs_in(path.read_text())}
    assert pairs["ltz_tile_int32"] == "ltz_tile_init"
    assert pairs["log_with_base_tile"] == "log_with_base_tile_init"
    assert pairs["tanh_tile_pack"] == "tanh_tile_init_pack"
    assert pairs["floor_tile"] == "rounding_op_tile_init"
    assert pairs["quant_uint8_tile_init"] == "quant_tile_init"
    assert "init_sfpu" not in pairs
    names = {name for name in pairs if "init" in name.split("_")}
    assert names == {init.name for _, init in vector_api.inits(tt_metal.find(None).root).values()}
