"""Stock ops against numpy. This runs beside real ttnn, as `pytest --xbench survey.py`."""

import hashlib
import math

import numpy as np
import pytest
import ttnn
from ml_dtypes import bfloat16

pytestmark = pytest.mark.use_module_device({"l1_small_size": 32768})
erf = np.vectorize(math.erf)


class Host:
    def __init__(self, device):
        self.device, self.rng = device, np.random.default_rng(0)

    def random(self, *shape, scale=1.0):
        return (scale * self.rng.standard_normal(shape)).astype(bfloat16).astype(np.float32)

    def put(self, values, layout=ttnn.TILE_LAYOUT, dtype=ttnn.bfloat16):
        return ttnn.Tensor(np.ascontiguousarray(values), dtype, layout=layout).to(self.device)

    def rows(self, values, dtype=ttnn.bfloat16):
        return self.put(values, ttnn.ROW_MAJOR_LAYOUT, dtype)


def get(tensor):
    host = tensor.cpu()
    is_short = host.dtype in (ttnn.bfloat16, ttnn.bfloat8_b)
    return np.array((ttnn.to_dtype(host, ttnn.float32) if is_short else host).to_numpy()).reshape(tuple(tensor.shape))


def softmax(x):
    return (e := np.exp(x - x.max(-1, keepdims=True))) / e.sum(-1, keepdims=True)


def gelu(x):
    return x * (1 + erf(x / math.sqrt(2))) / 2


def normed(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def shards(rows, columns, x, y, strategy):
    return ttnn.create_sharded_memory_config((rows, columns), ttnn.CoreGrid(x=x, y=y), strategy)


def unary(ours, theirs, shape=(64, 96), put=Host.put):
    return lambda h: (ours(put(h, x := h.random(*shape))), theirs(x))


def binary(ours, theirs, left=(64, 96), right=(64, 96)):
    return lambda h: (ours(h.put(a := h.random(*left)), h.put(b := h.random(*right))), theirs(a, b))


def linear(h):
    x, w, b = h.random(128, 256), h.random(256, 192), h.random(1, 192)
    return ttnn.linear(h.put(x), h.put(w), bias=h.put(b)), x @ w + b


def embedding(h):
    table, ids = h.random(100, 64), h.rng.integers(100, size=(2, 32), dtype=np.uint32)
    return ttnn.embedding(h.rows(ids, ttnn.uint32), h.rows(table)), table[ids]


def reshard(h):
    x = h.random(256, 128)
    tall = ttnn.to_memory_config(h.put(x), shards(256, 128, 2, 2, ttnn.ShardStrategy.HEIGHT))
    return ttnn.reshard(tall, shards(256, 128, 2, 2, ttnn.ShardStrategy.BLOCK)), x


def windows(x, size):
    return np.lib.stride_tricks.sliding_window_view(x, (size, size), axis=(1, 2))


def conv2d(h):
    x, w = h.random(1, 16, 16, 32), h.random(32, 32, 3, 3, scale=0.1)
    sizes = {"in_channels": 32, "out_channels": 32, "batch_size": 1, "input_height": 16, "input_width": 16}
    weights = ttnn.Tensor(w, ttnn.bfloat16)
    y = ttnn.conv2d(
        input_tensor=h.rows(x), weight_tensor=weights, device=h.device, kernel_size=(3, 3), padding=(1, 1), **sizes
    )
    return y, np.einsum("nhwcij,ocij->nhwo", windows(np.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0))), 3), w)


def max_pool2d(h):
    x = h.random(1, 16, 16, 32)
    sizes = {"batch_size": 1, "input_h": 16, "input_w": 16, "channels": 32}
    window = {"kernel_size": [3, 3], "stride": [2, 2], "padding": [1, 1], "dilation": [1, 1]}
    padded = np.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)), constant_values=-np.inf)
    y = ttnn.max_pool2d(h.rows(x.reshape(1, 1, -1, 32)), **sizes, **window)
    return y, windows(padded, 3)[:, ::2, ::2].max((-2, -1))


def bilinear(h):
    x = h.random(1, 8, 8, 32)
    weights = np.array([np.interp(np.arange(16) / 2 - 0.25, np.arange(8), pixel) for pixel in np.eye(8)])
    return ttnn.upsample(h.rows(x), 2, mode="bilinear"), np.einsum("nhwc,hi,wj->nijc", x, weights, weights)


def attention(**options):
    def case(h):
        q, k, v = (h.random(1, 2, 128, 64) for _ in range(3))
        y = ttnn.transformer.scaled_dot_product_attention(*map(h.put, (q, k, v)), **options)
        hidden = np.triu(np.full((128, 128), -np.inf), 1) if options.get("is_causal", True) else 0
        return y, softmax(q @ k.swapaxes(-1, -2) / 8 + hidden) @ v

    return case


