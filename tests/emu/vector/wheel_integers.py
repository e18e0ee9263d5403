"""tt-metal's vector functions of integers, and its conversions."""

import numpy as np

from tests.emu.vector.bench import Case, bits, uniform, whole
from tests.emu.vector.wheel_floats import RELATIONS

ANY, MODEST, SMALL = whole((-(2**31) + 1, 2**31)), whole((-30000, 30000)), whole((-3, 4))
UNSIGNED, SHORT = whole((0, 2**32)), whole((0, 2**16))
DIVISIONS = whole((-(2**31) + 1, 2**31), (1, 70000))
INT = "<DataFormat::Int32>"
FORMATS = {"float32": "Float32", "bfloat16": "Float16_b", "int32": "Int32", "uint32": "UInt32", "uint16": "UInt16"}


def case(init, call, expect, inputs=ANY, dtype="int32", **rest):
    return Case(f"{init}(); {call};", expect, inputs, (dtype,), **rest)


def wrapped(values):
    return values.astype(np.int32)


def of_two(name, expect, inputs=ANY, init=None, options="", **rest):
    return case(init or f"{name}_tile_init", f"{name}_tile{options}(0, 1, 0)", expect, inputs, **rest)


def comparisons(name, holds):
    return {
        f"{name}z_int32": case(f"{name}z_tile_init", f"{name}z_tile_int32(0)", lambda x: holds(x, 0), SMALL),
        f"unary_{name}_int32": case(
            f"unary_{name}_tile_init", f"unary_{name}_tile_int32(0, 2)", lambda x: holds(x, 2), SMALL
        ),
        f"{name}_int": of_two(f"{name}_int", lambda x, y: holds(x, y), SMALL, f"{name}_int_tile_init{INT}", INT),
        f"{name}_int_far_apart": of_two(
            f"{name}_int", lambda x, y: holds(x, y), ANY, f"{name}_int_tile_init{INT}", INT
        ),
    }


def bitwise(name, function):
    return {
        f"bitwise_{name}": case(
            f"bitwise_{name}_tile_init", f"bitwise_{name}_tile{INT}(0, 0x12345)", lambda x: function(x, 0x12345)
        ),
        f"bitwise_{name}_binary": of_two(
            f"bitwise_{name}_binary", lambda x, y: function(x, y), ANY, "binary_bitwise_tile_init", INT
        ),
    }


def typecast(source, target, expect, inputs):
    formats = f"<(uint32_t)DataFormat::{FORMATS[source]}, (uint32_t)DataFormat::{FORMATS[target]}>"
    code = case(f"typecast_tile_init{formats}", f"typecast_tile{formats}(0)", expect, inputs, source, result=target)
    return {f"{source}_to_{target}": code}


def shift(name, expect):
    return of_two(f"binary_{name}_shift", expect, whole((-(2**31), 2**31), (0, 32)), "binary_shift_tile_init", INT)


def with_scales(values):
    """Integers in the first register, and the float32 0.25 in the rest."""
    return lambda rng: np.concatenate([values(rng)[:1], np.full((3, 32, 32), np.float32(0.25).view(np.int32))])


SHORTS = "<DataFormat::UInt16>"

