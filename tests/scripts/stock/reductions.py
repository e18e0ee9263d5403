"""Norms, softmax, reductions, scans and sorting."""

import numpy as np
import ttnn
from host import *

new = ttnn.experimental


def layer_norm(x, gains=tiles, residual=False, rms=False, **options):
    def ours(x, weight, bias, other):
        more = {"residual_input_tensor": other} if residual else {}
        norm = ttnn.rms_norm if rms else ttnn.layer_norm
        return norm(x, epsilon=1e-5, weight=weight, bias=bias, **more, **options)

    def theirs(x, weight, bias, other):
        return (rms_normed if rms else normed)(x + residual * other) * weight.ravel() + bias.ravel()

    gain = tiles(1, x.shape[-1]) if gains is tiles else rows(1, 1, x.shape[-1] // 32, 32)
    return op(ours, theirs, x, gain, gain, x)


def norm_blocks(grid, height, width, **options):
    sizes = {"subblock_w": 1, "block_h": height, "block_w": width, "inplace": False}
    return ttnn.LayerNormShardedMultiCoreProgramConfig(compute_with_storage_grid_size=grid, **sizes, **options)


def welford(x, config, width):
    def ours(x, reciprocals):
        return ttnn.layer_norm(x, epsilon=1e-5, program_config=config, recip_tensor=reciprocals)

    def case(h):
        values, grid = h.random(*x.shape), h.device.compute_with_storage_grid_size()
        where = x.memory.shard_spec.grid if x.memory.is_sharded() else cores(grid.x, grid.y)
        spec = ttnn.ShardSpec(where, (1, width), ttnn.ShardOrientation.ROW_MAJOR)
        table = np.tile(1 / np.arange(1, width + 1), (where.num_cores(), 1))
        reciprocals = h.rows(table, F32, ttnn.MemoryConfig(HEIGHT, ttnn.BufferType.L1, spec))
        return ours(h.put(values, memory=x.memory), reciprocals), normed(values)

    return case, ROUGH


def in_two_steps(name):
    def ours(x):
        statistics = getattr(ttnn, f"{name}_pre_all_gather")(x, dtype=BF16)
        return getattr(ttnn, f"{name}_post_all_gather")(x, statistics, epsilon=1e-5)

    return ours


def group_norm(x, grid, across, groups=4, **options):
    def case(h):
        values, channels = h.random(*x.shape), x.shape[-1]
        mask = ttnn.create_group_norm_input_mask(channels, groups, across, BF16).to(h.device)
        weight, bias = h.random(2, 1, 1, channels // 32, 32)
        y = ttnn.group_norm(
            h.put(values, x.layout, memory=x.memory),
            num_groups=groups,
            epsilon=1e-5,
            input_mask=mask,
            weight=h.rows(weight),
            bias=h.rows(bias),
            core_grid=ttnn.CoreGrid(x=grid[0], y=grid[1]),
            memory_config=x.memory,
            inplace=x.layout == ROWS,
            **options,
        )
        grouped = normed(values.reshape(len(values), -1, groups, channels // groups), (1, 3))
        return y, grouped.reshape(-1, channels) * weight.ravel() + bias.ravel()

    return case, COARSE


def along(name, x, dim, **options):
    return op(getattr(ttnn, name), lambda x: getattr(np, name)(x, dim), x, dim=dim, **options)


def softmax_along(x, dim, **options):
    return op(ttnn.softmax, lambda x: softmax(x, dim), x, dim=dim, most=COARSE, **options)


def scaled_and_masked(ours, x, mask, **options):
    return op(lambda x, mask: ours(x, 0.5, mask, **options), lambda x, mask: softmax(x / 2 + mask), x, mask)


def topk(x, k):
    return exact(lambda x: ttnn.topk(x, k)[0], lambda x: -np.sort(-x)[..., :k], x)


def sort(x):
    return exact(lambda x: ttnn.sort(x)[0], np.sort, x)


def sampling(h):
    x, ids = h.random(1, 1, 32, 64), np.tile(np.arange(64), (1, 1, 32, 1))
    x[..., np.arange(32), np.arange(32)] = 9
    one = np.ones(32)
    return ttnn.sampling(h.put(x), h.rows(ids, I32), h.rows(one, U32), h.rows(0 * one), h.rows(one), seed=1), x.argmax(
        -1
    )


def moving_average(x):
    y = np.zeros_like(x)
    for step in range(x.shape[-1]):
        y[..., step] = (y[..., step - 1] + x[..., step]) / 2
    return y


def by_channel(x, mean, variance):
    return ttnn.batch_norm(x, running_mean=mean, running_var=variance, training=False)


S, RAGGED, CUBE = tiles(1, 1, 128, 128), tiles(2, 3, 40, 50), tiles(2, 3, 32, 64)
BLOCKED, FLAT_ROW = S._replace(memory=SQUARE), tiles(1, 1, 32, 256, memory=sharded(WIDTH, (32, 32), 4, 2))
CHANNEL = tiles(1, 3, 1, 1, values=positive)
HEADS = tiles(4, 1, 32, 128)  # a shard must hold whole causal masks, or its reader fetches none
SOFTMAX_BLOCKS = ttnn.SoftmaxShardedMultiCoreProgramConfig(
    compute_with_storage_grid_size=(4, 1), subblock_w=2, block_h=1, block_w=4
)
CASES = {
    "layer_norm_residual": layer_norm(tiles(64, 160), residual=True, compute_kernel_config=WIDE),
    "layer_norm_row_gains": layer_norm(tiles(64, 128, dtype=BF8), rows),
    "layer_norm_ragged": layer_norm(tiles(40, 72)),
    "layer_norm_rows": layer_norm(rows(64, 128)),
    "layer_norm_long": layer_norm(tiles(32, 8192), residual=True, compute_kernel_config=WIDE),
    "layer_norm_welford": welford(S, ttnn.LayerNormDefaultProgramConfig(use_welford=True), 128),
    "layer_norm_block": layer_norm(BLOCKED, rows, True, program_config=norm_blocks((2, 2), 2, 2), memory_config=SQUARE),
    "layer_norm_block_welford": welford(BLOCKED, norm_blocks((2, 2), 2, 2, use_welford=True), 64),
    "layer_norm_width": layer_norm(FLAT_ROW, program_config=norm_blocks((4, 2), 1, 1), memory_config=FLAT_ROW.memory),
    "rms_norm_gains": layer_norm(tiles(64, 96, dtype=F32), rms=True, compute_kernel_config=WIDE),
    "rms_norm_width": layer_norm(FLAT_ROW, rows, rms=True, program_config=norm_blocks((4, 2), 1, 1)),
    "layer_norm_two_steps": op(in_two_steps("layer_norm"), normed, S),
    "rms_norm_two_steps": op(in_two_steps("rms_norm"), rms_normed, S),
    "group_norm_height": group_norm(rows(1, 1, 128, 128, memory=TALL), (4, 1), 1),
    "group_norm_block": group_norm(
        rows(1, 1, 128, 128, memory=sharded(BLOCK, (64, 64), 2, 2, "COL_MAJOR")), (2, 2), 2, 8
    ),
    "group_norm_welford": group_norm(rows(1, 1, 128, 128, memory=TALL), (4, 1), 1, use_welford=True),
    "group_norm_dram": group_norm(S, (2, 2), 2, num_out_blocks=2),
    "group_norm_dram_welford": group_norm(S, (2, 2), 2, num_out_blocks=1, use_welford=True),
    "batch_norm": op(by_channel, lambda x, mean, var: (x - mean) / np.sqrt(var + 1e-5), RAGGED, CHANNEL, CHANNEL),
    "batch_norm_training": op(
        lambda x, mean, var: ttnn.batch_norm(x, running_mean=mean, running_var=var, training=True),
        lambda x, *_: normed(x, (0, 2, 3)),
        CUBE,
        CHANNEL,
        CHANNEL,
    ),
    "softmax_ragged": softmax_along(RAGGED, -1, numeric_stable=True, compute_kernel_config=WIDE),
    "softmax_long": softmax_along(tiles(1, 1, 32, 16384), -1, compute_kernel_config=WIDE),
    "softmax_columns": softmax_along(RAGGED, -2),
    "softmax_channels": softmax_along(CUBE, 1),
    "softmax_masked": scaled_and_masked(ttnn.scale_mask_softmax, CUBE, tiles(2, 1, 1, 64)),
    "softmax_causal": scaled_and_masked(ttnn.scale_mask_softmax_in_place, S, S, is_causal_mask=True),
    "softmax_sharded": op(ttnn.softmax_in_place, softmax, S._replace(memory=TALL), program_config=SOFTMAX_BLOCKS),
    "softmax_sharded_masked": scaled_and_masked(
        ttnn.scale_mask_softmax_in_place,
        HEADS._replace(memory=TALL),
        HEADS,
        is_causal_mask=True,
        program_config=SOFTMAX_BLOCKS,
    ),
    "sum_ragged": along("sum", RAGGED, -2),
    "sum_batches": along("sum", CUBE, 0),
    "sum_all": op(ttnn.sum, np.sum, tiles(64, 64, values=positive)),
    "sum_float32": along("sum", tiles(64, 96, dtype=F32), -1),
    "sum_int32": along("sum", tiles(64, 96, dtype=I32), -1),
    "sum_width_sharded": along("sum", S._replace(memory=FLAT), -2, keepdim=True),
    "mean_rows": along("mean", rows(2, 3, 20, 48), -1),
    "mean_of_images": along("mean", CUBE, (2, 3)),
    "max": along("max", RAGGED, -1),
    "min": along("min", CUBE, -2),
    "min_rows": along("min", CUBE, -1),
    "var": along("var", CUBE, -1, correction=False),
    "std_columns": along("std", RAGGED, -2, correction=False),
    "var_of_images": along("var", CUBE, (2, 3), correction=False),
    "prod": along("prod", CUBE, 1),
    "prod_all": op(ttnn.prod, np.prod, tiles(1, 1, 32, 64, values=np.sign)),
    "fast_reduce_nc": op(new.fast_reduce_nc, lambda x: x.sum(1), CUBE, dims=[1]),
    "cumsum": along("cumsum", RAGGED, 1),
    "cumsum_last": along("cumsum", tiles(8, 40, dtype=F32), -1),
    "cumprod": along("cumprod", CUBE, 0),
    "ema": op(ttnn.ema, moving_average, tiles(1, 2, 32, 64), alpha=0.5),
    "argmax_tiles": along("argmax", tiles(1, 2, 40, 70, dtype=F32), -1),
    "argmax_columns": along("argmax", tiles(1, 2, 40, 70, dtype=F32), -2),
    "argmax_channels": along("argmax", CUBE._replace(dtype=F32), 1),
    "argmax_long": along("argmax", rows(1, 1, 3, 2000, dtype=F32), -1),
    "argmax_all": op(ttnn.argmax, np.argmax, rows(6, 50, dtype=F32)),
    "topk_ragged": topk(tiles(1, 1, 20, 300), 50),
    "topk_long": topk(tiles(1, 1, 32, 8192), 32),
    "sort": sort(tiles(64, 128)),
    "sort_rows": sort(rows(32, 100)),
    "sort_long": sort(tiles(32, 4096)),
    "sampling": (sampling, EXACT),
    "hc_sum_reduce": op(new.hc_sum_reduce, lambda x: x.reshape(32, 32, 32).sum(-1), tiles(1, 1, 32, 1024)),
}
