"""Each of matmul's program configs, and the other ops that multiply matrices."""

import numpy as np
import ttnn
from host import *

Reuse, Cast2D = ttnn.MatmulMultiCoreReuseProgramConfig, ttnn.MatmulMultiCoreReuseMultiCastProgramConfig
Cast1D = ttnn.MatmulMultiCoreReuseMultiCast1DProgramConfig
RELU, SILU = (ttnn.UnaryWithParam(kind) for kind in (ttnn.UnaryOpType.RELU, ttnn.UnaryOpType.SILU))
IN_L1, WIDE_IN_L1 = computing(packer_l1_acc=True), computing(packer_l1_acc=True, fp32_dest_acc_en=True)
OUT = {way: ttnn.MemoryConfig(way, ttnn.BufferType.L1) for way in (HEIGHT, WIDTH, BLOCK)}


def blocks(kind, grid, m, n, k=1, subblock=(1, 1), **options):
    sizes = {"per_core_M": m, "per_core_N": n, "out_subblock_h": subblock[0], "out_subblock_w": subblock[1]}
    return kind(compute_with_storage_grid_size=grid, in0_block_w=k, **sizes, **options)


def cast_2d(grid=(2, 2), m=2, n=2, transpose_mcast=False, **options):
    return blocks(Cast2D, grid, m, n, transpose_mcast=transpose_mcast, **options)


def cast_1d(m, n, mcast_in0, grid=(4, 1), **options):
    return blocks(Cast1D, grid, m, n, fuse_batch=True, mcast_in0=mcast_in0, **options)


def matmul(a, b, config=None, **options):
    return op(ttnn.matmul, np.matmul, a, b, **{"program_config": config} | options)


def linear(a, b, config=None, then=same, **options):
    def ours(x, w, bias):
        return ttnn.linear(x, w, bias=bias, program_config=config, **options)

    return op(ours, lambda x, w, bias: then(x @ w + bias), a, b, tiles(1, b.shape[-1]))


