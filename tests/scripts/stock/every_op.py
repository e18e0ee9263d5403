"""usage: every_op.py FILE

Runs each stock op that the look-alike has, on whichever ttnn it gets, and keeps the results in FILE.
"""

import pickle
import sys

import numpy as np
import ttnn

UNARY = """
    abs ceil cos exp exp2 expm1 floor log log10 log1p log2 sign sin sqrt square tan tanh trunc logical_not isnan isinf
    isfinite identity neg reciprocal rsqrt relu relu6 sigmoid silu erf gelu clone untilize zeros_like ones_like
    unsqueeze_to_4D layer_norm rms_norm softmax
"""
BINARY = """
    add subtract sub rsub multiply mul divide div squared_difference eq ne gt ge lt le maximum minimum logical_and
    logical_or
"""
OTHERS = """
    rdiv(a, 2.0); pow(a, 2); where(ttnn.gt(a, b), a, b); clamp(a, 0.5, 1.0); clip(a, 0.5, 1.0); full_like(a, 3.0)
    add_(new(), b); subtract_(new(), b); sub_(new(), b); multiply_(new(), b); mul_(new(), b); divide_(new(), b)
    div_(new(), b); bitwise_and(n, n); bitwise_or(n, n); bitwise_xor(n, n); bitwise_left_shift(n, 2)
    bitwise_right_shift(n, 1); sum(a, -1); mean(a, -1, True); max(a, -2); min(a, -1); prod(a, 0)
    matmul(a, b, transpose_b=True); linear(a, b, transpose_b=True)
    typecast(a, ttnn.float32); to_layout(a, ttnn.ROW_MAJOR_LAYOUT); tilize(rows)
    tilize_with_zero_padding(rows); to_memory_config(a, ttnn.L1_MEMORY_CONFIG); interleaved_to_sharded(a, TALL)
    sharded_to_interleaved(ttnn.to_memory_config(a, TALL), ttnn.DRAM_MEMORY_CONFIG)
    reshard(ttnn.to_memory_config(a, TALL), WIDE)
    reallocate(new()); move(new()); reshape(a, (64, 64)); view(a, (64, 64)); unsqueeze(a, 0); squeeze(a[:1], 0)
    permute(a, (1, 0, 2)); transpose(a, -1, -2); concat([a, b], 1); repeat(a, [2, 1, 1])
    slice(a, [0, 0, 32], [1, 32, 64])
    pad(rows, [(0, 0), (0, 2), (0, 32)], 7.0); copy(a, new()); assign(a, new()); arange(0, 8, device=device)
    full([2, 4], 3.0, device=device); zeros([2, 4], device=device); ones([2, 4], device=device)
"""
CALLS = [
    *(f"{name}(a)" for name in UNARY.split()),
    *(f"{name}(a, b)" for name in BINARY.split()),
    *(call.strip() for line in OTHERS.strip().splitlines() for call in line.split(";")),
]


def put(values, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT):
    return ttnn.Tensor(values, dtype, layout=layout).to(device)


def new():
    return put(left)


device = ttnn.open_device(device_id=0)
left, right = np.random.default_rng(0).uniform(0.25, 1.25, (2, 2, 32, 64)).astype(np.float32)
a, b, rows = put(left), put(right), put(left, layout=ttnn.ROW_MAJOR_LAYOUT)
n = put((left * 100).astype(np.int32), ttnn.int32)
TALL, WIDE = (
    ttnn.create_sharded_memory_config((64, 64), ttnn.CoreGrid(x=2, y=1), strategy)
    for strategy in (ttnn.ShardStrategy.HEIGHT, ttnn.ShardStrategy.WIDTH)
)
results = {}
for call in CALLS[:: int(sys.argv[2])]:
    result = eval(f"ttnn.{call}")
    config, host = result.memory_config(), result.cpu()
    form = (
        tuple(result.shape),
        *(each.name for each in (result.dtype, result.layout, config.buffer_type, config.memory_layout)),
    )
    results[call] = (
        form,
        np.array((ttnn.to_dtype(host, ttnn.float32) if host.dtype == ttnn.bfloat16 else host).to_numpy()),
    )
with open(sys.argv[1], "wb") as file:
    pickle.dump(results, file)
