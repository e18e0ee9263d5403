"""tt-metal's vector functions of floats, value by value, each with what it stands for."""

from collections import ChainMap

import numpy as np
from scipy import special

from tests.emu.vector.bench import Case, bits, on_math, uniform, whole

POSITIVE, UNIT, SMALL = uniform((0.01, 50)), uniform((-0.99, 0.99)), whole((-3, 4))
NARROW, WIDE = ("bfloat16",), ("float32",)
BLACKHOLE = ("p150",)
P, Q = 0.25, 0.75


def call(name, expect, *parameters, init=None, options="", registers="0", **rest):
    arguments = ", ".join([registers, *map(bits, parameters)])
    return Case(f"{init or f'{name}_tile_init{options}'}(); {name}_tile{options}({arguments});", expect, **rest)


def of_two(name, expect, *parameters, **rest):
    return call(name, expect, *parameters, registers="0, 1, 0", **rest)


def of_three(name, expect, *parameters, init=None, **rest):
    init = init or f"{name}_tile_init"
    return call(name, expect, *parameters, registers="0, 1, 2, 0", init=init, options="<FLOATS>", **rest)


def direct(function, expect, arguments="", init="", **rest):
    """A function that the compute API does not wrap."""
    run = f"_llk_math_eltwise_unary_sfpu_params_([] {{ sfpu::{function}({arguments}); }}, 0);"
    return Case(on_math(f"SFPU_UNARY_INIT(unused); {init} {run}"), expect, **rest)


def gelu(x):
    return x * special.ndtr(x)


def silu(x):
    return x * special.expit(x)


def softplus(x):
    return np.logaddexp(0, x)


def elu(x, alpha):
    return np.where(x > 0, x, alpha * np.expm1(x))


RELATIONS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


def comparisons(name, holds):
    return {
        f"{name}z": call(f"{name}z", lambda x: holds(x, 0), inputs=SMALL),
        f"unary_{name}": call(f"unary_{name}", lambda x: holds(x, 1), 1, inputs=SMALL),
        f"{name}_binary": of_two(f"{name}_binary", lambda x, y: holds(x, y), inputs=SMALL),
    }


def plain(name, function, **rest):
    return {name: call(name, lambda x: function(x), **rest)}


def with_specials(rng):
    return rng.choice([0, 1.5, -2, np.inf, -np.inf, np.nan], (4, 32, 32))


SCALAR, ROUNDING = "binop_with_scalar_tile_init", "rounding_op_tile_init"
KINDS = ("isinf", "isposinf", "isneginf", "isnan", "isfinite")

