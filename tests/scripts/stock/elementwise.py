"""Ops on each value: few functions, in many broadcasts and layouts."""

import numpy as np
import ttnn
from host import *

X, ODD = tiles(2, 2, 64, 64), tiles(2, 3, 40, 50)
ROW, COLUMN, ONE = tiles(1, 1, 1, 64), tiles(2, 1, 64, 1), tiles(1, 1, 1, 1)
S, WHOLE = tiles(1, 1, 128, 128), tiles(64, 64, dtype=I32)


def wide(x):
    return x._replace(dtype=F32)


def choice(x):
    return x._replace(values=relu)


def where(c, a, b):
    return np.where(c != 0, a, b)


def bcast(x, other, how, dim):
    def ours(a, b):
        return ttnn.bcast(a, b, getattr(ttnn.BcastOpMath, how), getattr(ttnn.BcastOpDim, dim), memory_config=x.memory)

    return op(ours, {"ADD": np.add, "MUL": np.multiply}[how], x, other)


def broadcast_to(x):
    shape = ttnn.Shape(X.shape)
    return exact(ttnn.experimental.broadcast_to, lambda x: np.broadcast_to(x, X.shape), x, output_shape=shape)


def moments(draw, mean, deviation):
    def case(h):
        drawn = get(draw(h))
        return np.array([drawn.mean(), drawn.std()]), np.array([mean, deviation])

    return case, ROUGH


def dropout(h):
    """The vector unit's lanes all draw from one short stretch of a shift register, so far from half are dropped."""
    states = [1]
    for _ in range(128):
        states.append(~(states[-1] & 0x80200003).bit_count() % 2 << 31 | states[-1] >> 1)
    kept = [states[34 + 2 * lane + draw] >> 30 & 1 for lane in range(32) for draw in range(32)]
    y = ttnn.experimental.dropout(h.put(np.ones((32, 32))), 0.5, 2.0, 1)
    return np.sort(get(y), None), 2 * np.sort(kept)


def filled(h, value):
    return h.put(np.full((128, 128), value))


CASES = {
    "add_column": op(ttnn.add, np.add, X, COLUMN),
    "add_one": op(ttnn.add, np.add, ONE, X),
    "add_outer": op(ttnn.add, np.add, ROW, COLUMN),
    "add_number": op(lambda x: x + 2.0, lambda x: x + 2, ODD),
    "add_bfloat8": op(ttnn.add, np.add, X._replace(dtype=BF8), ROW),
    "add_int32": exact(ttnn.add, np.add, WHOLE, WHOLE),
    "add_rows": op(ttnn.add, np.add, rows(20, 50), rows(20, 50)),
    "add_rows_row": op(ttnn.add, np.add, rows(20, 50), rows(1, 50)),
    "add_rows_column": op(ttnn.add, np.add, rows(20, 50), rows(20, 1)),
    "add_rows_number": op(lambda x: x + 2.0, lambda x: x + 2, rows(20, 50)),
    "add_sharded": op(ttnn.add, np.add, *[S._replace(memory=SQUARE)] * 2),
    "add_in_place": op(ttnn.add_, np.add, S._replace(memory=TALL), S),
    "add_activated": op(
        ttnn.add,
        lambda a, b: relu(silu(a) + b),
        X,
        X,
        input_tensor_a_activations=[ttnn.UnaryWithParam(ttnn.UnaryOpType.SILU)],
        activations=[ttnn.UnaryWithParam(ttnn.UnaryOpType.RELU)],
    ),
    "divide_float32": op(ttnn.divide, np.divide, wide(X), wide(COLUMN)._replace(values=positive)),
    "maximum_row": exact(ttnn.maximum, np.maximum, X, ROW),
    "maximum_outer": exact(ttnn.maximum, np.maximum, COLUMN, ROW),
    "multiply_number": op(lambda x: x * 3.0, lambda x: x * 3, wide(X)),
    "greater": exact(ttnn.gt, np.greater, ODD, ODD),
    "quantize": op(lambda x: ttnn.quantize(x, 0.05, 3), lambda x: x / 0.05 + 3, wide(X)._replace(values=np.tanh)),
    "where": exact(ttnn.where, where, choice(X), X, X),
    "where_column": exact(ttnn.where, where, choice(COLUMN), X, X),
    "where_row": exact(ttnn.where, where, choice(X), ROW, X),
    "where_one": exact(ttnn.where, where, choice(wide(X)), wide(X), wide(ONE)),
    "where_outer": exact(ttnn.where, where, choice(ROW), COLUMN, X),
    "where_number": exact(lambda c, a: ttnn.where(c, a, 2.0), lambda c, a: where(c, a, 2), choice(COLUMN), X),
    "addcmul": op(ttnn.addcmul, lambda a, b, c: a + b * c / 2, X, X, X, value=0.5),
    "addcmul_row": op(ttnn.addcmul, lambda a, b, c: a + b * c / 2, X, X, ROW, value=0.5),
    "lerp": op(ttnn.lerp, lambda a, b, w: a + w * (b - a), X, X, X),
    "bcast_row": bcast(X, ROW, "ADD", "H"),
    "bcast_column": bcast(X, tiles(1, 1, 64, 1), "MUL", "W"),
    "bcast_one": bcast(X, ONE, "MUL", "HW"),
    "bcast_sharded": bcast(S._replace(memory=SQUARE), tiles(1, 1, 1, 128), "ADD", "H"),
    "broadcast_row": broadcast_to(ROW),
    "broadcast_column": broadcast_to(COLUMN),
    "broadcast_one": broadcast_to(ONE),
    "silu_sharded": op(ttnn.silu, silu, S._replace(memory=FLAT)),
    "tanh_rows": op(ttnn.tanh, np.tanh, rows(20, 50)),
    "mish": op(ttnn.mish, lambda x: x * np.tanh(np.log1p(np.exp(x))), X),
    "log_sigmoid": op(ttnn.log_sigmoid, lambda x: -np.log1p(np.exp(-x)), X),
    "logit": op(ttnn.logit, lambda x: np.log(x / (1 - x)), X._replace(values=lambda x: 0.5 + np.tanh(x) / 3)),
    "hardswish": op(ttnn.hardswish, lambda x: x * np.clip(x / 6 + 0.5, 0, 1), X),
    "tanhshrink": op(ttnn.tanhshrink, lambda x: x - np.tanh(x), X),
    "swiglu": op(ttnn.swiglu, lambda x: x[..., :32] * silu(x[..., 32:]), X),
    "tanh_backward": op(lambda g, x: ttnn.tanh_bw(g, x)[0], lambda g, x: g * (1 - np.tanh(x) ** 2), X, X),
    "gelu_backward": op(
        lambda g, x: ttnn.gelu_bw(g, x)[0], lambda g, x: g * (gelu(x + 0.01) - gelu(x - 0.01)) / 0.02, X, X
    ),
    "rand": moments(lambda h: ttnn.rand([128, 128], h.device, seed=1), 0.5, 12**-0.5),
    "randn": moments(lambda h: ttnn.randn([128, 128], h.device, seed=1), 0, 1),
    "bernoulli": moments(lambda h: ttnn.bernoulli(filled(h, 0.5), 1), 0.5, 0.5),
    "dropout": (dropout, EXACT),
}
