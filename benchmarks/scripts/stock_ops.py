"""Calls one stock op on new values again and again, and writes each call's seconds and digest to calls.json."""

import hashlib
import json
import sys
import time
from pathlib import Path

import numpy as np
import ttnn

device = ttnn.open_device(device_id=0, l1_small_size=32768)
rng = np.random.default_rng(0)


def random(*shape, layout=ttnn.TILE_LAYOUT):
    return ttnn.Tensor(rng.standard_normal(shape, np.float32), ttnn.bfloat16, layout=layout).to(device)


def matmul():
    """A projection of 512 tokens in a model of width 2,048."""
    a, b = random(512, 2048), random(2048, 2048)
    return lambda: ttnn.matmul(a, b, core_grid=ttnn.CoreGrid(x=8, y=8))


def add():
    """The residual of 2,048 tokens in a model of width 4,096."""
    a, b = random(2048, 4096), random(2048, 4096)
    return lambda: ttnn.add(a, b)


def max_pool2d():
    """ResNet-50's, on a batch of eight."""
    x = random(1, 1, 8 * 112 * 112, 64, layout=ttnn.ROW_MAJOR_LAYOUT)
    window = {"kernel_size": [3, 3], "stride": [2, 2], "padding": [1, 1], "dilation": [1, 1]}
    return lambda: ttnn.max_pool2d(input_tensor=x, batch_size=8, input_h=112, input_w=112, channels=64, **window)


def timed(call):
    ttnn.synchronize_device(device)
    started = time.perf_counter()
    result = call()
    ttnn.synchronize_device(device)
    seconds = time.perf_counter() - started
    values = ttnn.to_dtype(result.cpu(), ttnn.float32).to(ttnn.ROW_MAJOR_LAYOUT).to_numpy()
    return seconds, hashlib.sha256(values.tobytes()).hexdigest()


make = {each.__name__: each for each in (matmul, add, max_pool2d)}[sys.argv[1]]
Path("calls.json").write_text(json.dumps([timed(make()) for _ in range(int(sys.argv[2]))]))
ttnn.close_device(device)