def dram_sharded(has_bias=False, dtype=BF8, **options):
    def case(h):
        banks = h.device.dram_grid_size().x
        x, w, bias = h.random(1, 1, 32, 256), h.random(1, 1, 256, 64 * banks), h.random(1, 1, 1, 64 * banks)
        config = ttnn.MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig(
            in0_block_w=1, per_core_M=1, per_core_N=-(-banks // 2)
        )
        y = ttnn.linear(
            h.put(x, memory=sharded(WIDTH, (32, 64), 4)),
            h.put(w, dtype=dtype, memory=sharded(WIDTH, (256, 64), banks, kind="DRAM")),
            bias=h.put(bias, memory=sharded(WIDTH, (32, 64), banks, kind="DRAM")) if has_bias else None,
            program_config=config,
            memory_config=OUT[WIDTH],
            **options,
        )
        return y, x @ w + has_bias * bias

    return case, ROUGH


def batched_dram_sharded(h):
    workers = h.device.get_optimal_dram_bank_to_logical_worker_assignment(ttnn.NOC.NOC_0)
    grid, banks = ttnn.CoreRangeSet([ttnn.CoreRange(core, core) for core in workers]), len(workers)
    x, w = h.random(1, banks, 32, 64), h.random(1, banks, 64, 64)
    near = ttnn.MemoryConfig(
        HEIGHT, ttnn.BufferType.L1, ttnn.ShardSpec(grid, (32, 64), ttnn.ShardOrientation.ROW_MAJOR)
    )
    config = ttnn.MatmulMultiCoreReuseMultiCastBatchedDRAMShardedProgramConfig(
        in0_block_w=1, per_core_M=1, per_core_N=2
    )
    weights = h.put(w, memory=sharded(HEIGHT, (64, 64), banks, kind="DRAM"))
    return ttnn.matmul(h.put(x, memory=near), weights, program_config=config, memory_config=near), x @ w


def minimal(m, k, n, has_bias=False, then=same, grid=(2, 2), **options):
    sizes = {"M_block_size": 2, "K_block_size": 2, "N_block_size": 2, "subblock_h": 1, "subblock_w": 2}

    def ours(x, w, bias):
        config = ttnn.MinimalMatmulConfig(**sizes, compute_with_storage_grid_size=ttnn.CoreCoord(*grid))
        return ttnn.experimental.minimal_matmul(x, w, bias_tensor=bias if has_bias else None, config=config, **options)

    return op(ours, lambda x, w, bias: then(x @ w + has_bias * bias), tiles(m, k), tiles(k, n), tiles(1, n))


def per_user(ours, heads):
    def theirs(a, b):
        return np.einsum("qhuk,uhkn->qhun", a, b.repeat(4 // heads, 1))

    grid = ttnn.CoreCoord(8, 4)
    return op(ours, theirs, tiles(1, 4, 32, 32), tiles(32, heads, 32, 64), compute_with_storage_grid_size=grid)


def sparse(h):
    x, w, used = h.random(1, 1, 32, 64), h.random(1, 4, 64, 64), np.array([[[[1, 0, 1, 0]]]])
    config = blocks(Cast1D, (2, 1), 1, 1, fuse_batch=False, mcast_in0=True)
    y = ttnn.sparse_matmul(h.put(x), h.put(w), sparsity=h.rows(used), nnz=2, program_config=config)
    return y, x @ w * used.reshape(1, 4, 1, 1)


A = tiles(1, 1, 128, 128)
BLOCKED, TALL_A = A._replace(memory=SQUARE), A._replace(memory=TALL)
ROW, FLAT_ROW = tiles(1, 1, 32, 128), tiles(1, 1, 32, 128, memory=sharded(WIDTH, (32, 32), 4))
BATCH = tiles(2, 2, 64, 64)
CASES = {
    "matmul_2d": matmul(A, A, cast_2d()),
    "matmul_2d_transposed": matmul(A, A, cast_2d(transpose_mcast=True, k=2, subblock=(2, 2))),
    "matmul_2d_out_blocks": linear(A, A, cast_2d(out_block_h=1, out_block_w=1), compute_kernel_config=IN_L1),
    "matmul_2d_bias": linear(A, A, cast_2d(fused_activation=RELU), relu, compute_kernel_config=computing()),
    "matmul_2d_in_l1": matmul(A, A, cast_2d(subblock=(1, 2)), compute_kernel_config=IN_L1),
    "matmul_2d_wide_in_l1": linear(A, A, cast_2d(fused_activation=SILU), silu, compute_kernel_config=WIDE_IN_L1),
    "matmul_2d_ragged": linear(tiles(150, 100), tiles(100, 140), cast_2d((3, 3), subblock=(2, 2))),
    "matmul_2d_batches": matmul(tiles(2, 1, 128, 64), tiles(2, 1, 64, 128), cast_2d(fuse_batch=False)),
    "matmul_2d_one_row": matmul(tiles(64, 128), A, cast_2d((2, 1))),
    "matmul_2d_bfloat4": op(ttnn.matmul, np.matmul, A, A._replace(dtype=BF4), program_config=cast_2d(), most=0.25),
    "matmul_block_sharded": matmul(BLOCKED, A, cast_2d(), memory_config=OUT[BLOCK]),
    "matmul_block_sharded_bias": linear(BLOCKED, A, cast_2d(k=2), memory_config=OUT[BLOCK], dtype=BF8),
    "matmul_block_sharded_transposed": matmul(
        A._replace(memory=sharded(BLOCK, (64, 64), 2, 2, "COL_MAJOR")), A, cast_2d(transpose_mcast=True)
    ),
    "matmul_block_sharded_narrow": matmul(
        A._replace(memory=sharded(BLOCK, (64, 32), 4, 2)), tiles(128, 64), cast_2d((4, 2), n=1)
    ),
    "matmul_2d_height_sharded": matmul(TALL_A._replace(memory=sharded(HEIGHT, (64, 128), 1, 2)), A, cast_2d(k=4)),
    "matmul_1d_in0": linear(ROW, A, cast_1d(1, 1, True)),
    "matmul_1d_in0_ragged": linear(tiles(20, 100), tiles(100, 200), cast_1d(1, 2, True, subblock=(1, 2))),
    "matmul_1d_in0_sharded": matmul(FLAT_ROW, A, cast_1d(1, 1, True), memory_config=OUT[WIDTH]),
    "matmul_1d_in0_sharded_wider": linear(FLAT_ROW, tiles(128, 224), cast_1d(1, 1, True, (4, 2))),
    "matmul_1d_in1": linear(A, A, cast_1d(1, 4, False, subblock=(1, 4)), compute_kernel_config=WIDE),
    "matmul_1d_in1_ragged": matmul(tiles(200, 70), tiles(70, 40), cast_1d(2, 2, False, subblock=(2, 1))),
    "matmul_1d_in1_sharded": matmul(TALL_A, A, cast_1d(1, 4, False, k=2), memory_config=OUT[HEIGHT]),
    "matmul_1d_ring": matmul(
        FLAT_ROW,
        A._replace(memory=FLAT),
        cast_1d(1, 1, False, gather_in0=True),
        memory_config=FLAT_ROW.memory,
    ),
    "matmul_reuse": matmul(BATCH, BATCH, blocks(Reuse, (2, 2), 2, 2)),
    "matmul_reuse_sharded": matmul(
        *[BATCH._replace(memory=sharded(HEIGHT, (64, 64), 4))] * 2,
        blocks(Reuse, (4, 1), 2, 2, 2),
        memory_config=OUT[HEIGHT],
    ),
    "matmul_dram_sharded": dram_sharded(compute_kernel_config=IN_L1),
    "matmul_dram_sharded_bias": dram_sharded(True, BF16),
    "matmul_dram_sharded_batches": (batched_dram_sharded, ROUGH),
    "matmul_batches": matmul(tiles(3, 2, 40, 50), tiles(3, 2, 50, 70)),
    "matmul_float32": matmul(*[tiles(96, 96, dtype=F32, memory=L1)] * 2),
    "matmul_vector": matmul(tiles(1, 300), tiles(300, 1000, dtype=BF8)),
    "matmul_transposed_a": op(ttnn.matmul, lambda a, b: a.T @ b, tiles(96, 64), tiles(96, 64), transpose_a=True),
    "matmul_transposed_b": op(ttnn.matmul, lambda a, b: a @ b.T, tiles(64, 96), tiles(64, 96), transpose_b=True),
    "linear_on_a_grid": linear(
        tiles(1, 200, 384), tiles(384, 330), core_grid=ttnn.CoreGrid(x=4, y=3), compute_kernel_config=WIDE_IN_L1
    ),
    "linear_gelu": linear(tiles(2, 64, 96), tiles(96, 64), then=gelu, activation="gelu"),
    "addmm": op(ttnn.addmm, lambda c, a, b: c + a @ b, *[tiles(64, 64)] * 3),
    "minimal_matmul": minimal(128, 128, 256),
    "minimal_matmul_ragged": minimal(300, 100, 140, True, relu, (3, 2), fused_activation=RELU),
    "attn_matmul": per_user(ttnn.experimental.attn_matmul, 1),
    "group_attn_matmul": per_user(ttnn.experimental.group_attn_matmul, 2),
    "sparse_matmul": (sparse, ROUGH),
}
