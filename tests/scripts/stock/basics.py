"""One case of each common op, and a whole layer of a transformer."""

import math

import numpy as np
import ttnn
from host import CLOSE, EXACT, ROUGH, WIDE, Host, gelu, normed, same, shards, softmax, windows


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
