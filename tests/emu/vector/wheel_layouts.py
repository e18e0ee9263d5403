"""tt-metal's vector functions that move values between places, and those that only single models use."""

import numpy as np
from scipy import special

from tests.emu.vector.bench import SHAPE, Case, bits, on_math, uniform, whole
from tests.emu.vector.wheel_floats import BLACKHOLE, NARROW, POSITIVE, WIDE, direct, silu

SMALL = whole((-4, 5))
INT32 = ("int32",)


def at(place, values):
    """A tile of which only some places matter."""
    tile = np.full((32, 32), np.nan)
    tile[place] = values
    return tile


def as_rows(tile):
    """The 64 rows of 16 values that the vector unit sees."""
    return tile.reshape(2, 16, 2, 16).swapaxes(1, 2).reshape(64, 16)


def in_rows(place, values):
    rows = np.full((64, 16), np.nan)
    rows[place] = values
    return rows.reshape(2, 2, 16, 16).swapaxes(1, 2).reshape(32, 32)


def reduction(pool, axis, function, inputs=SMALL, formats="FLOATS", **rest):
    options = f"PoolType::{pool}, {formats}"
    code = f"sfpu_reduce_init<{options}>(); sfpu_reduce<{options}, ReduceDim::REDUCE_{axis}>(0);"
    if axis == "COL":
        return Case(code, lambda x: at(np.s_[0], function(x, axis=0)), inputs, **rest)
    return Case(code, lambda x: at(np.s_[:, 0], function(x, axis=1)), inputs, **rest)


def moving_average(x):
    rows = [np.zeros(32)]
    for row in x:
        rows.append(0.25 * rows[-1] + 0.75 * row)
    return rows[1:]


def running_product(x):
    """Down each lane, through the eight vectors of the first face."""
    return in_rows(
        np.s_[:16],
        np.cumprod(as_rows(x)[:16].reshape(4, 4, 8, 2).swapaxes(1, 3).swapaxes(2, 3).reshape(8, 4, 8), 0)
        .reshape(4, 2, 4, 8)
        .transpose(0, 2, 3, 1)
        .reshape(16, 16),
    )


def once(code, init="SFPU_UNARY_INIT(unused);"):
    return on_math(f"{init} _llk_math_eltwise_unary_sfpu_params_([] {{ {code}; }}, 0, VectorMode::RC_custom);")


def column_sums(x):
    return at(np.s_[:4, :16], x[:, :16].reshape(8, 4, 16).sum(0))


def solved(rhs, lower):
    return np.linalg.solve(np.tril(lower, -1) + np.eye(32), rhs)


WELFORD = """welford_init(); constexpr std::array<uint32_t, 0> none{};
    welford_update<0>(0, 0, none); welford_finalize_to_row<0>(1, 31, none);"""
MEAN = f"""sfpu_reduce_init<PoolType::SUM, FLOATS>(); sfpu_reduce<PoolType::SUM, FLOATS, ReduceDim::REDUCE_COL>(0);
    sfpu_reduce_init<PoolType::SUM, FLOATS>(); sfpu_reduce<PoolType::SUM, FLOATS, ReduceDim::REDUCE_ROW>(0);
    binop_with_scalar_tile_init(); mul_unary_tile(0, {bits(1 / 1024)});"""
# The list of rows takes the place of the last input tile.
RESHUFFLE = """auto* rows = reinterpret_cast<volatile uint8_t*>(get_tile_address(0, 3));
    MATH(tensix_sync(); for (int i = 0; i < 32; ++i) rows[16 + i] = 31 - i);
    reshuffle_rows_tile_init(); reshuffle_rows_tile(0, get_tile_address(0, 3));"""

