"""One encoder layer of BERT-base's sizes, in stock ops. It writes the seconds of each pass to seconds.json."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import ttnn

TOKENS, WIDTH, HEADS = 128, 768, 12

device = ttnn.open_device(device_id=0)
rng = np.random.default_rng(0)


def random(*shape):
    values = rng.standard_normal(shape, np.float32) / shape[-2] ** 0.5
    return ttnn.Tensor(values, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT).to(device)


qkv, out, up, down = (random(a * WIDTH, b * WIDTH) for a, b in ((1, 3), (1, 1), (1, 4), (4, 1)))


def layer(x):
    q, k, v = ttnn.transformer.split_query_key_value_and_split_heads(ttnn.linear(x, qkv), num_heads=HEADS)
    weights = ttnn.softmax(ttnn.multiply(ttnn.matmul(q, k), (WIDTH // HEADS) ** -0.5), dim=-1)
    x = ttnn.layer_norm(ttnn.add(x, ttnn.linear(ttnn.transformer.concatenate_heads(ttnn.matmul(weights, v)), out)))
    return ttnn.layer_norm(ttnn.add(x, ttnn.linear(ttnn.gelu(ttnn.linear(x, up)), down)))


def one_pass():
    started = time.perf_counter()
    values = ttnn.to_dtype(layer(random(1, TOKENS, WIDTH)).cpu(), ttnn.float32).to(ttnn.ROW_MAJOR_LAYOUT).to_numpy()
    assert np.allclose(values.std(-1), 1, atol=0.05)
    return time.perf_counter() - started


Path("seconds.json").write_text(json.dumps([one_pass() for _ in range(int(sys.argv[1]))]))
ttnn.close_device(device)