def transformer_layer(h):
    tokens, width, heads = 64, 128, 4
    x = h.random(1, tokens, width)
    qkv, out, up, down = (h.random(a * width, b * width, scale=0.08) for a, b in ((1, 3), (1, 1), (1, 4), (4, 1)))

    q, k, v = (normed(x) @ qkv).reshape(1, tokens, 3, heads, -1).transpose(2, 0, 3, 1, 4)
    mixed = (softmax(q @ k.swapaxes(-1, -2) / math.sqrt(width // heads)) @ v).transpose(0, 2, 1, 3).reshape(x.shape)
    middle = x + mixed @ out
    expected = middle + gelu(normed(middle) @ up) @ down

    x = h.put(x)
    fused = ttnn.matmul(ttnn.layer_norm(x, epsilon=1e-5), h.put(qkv))
    q, k, v = ttnn.transformer.split_query_key_value_and_split_heads(fused, num_heads=heads)
    weights = ttnn.softmax((q @ k) * (1 / math.sqrt(width // heads)), dim=-1)
    middle = x + ttnn.transformer.concatenate_heads(weights @ v) @ h.put(out)
    return middle + ttnn.gelu(ttnn.layer_norm(middle, epsilon=1e-5) @ h.put(up)) @ h.put(down), expected


def same(x):
    return x


EXACT, CLOSE, ROUGH = 0, 0.01, 0.04
WIDE = ttnn.WormholeComputeKernelConfig(math_fidelity=ttnn.MathFidelity.HiFi2, fp32_dest_acc_en=True)
CASES = {
    "add": (binary(ttnn.add, np.add), CLOSE),
    "multiply": (binary(ttnn.multiply, np.multiply, right=(1, 96)), CLOSE),
    "gelu": (unary(ttnn.gelu, gelu), CLOSE),
    "exp": (unary(ttnn.exp, np.exp), CLOSE),
    "matmul": (binary(ttnn.matmul, np.matmul, (256, 256), (256, 256)), ROUGH),
    "linear": (linear, ROUGH),
    "softmax": (unary(lambda x: ttnn.softmax(x, dim=-1), softmax), ROUGH),
    "layer_norm": (unary(lambda x: ttnn.layer_norm(x, epsilon=1e-5), normed), CLOSE),
    "rms_norm": (unary(ttnn.rms_norm, lambda x: x / np.sqrt((x * x).mean(-1, keepdims=True))), CLOSE),
    "sum": (unary(lambda x: ttnn.sum(x, dim=-1), lambda x: x.sum(-1)), CLOSE),
    "mean": (unary(lambda x: ttnn.mean(x, dim=-2), lambda x: x.mean(-2)), CLOSE),
    "topk": (unary(lambda x: ttnn.topk(x, 32)[0], lambda x: -np.sort(-x)[..., :32], (1, 1, 32, 128)), EXACT),
    "argmax": (unary(lambda x: ttnn.argmax(x, dim=-1), lambda x: x.argmax(-1), put=Host.rows), EXACT),
    "transpose": (unary(lambda x: ttnn.transpose(x, -2, -1), np.transpose), EXACT),
    "tilize": (unary(ttnn.tilize, same, put=Host.rows), EXACT),
    "untilize": (unary(ttnn.untilize, same), EXACT),
    "typecast": (unary(lambda x: ttnn.typecast(x, ttnn.float32), same), EXACT),
    "embedding": (embedding, EXACT),
    "permute": (unary(lambda x: ttnn.permute(x, (1, 0, 2, 3)), lambda x: x.swapaxes(0, 1), (2, 3, 32, 64)), EXACT),
    "concat": (binary(lambda a, b: ttnn.concat([a, b], dim=-1), lambda a, b: np.hstack([a, b])), EXACT),
    "slice": (unary(lambda x: x[32:, 32:64], lambda x: x[32:, 32:64]), EXACT),
    "pad": (
        unary(lambda x: ttnn.pad(x, [(0, 8), (0, 32)], 0), lambda x: np.pad(x, [(0, 8), (0, 32)]), put=Host.rows),
        EXACT,
    ),
    "reshape": (unary(lambda x: ttnn.reshape(x, (96, 64)), same), EXACT),
    "upsample": (
        unary(lambda x: ttnn.upsample(x, 2), lambda x: x.repeat(2, 1).repeat(2, 2), (1, 8, 8, 32), Host.rows),
        EXACT,
    ),
    "shard": (unary(lambda x: ttnn.to_memory_config(x, shards(64, 96, 3, 2, ttnn.ShardStrategy.BLOCK)), same), EXACT),
    "reshard": (reshard, EXACT),
    "clone": (unary(ttnn.clone, same), EXACT),
    "relu": (unary(ttnn.relu, lambda x: np.maximum(x, 0)), EXACT),
    "conv2d": (conv2d, ROUGH),
    "max_pool2d": (max_pool2d, EXACT),
    "bilinear": (bilinear, CLOSE),
    "attention": (attention(), ROUGH),
    "attention_32": (attention(is_causal=False, compute_kernel_config=WIDE), ROUGH),
    "transformer_layer": (transformer_layer, ROUGH),
}


@pytest.mark.parametrize("name", CASES)
def test_op(device, name, record_property):
    case, most = CASES[name]
    result, expected = case(Host(device))
    actual = get(result).astype(np.float64).reshape(-1)
    record_property("digest", hashlib.sha256(actual.tobytes()).hexdigest()[:16])
    assert np.linalg.norm(actual - expected.reshape(-1)) <= most * np.linalg.norm(expected)