INTEGERS = {
    **{name: each for relation in RELATIONS.items() for name, each in comparisons(*relation).items()},
    **bitwise("and", np.bitwise_and),
    **bitwise("or", np.bitwise_or),
    **bitwise("xor", np.bitwise_xor),
    "bitwise_not": case("bitwise_not_tile_init", "bitwise_not_tile(0)", lambda x: ~x),
    "abs_int32": case("abs_tile_init", "abs_tile_int32(0)", lambda x: np.abs(x)),
    "negative_int32": case("negative_tile_init", "negative_tile_int32(0)", lambda x: -x),
    "signbit_int32": case("signbit_tile_int32_init", "signbit_tile_int32(0)", lambda x: x < 0),
    "relu_int32": case("relu_tile_init", "relu_tile_int32(0)", lambda x: np.maximum(x, 0)),
    "clamp_int32": case("clamp_tile_init", "clamp_tile_int32(0, -70000, 5)", lambda x: np.clip(x, -70000, 5)),
    "unary_max_int32": case("unary_max_int32_tile_init", "unary_max_int32_tile(0, -5)", lambda x: np.maximum(x, -5)),
    "unary_min_uint32": case(
        "unary_min_uint32_tile_init",
        "unary_min_uint32_tile(0, 3u << 30)",
        lambda x: np.minimum(x, 3 << 30),
        UNSIGNED,
        "uint32",
    ),
    "add_unary_int32": case(
        "binop_with_scalar_tile_init", "add_unary_tile_int32(0, 77777)", lambda x: wrapped(x + 77777)
    ),
    "rsub_unary_int32": case("rsub_unary_int32_tile_init", "rsub_unary_int32_tile(0, 9)", lambda x: wrapped(9 - x)),
    "left_shift": case("left_shift_tile_init", f"left_shift_tile{INT}(0, 5)", lambda x: wrapped(x << 5)),
    "right_shift": case("right_shift_tile_init", f"right_shift_tile{INT}(0, 5)", lambda x: x >> 5),
    "fill_int": case("fill_tile_init", f"fill_tile_int{INT}(0, 123456)", lambda: 123456),
    "add_int": of_two("add_int", lambda x, y: wrapped(x + y), options=INT),
    "sub_int": of_two("sub_int", lambda x, y: wrapped(x - y), options=INT),
    "rsub_int": of_two("rsub_int", lambda x, y: wrapped(y - x), options=INT),
    "mul_int": of_two("mul_int", lambda x, y: wrapped(x * y), init=f"mul_int_tile_init{INT}", options=INT),
    "div_int32": of_two("div_int32", lambda x, y: x / y, DIVISIONS, result="float32"),
    "div_int32_floor": of_two("div_int32_floor", lambda x, y: x // y, DIVISIONS),
    "div_int32_trunc": of_two("div_int32_trunc", lambda x, y: np.sign(x) * (np.abs(x) // y), DIVISIONS),
    "remainder_int32": of_two("remainder_int32", lambda x, y: x % y, DIVISIONS),
    "fmod_int32": of_two("fmod_int32", lambda x, y: np.fmod(x, y), DIVISIONS),
    "gcd": of_two("gcd", lambda x, y: np.gcd(x, y)),
    "lcm": of_two("lcm", lambda x, y: np.lcm(x, y), MODEST),
    "binary_max_int32": of_two("binary_max_int32", lambda x, y: np.maximum(x, y)),
    "binary_min_uint32": of_two("binary_min_uint32", lambda x, y: np.minimum(x, y), UNSIGNED, dtype="uint32"),
    "binary_left_shift": shift("left", lambda x, y: wrapped(x << y)),
    "binary_right_shift": shift("right", lambda x, y: x >> y),
    "binary_logical_right_shift": shift("logical_right", lambda x, y: wrapped((x & 0xFFFF_FFFF) >> y)),
    "add_uint16": of_two("add_int", lambda x, y: (x + y) % 2**16, SHORT, options=SHORTS, dtype="uint16"),
    "mul_uint16": of_two(
        "mul_int", lambda x, y: x * y % 2**16, SHORT, f"mul_int_tile_init{SHORTS}", SHORTS, dtype="uint16"
    ),
    "eqz_uint16": case("eqz_tile_init", "eqz_tile_uint16(0)", lambda x: x == 0, whole((0, 3)), "uint16"),
    **typecast("float32", "int32", lambda x: np.trunc(x), uniform((-1e9, 1e9))),
    **typecast("float32", "uint32", lambda x: np.trunc(x), uniform((0, 4e9))),
    **typecast("int32", "float32", lambda x: x, ANY),
    **typecast("uint32", "float32", lambda x: x, UNSIGNED),
    **typecast("bfloat16", "uint16", lambda x: x, whole((0, 32000))),
    **typecast("uint16", "bfloat16", lambda x: x, SHORT),
    "quant": Case(
        f"quant_tile_init({bits(3)}); quant_tile(0, 1, 0);",
        lambda x, scale: x * scale + 3,
        whole((-10, 10), (1, 9)),
        ("float32",),
        "int32",
    ),
    "dequant": Case(
        f"dequant_tile_init({bits(-3)}); dequant_tile(0, 1, 0);",
        lambda x: (x - 3) / 4,
        with_scales(whole((-127, 128))),
        ("int32",),
        "float32",
    ),
}
