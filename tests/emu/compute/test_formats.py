"""Tiles of other shapes and formats, LLK calls, and CBs that a kernel reads and fills in place."""

import numpy as np
import pytest

from tests import rig, ttsim
from tests.emu.compute.cases import CASES, Bench, Case, Setting, corner, distance, held, section
from tests.emu.compute.programs import ORIGIN, backed_cb, program, stored, tiles
from xbench.errors import Fault, Hang
from xbench.hardware.dtypes import Tile
from xbench.hardware.program import CircularBuffer, Compute

BFLOAT16 = Setting("bfloat16", "bfloat16", Compute())
EXACT = Setting("float32", "float32", Compute(fp32_accumulation=True, unpack_to_dest=(0, 3)))
MOVES = {name: CASES[name] for name in ("copy", "transpose", "tilize", "pack_untilize")}
ADD = "EltwiseBinaryType::ELWADD, BroadcastType::ROW"
BY_LLK = {
    "math_first": Case(
        held(
            f"MATH((llk_math_eltwise_binary_init<{ADD}, MathFidelity::LoFi>(A, B)));"
            "UNPACK((llk_unpack_AB_init<BroadcastType::ROW>(A, B)));",
            f"MATH((llk_math_eltwise_binary<{ADD}, false, MathFidelity::LoFi>(0)));"
            "UNPACK((llk_unpack_AB<BroadcastType::ROW>(A, B, 1, 2)));",
        ),
        lambda a, b, _: [a[1] + b[2][0]],
    ),
    "unpacker_ahead": Case(
        held(
            "copy_init(A);",
            "UNPACK(llk_unpack_A(A, 3); llk_unpack_A(A, 1);)"
            "MATH((llk_math_eltwise_unary_datacopy_block<DataCopyType::A2D, false>(0, 2, A)));",
            2,
        ),
        lambda a, b, _: a[[3, 1]],
    ),
    "moved_pointer": Case(
        held("copy_init(A); UNPACK(get_local_cb_interface(A).fifo_rd_ptr += 2 * 2048 / 16);", "copy_tile(A, 1, 0);"),
        lambda a, b, _: a[[3]],
    ),
    "fast_untilize": Case(
        "fast_untilize_init<4>(A, OUT_ROWS); fast_untilize_block<4>(A, OUT_ROWS); fast_untilize_uninit<4>(OUT_ROWS);",
        lambda a, b, _: np.hstack(a),
        output="out_rows",
    ),
}
SMALL_TILE_CASES = {
    **{name: CASES[name] for name in ("copy", "add", "mul_bcast_rows", "sub_bcast_cols", "pack_untilize")},
    "tilize": CASES["tilize"],
}
MATMULS = {name: CASES[name] for name in ("matmul", "matmul_block")}
RESHAPING_MATMULS = {
    name: case._replace(code=case.code.replace("reconfig_data_format", "reconfig_full_operand"))
    for name, case in MATMULS.items()
}


def reductions(height, width):
    def fitted(case):
        return case._replace(expect=lambda *inputs: np.array(case.expect(*inputs))[:, :height, :width])

    return {name: fitted(CASES[name]) for name in ("reduce_sum_row", "reduce_max_col")}


def small_tiles(height, width, inputs="bfloat16", output="bfloat16"):
    return Setting(inputs, output, Compute(), Tile(height, width))


# Each gives a setting, its cases, and the second operand's tile where that is another.
GROUPS = {
    "bfloat4_b": (Setting("bfloat4_b", "bfloat16", Compute()), {"add": CASES["add"], **MATMULS}, None),
    "to bfloat4_b": (Setting("bfloat16", "bfloat4_b", Compute()), {"copy": CASES["copy"]}, None),
    "precise bfloat8_b": (
        Setting("float32", "bfloat8_b", Compute(fp32_accumulation=True, bfp8_pack_precise=True)),
        {"copy": CASES["copy"]},
        None,
    ),
    "unpack to dest": (EXACT, MOVES, None),
    "uint8": (Setting("uint8", "uint8", Compute(fp32_accumulation=True)), {"copy": CASES["copy"]}, None),
    "16x32": (small_tiles(16, 32), SMALL_TILE_CASES | reductions(16, 32), None),
    "16x16": (small_tiles(16, 16), {name: CASES[name] for name in ("copy", "add", "matmul")}, None),
    "4x32": (small_tiles(4, 32), {name: CASES[name] for name in ("copy", "add", "pack_untilize")}, None),
    "16x32 bfloat8_b": (small_tiles(16, 32, inputs="bfloat8_b"), {"add": CASES["add"]}, None),
    "to 8x32 bfloat8_b": (small_tiles(8, 32, output="bfloat8_b"), {"add": CASES["add"]}, None),
    "8x32 times 32x32": (small_tiles(8, 32), RESHAPING_MATMULS, Tile()),
    "LLK calls": (BFLOAT16, BY_LLK, None),
}


def results(device, folder, group):
    setting, cases, second_tile = GROUPS[group]
    bench = Bench(device, folder, setting, cases, second_tile=second_tile)
    return bench, {name: bench.run(name) for name in cases}