EXACT = {
    **plain("abs", np.abs),
    **plain("identity", np.positive),
    **plain("negative", np.negative),
    **plain("sign", np.sign, inputs=SMALL),
    **plain("signbit", np.signbit),
    **plain("square", np.square),
    **{name: case for each in RELATIONS.items() for name, case in comparisons(*each).items()},
    **ChainMap(*(plain(name, getattr(np, name), init=ROUNDING) for name in ("floor", "ceil", "trunc"))),
    **ChainMap(*(plain(name, getattr(np, name), inputs=with_specials, dtypes=WIDE) for name in KINDS)),
    "frac": call("frac", lambda x: x - np.trunc(x), init=ROUNDING),
    "round": Case(f"{ROUNDING}(); round_tile(0, 0);", lambda x: np.round(x)),
    "add_unary": call("add_unary", lambda x: x + P, P, init=SCALAR),
    "sub_unary": call("sub_unary", lambda x: x - P, P, init=SCALAR),
    "mul_unary": call("mul_unary", lambda x: x * Q, Q, init=SCALAR),
    "div_unary": call("div_unary", lambda x: x / 4, P, init=SCALAR),  # it takes the reciprocal
    "rsub_unary": call("rsub_unary", lambda x: P - x, P, init=SCALAR),
    "unary_max": call("unary_max", lambda x: np.maximum(x, P), P),
    "unary_min": call("unary_min", lambda x: np.minimum(x, P), P),
    "relu": call("relu", lambda x: np.maximum(x, 0)),
    "relu_min": call("relu_min", lambda x: np.maximum(x, P), P),
    "relu_max": call("relu_max", lambda x: np.clip(x, 0, Q), Q),
    "leaky_relu": call("leaky_relu", lambda x: np.where(x < 0, P * x, x), P),
    "prelu": call("prelu", lambda x: np.where(x < 0, P * x, x), P),
    "clamp": call("clamp", lambda x: np.clip(x, -P, Q), -P, Q),
    "hardtanh": call("hardtanh", lambda x: np.clip(x, -P, Q), -P, Q),
    "heaviside": call("heaviside", lambda x: np.heaviside(x, P), P, inputs=SMALL),
    "threshold": call("threshold", lambda x: np.where(x > P, x, Q), P, Q),
    "hardshrink": call("hardshrink", lambda x: np.where(np.abs(x) > Q, x, 0), Q),
    "softshrink": call("softshrink", lambda x: x - np.clip(x, -Q, Q), Q),
    "hardsigmoid": call("hardsigmoid", lambda x: np.clip(x / 6 + 0.5, 0, 1), error=1e-7),
    "hardmish": call("hardmish", lambda x: x * np.clip(x / 2 + 1, 0, 1)),
    "fill": Case("fill_tile_init(); fill_tile(0, 1.5f);", lambda: 1.5),
    "logical_not": call(
        "logical_not", lambda x: x == 0, init="logical_not_tile_init", options="<FLOATS>", inputs=SMALL
    ),
    "copy_dest_values": Case("copy_dest_values_init(); copy_dest_values<FLOATS>(1, 0);", lambda _, y: y),
    "mask": Case("mask_tile_init(); mask_tile(0, 1);", lambda x, y: np.where(y == 0, 0, x), SMALL),
    "add_binary": of_two("add_binary", lambda x, y: x + y),
    "sub_binary": of_two("sub_binary", lambda x, y: x - y),
    "rsub_binary": of_two("rsub_binary", lambda x, y: y - x),
    "mul_binary": of_two("mul_binary", lambda x, y: x * y),
    "binary_max": of_two("binary_max", lambda x, y: np.maximum(x, y)),
    "binary_min": of_two("binary_min", lambda x, y: np.minimum(x, y)),
    "isclose": of_two("isclose_binary", lambda x, y: np.abs(x - y) <= Q + P * np.abs(y), P, Q, inputs=SMALL),
    "nextafter": of_two("nextafter_binary", lambda x, y: np.nextafter(x.astype("f4"), y.astype("f4")), dtypes=WIDE),
    "where": of_three("where", lambda c, x, y: np.where(c != 0, x, y), inputs=SMALL),
    "mac": of_three("mac", lambda a, b, c: a * b + c, init="mac_tile_init<FLOATS>", error=1e-6),
    "lerp": of_three("lerp", lambda a, b, w: a + w * (b - a), error=2e-6),
    "addcmul": of_three("addcmul", lambda a, b, c: a + P * b * c, P, error=1e-6),
    "add1": direct("calculate_add1<false>", lambda x: x + 1),
    "to_float16": direct("cast_fp32_to_fp16a<false>", lambda x: x, dtypes=WIDE, error=2**-11),
}

