"""Each vector-unit function, as a piece of a kernel and as numpy."""

import numpy as np
from scipy import special

from tests.emu.compute.cases import Case, held

HEADERS = """compute_kernel_api eltwise_binary_sfpu binary_max_min copy_dest_values transpose_dest eltwise_unary/exp
    eltwise_unary/sfpu_split_includes"""
P, Q = 0.25, 0.75


def bits(value):
    return hex(np.float32(value).view(np.uint32))


def on_tiles(work, expect):
    """Registers 0 and 1 start as x and y, and register 0 is the result."""
    code = held("copy_init(A);", f"copy_tile(A, 0, 0); copy_tile(B, 0, 1); {work}")
    return Case(code, lambda a, b, _: [expect(a[0], b[0])])


def call(name, arguments, expect, init=None):
    return on_tiles(f"{init or name}_tile_init(); {name}_tile({arguments});", expect)


def of_magnitude(name, arguments, expect):
    work = f"abs_tile(0); add_unary_tile(0, {bits(1)}); {name}_tile_init(); {name}_tile({arguments});"
    return on_tiles(work, lambda x, y: expect(np.abs(x) + 1, y))


def only_in(part, f):
    def expect(x, _):
        result = x.copy()
        result[part] = f(x[part])
        return result

    return expect


PLAIN = {
    **{
        name: getattr(np, name)
        for name in [
            "abs",
            "negative",
            "sign",
            "signbit",
            "square",
            "exp",
            "exp2",
            "expm1",
            "sin",
            "cos",
            "tan",
            "tanh",
        ]
    },
    "identity": lambda x: x,
    "atan": np.arctan,
    "erf": special.erf,
    "erfc": special.erfc,
    "sigmoid": special.expit,
    "silu": lambda x: x * special.expit(x),
    "gelu": lambda x: x * special.ndtr(x),
    "relu": lambda x: np.maximum(x, 0),
    "hardsigmoid": lambda x: np.clip(x / 6 + 0.5, 0, 1),
    "softsign": lambda x: x / (1 + np.abs(x)),
}
POSITIVE = {"sqrt": np.sqrt, "rsqrt": lambda x: x**-0.5, "recip": np.reciprocal, "log": np.log, "log1p": np.log1p}
ROUNDING = {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc, "frac": lambda x: np.modf(x)[0]}
COMPARISONS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}
WITH_P = {
    "add_unary": np.add,
    "sub_unary": np.subtract,
    "mul_unary": np.multiply,
    "div_unary": np.multiply,  # as in tt-metal, the caller passes the reciprocal
    "rsub_unary": lambda x, p: p - x,
    "rsub": lambda x, p: p - x,
    "unary_max": np.maximum,
    "unary_min": np.minimum,
    "relu_min": np.maximum,
    "relu_max": lambda x, p: np.clip(x, 0, p),
    "leaky_relu": lambda x, p: np.where(x < 0, x * p, x),
    "elu": lambda x, p: np.where(x < 0, p * np.expm1(x), x),
}
OF_TWO = {
    "add_binary": np.add,
    "sub_binary": np.subtract,
    "rsub_binary": lambda x, y: y - x,
    "mul_binary": np.multiply,
    "div_binary": np.divide,
    "binary_max": np.maximum,
    "binary_min": np.minimum,
}


def comparison_cases():
    # Clamping makes ties, which tell < from <=.
    ties = f"clamp_tile(0, 0, {bits(P)}); clamp_tile(1, 0, {bits(P)});"
    for op, f in COMPARISONS.items():
        forms = {
            f"{op}z": ("0", lambda y: 0),
            f"unary_{op}": (f"0, {bits(P)}", lambda y: P),
            f"{op}_binary": ("0, 1, 0", lambda y: y),
        }
        for name, (arguments, other) in forms.items():
            work = f"{ties} {name}_tile_init(); {name}_tile({arguments});"
            yield name, on_tiles(work, lambda x, y, f=f, other=other: f(np.clip(x, 0, P), other(np.clip(y, 0, P))))


VECTOR_CASES = {
    **{name: call(name, "0", lambda x, y, f=f: f(x)) for name, f in PLAIN.items()},
    **{name: of_magnitude(name, "0", lambda x, y, f=f: f(x)) for name, f in POSITIVE.items()},
    **{
        name: on_tiles(
            f"mul_unary_tile(0, {bits(4)}); rounding_op_tile_init(); {name}_tile(0);", lambda x, y, f=f: f(4 * x)
        )
        for name, f in ROUNDING.items()
    },
    **{
        name: call(
            name, f"0, {bits(P)}", lambda x, y, f=f: f(x, P), "binop_with_scalar" if name.endswith("_unary") else None
        )
        for name, f in WITH_P.items()
    },
    **{name: call(name, "0, 1, 0", f) for name, f in OF_TWO.items()},
    **dict(comparison_cases()),
    "clamp": call("clamp", f"0, {bits(-P)}, {bits(Q)}", lambda x, y: np.clip(x, -P, Q)),
    "hardtanh": call("hardtanh", f"0, {bits(-P)}, {bits(Q)}", lambda x, y: np.clip(x, -P, Q)),
    "fill": call("fill", "0, 2.5f", lambda x, y: np.full_like(x, 2.5)),
    "heaviside": on_tiles(
        f"relu_max_tile(1, {bits(P)}); mul_binary_tile(0, 1, 0); heaviside_tile(0, {bits(Q)});",
        lambda x, y: np.heaviside(x * np.maximum(y, 0), Q),
    ),
    "softplus": call(
        "softplus",
        f"0, {bits(2)}, {bits(0.5)}, {bits(1)}",
        lambda x, y: np.where(x > 0.5, x, np.log1p(np.exp(2 * x)) / 2),
    ),
    "power": of_magnitude("power", f"0, {bits(Q)}", lambda x, y: x**Q),
    "power_binary": of_magnitude("power_binary", "0, 1, 0", np.power),
    "log_with_base": of_magnitude("log_with_base", f"0, {bits(1 / np.log(10))}", lambda x, y: np.log10(x)),
    "exp_scaled": on_tiles(
        "exp_tile_init(); exp_tile<false, true>(0, VectorMode::RC, 0x3F00);", lambda x, y: np.exp(x / 2)
    ),
    "exp_fast_scaled": on_tiles(f"exp_tile_init<true, {bits(P)}>(); exp_tile<true>(0);", lambda x, y: np.exp(x * P)),
    "top_faces": on_tiles("exp_tile_init(); exp_tile(0, VectorMode::R);", only_in(np.s_[:16], np.exp)),
    "left_faces": on_tiles(
        "sigmoid_tile_init(); sigmoid_tile<VectorMode::C>(0);", only_in(np.s_[:, :16], special.expit)
    ),
    "copy_dest_values": on_tiles(
        "copy_dest_values_init(); copy_dest_values<DataFormat::Float16_b>(1, 0);", lambda x, y: y
    ),
    "transpose_dest": on_tiles("transpose_dest_init(); transpose_dest(0);", lambda x, y: x.T),
}