LAYOUTS = {
    "sum_of_columns": reduction("SUM", "COL", np.sum),
    "mean_of_columns": reduction("AVG", "COL", np.mean),
    "max_of_columns": reduction("MAX", "COL", np.max, uniform((-4, 4))),
    "min_of_columns": reduction("MIN", "COL", np.min, uniform((-4, 4))),
    "sum_of_rows": reduction("SUM", "ROW", np.sum),
    "max_of_rows": reduction("MAX", "ROW", np.max, uniform((-4, 4))),
    "int_sum_of_columns": reduction("SUM", "COL", np.sum, whole((-9999, 9999)), "DataFormat::Int32", dtypes=INT32),
    "int_max_of_rows": reduction("MAX", "ROW", np.max, whole((-9999, 9999)), "DataFormat::Int32", dtypes=INT32),
    "partial_int_sums": Case("sfpu_sum_int_init(); sfpu_sum_int_col(0);", column_sums, whole((0, 9999)), INT32),
    "cumsum": Case("cumsum_tile_init(); cumsum_tile(0);", lambda x: np.cumsum(x, 0), SMALL),
    "tiled_prod": Case("tiled_prod_tile_init(); tiled_prod_tile(0);", running_product, whole((1, 3)), WIDE),
    "add_top_row": Case(
        "sfpu_add_top_row_init(); sfpu_add_top_row<DataFormat::Float32>(0, 1, 0);",
        lambda x, y: at(np.s_[:4], (x + y)[:4]),
        dtypes=WIDE,
    ),
    "rotate90": Case(
        "alt_complex_rotate90_tile_init(); alt_complex_rotate90_tile(0);", lambda x: (x.view(complex) * 1j).view(float)
    ),
    "bcast_col": Case("sfpu_sub_bcast_col_init(); sfpu_sub_bcast_col(0, 1);", lambda x, y: x - y[:, :1], dtypes=WIDE),
    "bcast_row": Case("sfpu_mul_bcast_row_init(); sfpu_mul_bcast_row(0, 1);", lambda x, y: x * y[:1], dtypes=WIDE),
    "ema": Case(
        f"ema_init({bits(0.25)}, {bits(0.75)}); ema_clear_previous_output(); ema_tile(0);",
        moving_average,
        register=1,
        error=1e-6,
    ),
    "welford_mean": Case(WELFORD, lambda x: at(np.s_[0], x.mean(0)), register=1, error=1e-6),
    "welford_variance": Case(WELFORD, lambda x: at(np.s_[0], x.var(0)), register=2, error=1e-6),
    "reshuffle_rows": Case(RESHUFFLE, lambda x, y: y + x[::-1], SMALL, register=1),
    # Each lane draws its own numbers, so only their mean is known.
    "rand": Case(
        f"rand_tile_init(7); rand_tile(0, {bits(1)}, {bits(2)}); {MEAN}", lambda: at((0, 0), 2), error=0.03, dtypes=WIDE
    ),
    "dropout": Case(
        f"dropout_kernel_init(7); dropout_tile(0, 1 << 29, {bits(4)}); {MEAN}",
        lambda: at((0, 0), 3),
        uniform((1, 1)),
        WIDE,
        error=0.1,
    ),
    "max_pool": Case(
        "max_reduce_with_indices_init(); max_reduce_with_indices<9>(0, 2);",
        lambda x: at(np.s_[0], x[:9].max(0)),
    ),
    "topk": Case(
        "topk_tile_init(); topk_local_sort(0, 0, 5);",
        lambda x, y: -np.sort(-np.concatenate([x, y]), axis=0)[:32],
    ),
    "triangle_solve": Case(
        "triangle_solve_tile_init(); triangle_solve_tile(0, 1, 0, 2);",
        solved,
        uniform((-1, 1), (-0.2, 0.2)),
        WIDE,
        register=2,
        error=1e-6,
        chips=BLACKHOLE,
    ),
}


def model(function, expect, arguments="", init="sfpu::sfpu_reciprocal_init<false>();", **rest):
    return direct(function, expect, arguments, init, chips=BLACKHOLE, **rest)


def single(code, expect, init="SFPU_UNARY_INIT(unused);", **rest):
    return Case(once(code, init), expect, chips=BLACKHOLE, **rest)


def remapped(x):
    row = (x & 0x1F | x >> 9 & 0x7E0 | (x & 0x3FE0) << 6) + 5
    return (row & 7) << 14 | row >> 3