APPROXIMATE = {
    **plain("exp", np.exp),
    **plain("exp2", np.exp2),
    **plain("expm1", np.expm1),
    **plain("log", np.log, inputs=POSITIVE),
    **plain("log1p", np.log1p, inputs=uniform((-0.9, 20))),
    **plain("sqrt", np.sqrt, inputs=POSITIVE),
    **plain("rsqrt", lambda x: x**-0.5, inputs=POSITIVE),
    **plain("cbrt", np.cbrt),
    **plain("recip", np.reciprocal),
    **plain("sin", np.sin),
    **plain("cos", np.cos),
    **plain("tan", np.tan),
    **plain("asin", np.arcsin, inputs=UNIT),
    **plain("acos", np.arccos, inputs=UNIT),
    **plain("atan", np.arctan),
    **plain("sinh", np.sinh),
    **plain("cosh", np.cosh),
    **plain("tanh", np.tanh),
    **plain("asinh", np.arcsinh),
    **plain("acosh", np.arccosh, inputs=uniform((1, 50))),
    **plain("atanh", np.arctanh, inputs=UNIT),
    **plain("sigmoid", special.expit),
    **plain("silu", silu),
    **plain("gelu", gelu, options="<false>"),
    **plain("gelu_tanh", lambda x: x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3)))),
    **plain("gelu_derivative", lambda x: special.ndtr(x) + x * np.exp(-x * x / 2) / (2 * np.pi) ** 0.5),
    **plain("tanh_derivative", lambda x: np.cosh(x) ** -2),
    **plain("tanhshrink", lambda x: x - np.tanh(x)),
    **plain("mish", lambda x: x * np.tanh(softplus(x)), options="<false>"),
    **plain("softsign", lambda x: x / (1 + np.abs(x))),
    **plain("erf", special.erf, options="<false>"),
    **plain("erfc", special.erfc),
    **plain("erfinv", special.erfinv, inputs=UNIT),
    **plain("i0", special.i0),
    **plain("i1", special.i1),
    **plain("digamma", special.digamma, inputs=uniform((0.5, 50))),
    **plain("lgamma_stirling", special.gammaln, inputs=uniform((3, 50)), dtypes=NARROW),
    "exp_fast": call("exp", lambda x: np.exp(x), options="<true>"),
    "exp_unclamped": Case(
        "exp_tile_init<true, 0x3F800000, InputClamping::None>(); exp_tile<true, false, InputClamping::None>(0);",
        lambda x: np.exp(x),
        uniform((-8, 0.5)),
    ),
    "erf_fast": call("erf", lambda x: special.erf(x), options="<true>"),
    **{
        f"{name}_fast": Case(
            on_math(
                "SFPU_UNARY_INIT_FN(sqrt, sfpu::sqrt_init, (true));"
                f"SFPU_UNARY_CALL(DST_SYNC_MODE, WIDE, calculate_{name}, (true, 8, WIDE, false), 0, VectorMode::RC);"
            ),
            lambda x, *, power=power: x**power,
            POSITIVE,
            error=0.001,
        )
        for name, power in (("sqrt", 0.5), ("rsqrt", -0.5))
    },
    "tanh_fast": call("tanh", lambda x: np.tanh(x), options="<true>"),
    "gelu_fast": call("gelu", gelu, options="<true>"),
    "sigmoid_fast": Case(
        "sigmoid_tile_init<true>(); sigmoid_tile<VectorMode::RC, true>(0);", lambda x: special.expit(x)
    ),
    "recip_fast": call(
        "recip",
        lambda x: 1 / x,
        options="<WIDE ? ReciprocalDestAcc::FP32 : ReciprocalDestAcc::BF16, ReciprocalApproxMode::Approximate>",
    ),
    "log_with_base": call("log_with_base", lambda x: np.log10(x), 1 / np.log(10), inputs=POSITIVE),
    "power": call("power", lambda x: x**1.5, 1.5, inputs=POSITIVE),
    "rpow": call("rpow", lambda x: 3**x, 3),
    "rdiv": call("rdiv", lambda x: 3 / x, 3),
    "elu": call("elu", lambda x: elu(x, Q), Q),
    "celu": call("celu", lambda x: np.where(x > 0, x, 2 * np.expm1(x / 2)), 2, 0.5),
    "selu": call("selu", lambda x: 1.25 * elu(x, 1.5), 1.25, 1.5),
    "xielu": call("xielu", lambda x: np.where(x > 0, Q * x * x, P * (np.expm1(x) - x)) + x / 2, Q, P),
    "softplus": call("softplus", softplus, 1, 1, 20),
    "softcap": call("softcap", lambda x: 2 * np.tanh(x / 2), 2, 0.5, chips=BLACKHOLE),
    "polygamma": call("polygamma", lambda x: special.polygamma(1, x), 1, 1, inputs=uniform((0.5, 20))),
    "fmod": Case(f"fmod_tile_init({bits(2)}, {bits(0.5)}); fmod_tile(0);", lambda x: np.fmod(x, 2)),
    "remainder": Case(f"remainder_tile_init({bits(2)}, {bits(0.5)}); remainder_tile(0);", lambda x: x % 2),
    "div_binary": of_two("div_binary", lambda x, y: x / y),
    "power_binary": of_two("power_binary", lambda x, y: x**y, inputs=uniform((0.1, 8), (-3, 3))),
    "atan2": of_two("atan2_binary", lambda y, x: np.arctan2(y, x)),
    "fmod_binary": of_two("fmod_binary", lambda x, y: np.fmod(x, y), inputs=uniform((-8, 8), (1, 3))),
    "remainder_binary": of_two("remainder_binary", lambda x, y: x % y, inputs=uniform((-8, 8), (1, 3))),
    "xlogy": of_two("xlogy_binary", lambda x, y: x * np.log(y), inputs=uniform((-1, 1), (0.01, 50))),
    "logaddexp": of_two("logaddexp_binary", lambda x, y: np.logaddexp(x, y)),
    "logaddexp2": of_two("logaddexp2_binary", lambda x, y: np.logaddexp2(x, y)),
    "logsigmoid": of_two(
        "logsigmoid", lambda x: -softplus(-x), inputs=lambda rng: [x := rng.uniform(-8, 8, (32, 32)), np.exp(-x), x, x]
    ),
    "clamped_silu_glu": of_two(
        "clamped_silu_glu",
        lambda g, u: silu(np.minimum(g, 10)) * np.clip(u, -10, 10),
        inputs=uniform((-12, 12)),
        chips=BLACKHOLE,
    ),
    "situ_glu": of_two(
        "situ_glu", lambda g, u: 4 * np.tanh(g / 4) * special.expit(g) * 25 * np.tanh(u / 25), chips=BLACKHOLE
    ),
    "addcdiv": of_three("addcdiv", lambda a, b, c: a + P * b / c, P),
    "snake_beta": of_three("snake_beta", lambda x, a, b: x + np.sin(a * x) ** 2 / b, inputs=uniform((-2, 2), (0.5, 2))),
    "cdf": Case(
        on_math("SFPU_UNARY_INIT(unused); each_vector([](vFloat x) { return sfpu::_calculate_cdf_appx_(x); });"),
        lambda x: special.ndtr(x),
    ),
    "older_tanh_derivative": direct(
        "_calculate_tanh_derivative_<false, 1, 8>", lambda t: 1 - t * t, "8", inputs=UNIT, error=1e-7
    ),
    "older_zero_test": direct(
        "_calculate_zero_comp_<false, SfpuType::equal_zero>", lambda x: x == 0, "8", inputs=SMALL
    ),
}