@pytest.mark.parametrize("group", GROUPS)
def test_the_results_are_numpys(emu, tmp_path, group):
    bench, actual = results(emu, tmp_path, group)
    tolerance = {"to bfloat4_b": 0.25, "unpack to dest": 0, "uint8": 0}.get(group, 0.02)
    assert [name for name in actual if not distance(actual[name], bench.expect(name)) <= tolerance] == []


@pytest.mark.parametrize("group", GROUPS)
def test_the_results_are_ttsims(emu, on_ttsim, tmp_path, group):
    def sketches(device):
        return {name: ttsim.sketch(values, 8) for name, values in results(device, tmp_path, group)[1].items()}

    ours, theirs = sketches(emu), on_ttsim(lambda: sketches(rig.shared_device()))
    distances = {name: ttsim.apart(ours[name], theirs[name]) for name in ours}
    assert {name: far for name, far in distances.items() if not far <= 1e-8} == {}


def test_a_cb_that_is_unpacked_to_dest_cannot_reach_the_matrix_unit(emu, tmp_path):
    with pytest.raises(Fault, match="A CB that is unpacked to Dst needs a second index"):
        Bench(emu, tmp_path, EXACT, {"add": CASES["add"]}).run("add")


def test_the_block_tile_that_ttnn_packs_wrongly_is_as_wrong_here(emu, on_ttsim, tmp_path):
    def error(device):
        bench = Bench(device, tmp_path, small_tiles(16, 32, output="bfloat8_b"), {"copy": CASES["copy"]})
        return distance(bench.run("copy"), bench.expect("copy"))

    assert round(error(emu), 2) == on_ttsim(lambda: round(error(rig.shared_device()), 2)) > 1


def test_a_change_of_format_alone_leaves_the_faces_as_they_were(emu, tmp_path):
    with pytest.raises(
        Fault, match=r"(?s)CB 0 has faces of 8 rows, but SrcB .* of 16\.\n.*\n  Fix: Call reconfig_full_operand_srcb"
    ):
        Bench(emu, tmp_path, small_tiles(8, 32), MATMULS, second_tile=Tile()).run("matmul")


@pytest.mark.parametrize("along", ["row", "col"])
def test_a_sum_near_the_largest_float_is_finite(emu, tmp_path, along):
    bench = Bench(emu, tmp_path, BFLOAT16)
    bench.values["a"][:], bench.values["scalers"][0, ::16] = 0, 1
    bench.values["a"][0, 0, 0] = 2.55e38
    assert np.array_equal(bench.run(f"reduce_sum_{along}"), [corner(bench.values["a"][0, :1, :1].astype(np.float64))])


def in_place(emu, folder, pages, ending):
    """Fills a CB with tiles, doubles them where they are, one at a time, and then copies them out."""

    def each(body):
        return f"for (uint32_t i = 0; i < {pages}; ++i) {{ {body} }}"

    def copy(source, target):
        return f"copy_init({source});" + each(section(f"copy_tile({source}, i, 0);", f"pack_tile(0, {target});"))

    # Each tile is added to the first, which the packer has overwritten by then in the kernel's own order.
    double = each(section("add_tiles(1, 1, i, 0, 0);", "pack_tile(0, 1);"))
    source = folder / "in_place.cpp"
    source.write_text(f"""#include "api/compute/eltwise_binary.h"
#include "api/compute/tile_move_copy.h"
void kernel_main() {{
    compute_kernel_hw_startup(0, 2);
    cb_reserve_back(1, {pages}); {copy(0, 1)} cb_push_back(1, {pages});
    cb_reserve_back(1, {pages}); cb_wait_front(1, {pages}); add_init(1, 1); {double} {ending}
    cb_wait_front(1, {pages}); {copy(1, 2)}
}}""")
    specs = [tiles("in", pages, "bfloat16"), tiles("out", pages, "bfloat16")]
    memory = emu.allocate(specs)
    values = np.random.default_rng(0).integers(-9, 9, (pages, 32, 32))
    memory.write("in", stored(values, "bfloat16"))
    cbs = [backed_cb(0, specs[0]), CircularBuffer("sums", 1, pages, 2048, "bfloat16", ORIGIN), backed_cb(2, specs[1])]
    emu.launch(program(source, Compute(), cbs))
    return memory.read("out"), values + values[0]


ENDINGS = ["cb_pop_front(1, 2); cb_push_back(1, 2);", "cb_push_back(1, 2); cb_pop_front(1, 2);"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_kernel_may_reserve_pages_that_it_pops_later(emu, tmp_path, ending):
    np.testing.assert_array_equal(*in_place(emu, tmp_path, 2, ending))


def test_it_may_do_so_on_ttsim_too(on_ttsim, tmp_path):
    assert on_ttsim(lambda: bool(np.array_equal(*in_place(rig.shared_device(), tmp_path, 2, ENDINGS[1]))))


def test_but_not_after_more_work_than_the_registers_hold(emu, tmp_path):
    with pytest.raises(Hang, match=r"\(pack\) .* waits for room for 4 pages in CB 1"):
        in_place(emu, tmp_path, 4, "cb_pop_front(1, 4); cb_push_back(1, 4);")