def smoothstep(x):
    return np.clip(x / 2, 0, 1) ** 2 * (3 - 2 * np.clip(x / 2, 0, 1))


def with_largest_in_row_8(rng):
    rows = rng.uniform(-3, 3, (64, 16))
    rows[8:12] = rows[:4].max(1, keepdims=True)
    return np.broadcast_to(in_rows(np.s_[:], rows), SHAPE)


def merged_softmax(first, second):
    """Its share of the merged maximum, where even columns hold maxima."""
    return in_rows(np.s_[:8, ::2], np.exp(np.minimum(as_rows(first) - as_rows(second), 0))[:8, ::2])


def balanced(x):
    """Sinkhorn's iteration on the first 4x4 block."""
    block = x[:4, :4]
    for _ in range(20):
        block = block / block.sum(1, keepdims=True)
        block = block / block.sum(0)
    return at(np.s_[:4, :4], block)


def rotated(x, cosines, sines):
    return at(np.s_[0], ((x[0].view(complex)) * (cosines[0, ::2] + 1j * sines[0, ::2])).view(float))


def descending(values, axis=None):
    return -np.sort(-values, axis)


def best_experts(count):
    """The third register has a score for each of 256 experts."""
    return single(
        f"sfpu::_generic_moe_gate_topk_<false, {count}, 256, false, true, true, false, true>(0, 0)",
        lambda _, __, scores: at(np.s_[:count, 0], descending(scores[:16, :16])[:count]),
        dtypes=NARROW,
    )


def sums_of_the_best_two(_, __, scores):
    """Each pair of columns is a group."""
    groups = scores[:16, :16].reshape(16, 8, 2).swapaxes(0, 1).reshape(8, 32)
    return at(np.s_[0, :16:2], descending(groups, 1)[:, :2].sum(1))


RECIPROCALS = "SFPU_UNARY_INIT(unused); sfpu::sfpu_reciprocal_init<false>();"
EVEN = np.s_[:16, ::2]