# What each approximation may be out by, in bfloat16 and in float32, beyond the dtype's own rounding. A function that
# rounds along the way may lose one more place.
ERRORS = {
    **dict.fromkeys(
        [
            "addcdiv",
            "atan2",
            "atanh",
            "celu",
            "elu",
            "gelu",
            "fmod_binary",
            "gelu_tanh",
            "logaddexp",
            "logaddexp2",
            "power_binary",
            "rdiv",
            "selu",
            "remainder_binary",
            "snake_beta",
            "tanhshrink",
        ],
        (2**-7, 2**-20),
    ),
    # tt-metal's files have no better version of these for float32.
    **dict.fromkeys(["cdf", "erfc", "erfinv", "logsigmoid", "xlogy"], (2**-6, 2**-7)),
    **dict.fromkeys(["gelu_derivative", "tanh_derivative"], (0, 2**-7)),
    **dict.fromkeys(["recip_fast", "erf_fast"], (0.0056, 0.0056)),  # the bound of SFPARECIP
    "softcap": (0, 0.002),
    "situ_glu": (0, 0.004),
    "i0": (0, 2e-6),
    "digamma": (0, 2e-5),
    "softplus": (0, 5e-5),
    "exp_fast": (0.04, 0.04),
    "exp_unclamped": (0.04, 0.04),
    "tanh_fast": (0.019, 0.019),
    "gelu_fast": (0.024, 0.024),
    "sigmoid_fast": (0.12, 0.12),
}
APPROXIMATE = {name: case._replace(error=ERRORS.get(name, case.error)) for name, case in APPROXIMATE.items()}
