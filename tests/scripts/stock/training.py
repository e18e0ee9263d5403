"""Moreh's ops, which are for training. Their kernels share a library of their own."""

import numpy as np
import ttnn
from host import *

Strategy = ttnn.operations.moreh.SoftmaxOpParallelizationStrategy
BackwardStrategy = ttnn.operations.moreh.SoftmaxBackwardOpParallelizationStrategy
X, MATRIX, VECTOR = tiles(2, 4, 40, 50), tiles(40, 50), tiles(1, 1, 1, 70)
WAYS = {"SMALL_W": 3, "LARGE_W": 3, "SMALL_H": 2, "LARGE_H": 2, "LARGE_C": 1}
DIMS = {"w": 3, "h": 2, "c": 1}


def softmax_by(way, dim):
    return op(ttnn.moreh_softmax, lambda x: softmax(x, dim), X, dim=dim, strategy=getattr(Strategy, way))


def softmax_backward(way, dim):
    def theirs(y, gradient):
        return y * (gradient - (y * gradient).sum(dim, keepdims=True))

    y = X._replace(values=lambda x: softmax(x, dim))
    return op(ttnn.moreh_softmax_backward, theirs, y, X, dim=dim, strategy=getattr(BackwardStrategy, way))


def reduced(ours, theirs, dim, x=X, **options):
    return op(ours, lambda x: theirs(x, axis=dim), x, dim=dim, keepdim=True, **options)


def layer_norm_backward(h):
    x, gradient = h.random(2, 40, 50), h.random(2, 40, 50)
    mean, inverse, y = x.mean(-1), 1 / x.std(-1), normed(x)
    outputs = {"input_grad": h.put(0 * x), "gamma_grad": h.put(0 * x[0, :1]), "beta_grad": h.put(0 * x[0, :1])}
    ttnn.moreh_layer_norm_backward(*map(h.put, (gradient, x, mean, inverse)), 1, **outputs)
    centred = gradient - gradient.mean(-1, keepdims=True) - y * (gradient * y).mean(-1, keepdims=True)
    return outputs["input_grad"], centred * inverse[..., None]


def nll_loss(h):
    x, target = h.random(40, 50) - 3, h.rng.integers(50, size=40)
    outputs = {"divisor_tensor": h.put(np.zeros(1)), "output_tensor": h.put(np.zeros(1))}
    return ttnn.moreh_nll_loss(h.put(x), h.put(target, dtype=I32), "mean", **outputs), -x[np.arange(40), target].mean()


def adam(ours):
    def theirs(x, gradient, mean, square):
        return x - 0.5 * (mean + gradient) / np.sqrt(square + gradient**2)

    rates = {"lr": 0.5, "beta1": 0.5, "beta2": 0.5, "eps": 1e-8, "weight_decay": 0.0, "step": 1}
    return op(lambda *x: ours(*x, **rates)[0], theirs, MATRIX, MATRIX, MATRIX, MATRIX._replace(values=positive))


def clipped(x):
    ttnn.moreh_clip_grad_norm([x], 2.0)
    return x


CASES = {
    **{f"moreh_softmax_{way.lower()}": softmax_by(way, dim) for way, dim in WAYS.items()},
    **{f"moreh_softmax_backward_{way.lower()}": softmax_backward(way, dim) for way, dim in WAYS.items()},
    **{f"moreh_sum_{name}": reduced(ttnn.moreh_sum, np.sum, dim) for name, dim in DIMS.items()},
    **{f"moreh_mean_{name}": reduced(ttnn.moreh_mean, np.mean, dim) for name, dim in DIMS.items()},
    **{
        f"moreh_sum_int32_{name}": reduced(ttnn.moreh_sum, np.sum, dim, X._replace(dtype=I32))
        for name, dim in DIMS.items()
    },
    "moreh_norm": reduced(ttnn.moreh_norm, np.linalg.norm, 3, p=2.0),
    "moreh_norm_greatest": reduced(ttnn.moreh_norm, lambda x, axis: abs(x).max(axis), 2, p=np.inf),
    "moreh_logsoftmax": op(ttnn.moreh_logsoftmax, lambda x: np.log(softmax(x)), X, dim=3),
    "moreh_sum_backward": exact(
        lambda g, x: ttnn.moreh_sum_backward(g, input=x, dim=[2], keepdim=True),
        lambda g, x: np.broadcast_to(g, x.shape),
        tiles(2, 4, 1, 50),
        X,
    ),
    "moreh_matmul": op(ttnn.moreh_matmul, lambda a, b: a @ b.T, MATRIX, MATRIX, transpose_other=True),
    "moreh_linear": op(
        lambda x, w, b: ttnn.moreh_linear(x, w, bias=b), lambda x, w, b: x @ w.T + b, X, MATRIX, tiles(1, 40)
    ),
    "moreh_dot": op(ttnn.moreh_dot, np.vdot, *[VECTOR._replace(values=positive)] * 2),
    "moreh_layer_norm": op(
        lambda x, gain, bias: ttnn.moreh_layer_norm(x, 1, 1e-5, gain, bias)[0],
        lambda x, gain, bias: normed(x) * gain + bias,
        X,
        *[tiles(1, 50)] * 2,
    ),
    "moreh_layer_norm_backward": (layer_norm_backward, ROUGH),
    "moreh_group_norm": op(lambda x: ttnn.moreh_group_norm(x, 2)[0], lambda x: normed(x.reshape(4, -1)), X),
    "moreh_nll_loss": (nll_loss, ROUGH),
    "moreh_adam": adam(ttnn.moreh_adam),
    "moreh_adamw": adam(ttnn.moreh_adamw),
    "moreh_sgd": op(
        lambda x, g: ttnn.moreh_sgd(x, g, lr=0.5, momentum_initialized=False)[0], lambda x, g: x - g / 2, X, X
    ),
    "moreh_clip_grad_norm": op(clipped, lambda x: 2 * x / np.linalg.norm(x), X),
    "moreh_getitem": exact(
        lambda x, i: ttnn.moreh_getitem(x, [i], [0]), lambda x, i: x[i], rows(100, 24), rows(7, dtype=I32)
    ),
    "moreh_arange": (lambda h: (ttnn.moreh_arange(0, 100, 1, h.device), np.arange(100)), EXACT),
}