EXPERIMENTAL = {
    "add_rsqrt": model(
        "calculate_add_rsqrt<false, 8, WIDE, false>",
        lambda x: (x + 2) ** -0.5,
        bits(2),
        "sfpu::init_add_rsqrt<false>();",
        inputs=POSITIVE,
    ),
    "clamped_silu": model(
        "calculate_clamped_silu_gate<WIDE, 8>", lambda x: silu(np.minimum(x, 2)), f"{bits(2)}, {bits(1)}"
    ),
    "silu_scaled": model("calculate_silu_scaled<WIDE, false, false, 8>", lambda x: silu(2 * x), f"{bits(2)}, 0"),
    "gated_reduce": model(
        "calculate_gated_reduce<sfpu::GatedReduceGate::Silu, sfpu::GatedReduceUp::Identity,"
        "false, false, false, WIDE, 8>",
        lambda gate, up: silu(gate) * up,
        "0, 0, 0, 0",
    ),
    "logit_softcap": model(
        "calculate_logit_softcap<false, 8>", lambda x: 2 * np.tanh(x), bits(2), "tanh_tile_init();", dtypes=NARROW
    ),
    "custom_add": model("my_add_tile_face", lambda x, y: x + y, "0, 1, 0"),
    "smoothstep": model("smoothstep_tile_face", smoothstep, "0, 2, 0.5f"),
    "sdpa_exp": model("calculate_sdpa_exp_unclamped<false, false>", lambda x: np.exp(x), "0", dtypes=NARROW),
    "csa_index_remap": model("_csa_index_remap_<8, 5>", remapped, inputs=whole((0, 2**20)), dtypes=INT32),
    "sparse_k_filter": model(
        "_sparse_k_filter_tile_<8, 3, 2, 8, 255>",
        lambda x: np.where(x >> 8 & 3 == 2, (x & 255) + 1, 0),
        inputs=whole((0, 2**12)),
        dtypes=INT32,
    ),
    "negative_zero": single("sfpu::_calculate_fill_negative_zero_()", lambda: -(2**31), dtypes=WIDE, result="int32"),
    "zero_pad": single(
        "sfpu::set_dst_write_addr_offset(64); sfpu::_zero_pad_tile_<WIDE, 16, 32>()",
        lambda _, y: y * (np.arange(32) < 16)[:, None],
        register=1,
    ),
    "sampling": single("sfpu::calculate_sampling_recip_scalar<WIDE>()", lambda x: at((0, 0), 1 / x[0, 0]), RECIPROCALS),
    "sdpa_recip": single(
        "sfpu::calculate_recip_first_column<WIDE>()", lambda x: in_rows(EVEN, 1 / as_rows(x)[EVEN]), RECIPROCALS
    ),
    "sdpa_fw_recip": single(
        "sfpu::calculate_sdpa_fw_recip_first_column<WIDE>()", lambda x: in_rows(EVEN, 1 / as_rows(x)[EVEN]), RECIPROCALS
    ),
    "deepseek_sdpa": single("sfpu::calculate_fused_max_sub_exp_add_tile<false, false>(0x3F80)", merged_softmax),
    "sdpa_reduce_row": single(
        "sfpu::_init_sdpa_reduce_max_row_8x32_replay_buffers_();"
        "sfpu::calculate_sdpa_reduce_max_row<FLOATS, 1, true>(0, 64)",
        lambda x: in_rows(np.s_[:8, 0], np.maximum(x[:8, :16], x[8:16, :16]).max(1)),
        "sfpu::init_sdpa_reduce_row<FLOATS>();",
        dtypes=NARROW,
        register=1,
    ),
    "softmax_k": single(
        "sfpu::_softmax_k_<16, WIDE>()",
        lambda x: at(np.s_[:4, :16], special.softmax(x[:4, :16], 1)),
        "SFPU_UNARY_INIT(unused); sfpu::_init_softmax_k_<WIDE>();",
        inputs=with_largest_in_row_8,
        error=2**-8,
        dtypes=NARROW,
    ),
    "block_max8": Case(
        "block_max8_init(); block_max8(0);",
        lambda x: in_rows(np.s_[:8], x.reshape(8, 16, 8).max(2)),
        dtypes=NARROW,
        chips=BLACKHOLE,
    ),
    "sinkhorn": single(
        "sfpu::_sinkhorn_4x4_<4, 20, 0x35890000, false, 32, 32>()", balanced, inputs=uniform((0.5, 2)), dtypes=NARROW
    ),
    "best_8_experts": best_experts(8),
    "best_16_experts": best_experts(16),
    "best_two_of_groups": single(
        "sfpu::generalized_moe_gate_sum_top2<false, false>()", sums_of_the_best_two, dtypes=NARROW, register=3
    ),
    "sort_32": single(
        "sfpu::_bitonic_top32_phases_steps_<false, false>(0)",
        lambda x: in_rows(np.s_[:32, ::2], descending(as_rows(x)[:32, ::2], 0)),
        "SFPU_UNARY_INIT(unused); sfpu::_top32_rm_init_();",
        dtypes=NARROW,
    ),
    "max_of_block_columns": single(
        "sfpu::_reduce_max_col_subblock_4x2_prologue_();"
        "sfpu::_calculate_reduce_max_col_subblock_4x2_<PoolType::MAX, ReduceDim::REDUCE_COL, DataFormat::Float16_b>(2);"
        "sfpu::_reduce_max_col_subblock_4x2_epilogue_()",
        lambda x, _, z: at(np.s_[0], np.maximum(x, z).max(0)),
        "SFPU_UNARY_INIT(unused); sfpu::_init_reduce_max_col_subblock_4x2_<DataFormat::Float16_b>();",
        dtypes=NARROW,
    ),
    "converter": Case(
        on_math(
            f"volatile uint32_t word = {bits(2.5)};fill_tile_init(); fill_tile(0, sfpu::Converter::as_float(word));"
        ),
        lambda: 2.5,
    ),
    "rope": Case("rope_sfpu_init(); rope_sfpu_inplace<1, 1>();", rotated, dtypes=NARROW, chips=BLACKHOLE),
}
