"""SFPI as kernels write it, on both chips."""

import numpy as np
import pytest

from tests.emu.vector.bench import API, SHAPE, Bench, Case, bench_for, excess, on_math, uniform, whole
from xbench.errors import CompileError, PointFailure

PRELUDE = API + on_math("""
#include "llk_math_eltwise_binary_sfpu_macros.h"
// The body has the registers' values as x, y and z, and gives the result.
#define EACH(Vector, ...) SFPU_UNARY_INIT(unused); _llk_math_eltwise_unary_sfpu_params_([] {                 \\
    constexpr auto layout = std::is_same_v<Vector, vFloat> ? sfpi::DataLayout::F32 : sfpi::DataLayout::I32;  \\
    for (int i = 0; i < 8; ++i, dst_reg++) {                                                                 \\
        Vector x = dst_reg[0].mode<layout>(), y = dst_reg[32].mode<layout>(), z = dst_reg[64].mode<layout>(); \\
        dst_reg[0].mode<layout>() = [&]() -> Vector { __VA_ARGS__; }();                                      \\
    } }, 0);
namespace ckernel::sfpu {
template <int kRows> void doubled(uint32_t times) {
    for (int i = 0; i < kRows; ++i, dst_reg++) dst_reg[0] = addexp(dst_reg[0], times);
}
void difference(uint32_t a, uint32_t b, uint32_t to) {
    for (int i = 0; i < 8; ++i) dst_reg[to * 32 + i] = vFloat(dst_reg[a * 32 + i]) - dst_reg[b * 32 + i];
}
}
""")
SMALL, MODEST, ANY = whole((-3, 4)), uniform((-4, 4)), whole((-(2**30), 2**30))
BLACKHOLE = ("p150",)


def floats(body, expect, inputs=MODEST, **rest):
    return Case(f"EACH(vFloat, {body})", expect, inputs, ("float32",), **rest)


def integers(body, expect, inputs=ANY, **rest):
    return Case(f"EACH(vInt, {body})", expect, inputs, ("int32",), **rest)


def doubled(faces, place):
    def expect(x):
        result = x.copy()
        result[place] *= 2
        return result

    call = f"SFPU_UNARY_CALL(DST_SYNC_MODE, DST_ACCUM_MODE, doubled, (8), 0, VectorMode::{faces}, 1);"
    return Case(f"SFPU_UNARY_INIT(unused); {call}", expect, dtypes=("float32",))


def pieces(x, ends, lines):
    slope, intercept = np.array(lines).T[:, np.searchsorted(ends, np.abs(x), "right")]
    return np.copysign(slope * np.abs(x) + intercept, x)


THREE_LINES = [(1, 0.25), (0.5, 0.75), (0, 1.5)]
SIX_LINES = [(i / 4, 3 - i / 2) for i in range(6)]


def tables(kind):
    return ", ".join(f"{kind}({slope:.3f}f, {intercept:.3f}f)" for slope, intercept in THREE_LINES)


CASES = {
    "arithmetic": floats("x += 2.5f * y; x *= -z; return 1 - x--", lambda x, y, z: 1 + (x + 2.5 * y) * z, SMALL),
    "constants": floats(
        "vConstFloatPrgm1 = 0.375f; return x * vConstFloatPrgm1 + vConst1 + sFloat16b(0.5f) + sFloat16a(0x4000)",
        lambda x: 0.375 * x + 3.5,
        SMALL,
    ),
    "l_reg": floats("l_reg[LRegs::LReg5] = x; TTI_SFPMULI(0x4040, 5, 0); return l_reg[LRegs::LReg5]", lambda x: 3 * x),
    "elseif": floats(
        "v_if (x < 0) { z = -1; } v_elseif (x == 0) { z = y; } v_elseif (x >= 3) {}"
        "v_else { z += x; } v_endif; return z",
        lambda x, y, z: np.select([x < 0, x == 0, x >= 3], [-1, y, z], z + x),
        SMALL,
    ),
    "nested": floats(
        "vFloat r; v_if (x > y) { r = 1; v_if (y > z) { r = 2; } v_endif; r *= 3; }v_else { r = z; } v_endif; return r",
        lambda x, y, z: np.where(x > y, np.where(y > z, 6, 3), z),
        SMALL,
    ),
    "logic": floats(
        "vFloat r = 0; v_if (x > 0 && (y <= 1 || !(z != 2))) { r = 1; } v_endif; return r",
        lambda x, y, z: (x > 0) & ((y <= 1) | (z == 2)),
        SMALL,
    ),
    "narrowing": integers(
        "vInt steps = 0; v_block { for (int i = 0; i < 5; ++i) { v_and(x > i); ++steps; } } v_endblock; return steps",
        lambda x: np.clip(x, 0, 5),
        whole((-2, 8)),
    ),
    "a copy keeps its value": floats(
        "vFloat old = x; v_if (y < 0) { x = z; } v_endif; return x - old",
        lambda x, y, z: np.where(y < 0, z - x, 0),
        SMALL,
    ),
    "a value outlives many others": floats(
        "vFloat held[] = {x, y}; volatile int which = 1; for (int i = 0; i < 999; ++i) z += 1; return held[which] + z",
        lambda _, y, z: y + z + 999,
        SMALL,
    ),
    "bits": integers(
        "return ((x & y) | (~z ^ 0x12345)) - (x << 1 & 0xFFFF) + 7",
        lambda x, y, z: ((x & y) | (~z ^ 0x12345)) - (x << 1 & 0xFFFF) + 7,
    ),
    "logical shift": integers("return vUInt(x) >> vUInt(y & 15) >> 1", lambda x, y: (x & 0xFFFF_FFFF) >> (y & 15) >> 1),
    "arithmetic shift": integers("return x >> 3", lambda x: x >> 3, chips=BLACKHOLE),
    "a comparison overflows": integers(
        "vInt r = 0; v_if (x < y) { r = 1; } v_endif; return r",
        lambda x, y: (x - y).astype(np.int32) < 0,
        whole((-(2**31), 2**31)),
    ),
    "leading zeros": integers("return lz(abs(x) | 1)", lambda x: 32 - np.frexp(np.abs(x) | 1)[1]),
    "fields": floats(
        "return copysgn(setexp(x, exexp(y) + 127), z)",
        lambda x, y, z: np.copysign(np.ldexp(np.frexp(x)[0], np.frexp(y)[1]), z),
    ),
    "extremes": floats(
        "return min(x, y) + max(y, z) + clamp(z, -1.0f, 2.0f)",
        lambda x, y, z: np.minimum(x, y) + np.maximum(y, z) + np.clip(z, -1, 2),
        SMALL,
    ),
    "round": floats("return sfpi::round(x)", lambda x: np.round(x)),
    "ties go away from zero": floats(
        "return convert<vFloat>(convert<vSMag16>(x * 0.5f, RoundMode::Nearest), RoundMode::Nearest)",
        lambda x: np.sign(x) * np.ceil(np.abs(x) / 2),
        SMALL,
    ),
    "from integers": integers("return as<vInt>(convert<vFloat>(x, RoundMode::Nearest))", lambda x: x, result="float32"),
    "polynomial": floats("return polynomial(x, 1.0f, 2.0f, 3.0f)", lambda x: 1 + 2 * x + 3 * x * x, SMALL),
    **{
        kind: floats(f"return lut(x, {tables(kind)})", lambda x: pieces(x, [1, 2], THREE_LINES))
        for kind in ("vLut8si", "vLut16si", "vLut32si")
    },
    "six pieces": floats(
        "return lut<LutMode::Fp16x6_HWM4>(x, vLut16ss(0.f, .25f), vLut16ii(3.f, 2.5f), vLut16ss(.5f, .75f),"
        "vLut16ii(2.f, 1.5f), vLut16ss(1.f, 1.25f), vLut16ii(1.f, .5f))",
        lambda x: pieces(x, [0.5, 1, 1.5, 2, 4], SIX_LINES),
        uniform((-6, 6)),
    ),
    "approx_exp": floats("return approx_exp(x)", lambda x: np.exp(x), uniform((0, 2)), error=0.016, chips=BLACKHOLE),
    "lanes": floats(
        "return subvec_shflshr1(x)",
        lambda x: np.pad(x.reshape(32, 2, 16), [(0, 0), (0, 0), (2, 0)])[..., :16].reshape(32, 32),
    ),
    "Wormhole shifts in what it last rotated": floats(
        "l_reg[LRegs::LReg0] = x; l_reg[LRegs::LReg1] = y; TTI_SFPSHFT2(0, 1, 2, 3); TTI_SFPNOP;"
        "TTI_SFPSHFT2(0, 0, 2, 4); TTI_SFPNOP; return l_reg[LRegs::LReg2]",
        lambda x, y: np.dstack([y.reshape(32, 2, 16)[..., 14:], x.reshape(32, 2, 16)[..., :14]]).reshape(32, 32),
        chips=("n150",),
    ),
    "all faces": doubled("RC", np.s_[:]),
    "top faces": doubled("R", np.s_[:16]),
    "left faces": doubled("C", np.s_[:, :16]),
    "first face": doubled("None", np.s_[:16, :16]),
    "binary": Case(
        "SFPU_BINARY_INIT(unused); SFPU_BINARY_CALL_NO_TEMPLATE_ARGS(DST_SYNC_MODE, WIDE,"
        " difference, 2, 1, 0, VectorMode::RC);",
        lambda _, y, z: z - y,
        dtypes=("float32",),
    ),
}
# What is left of x * x when its rounded value is taken away.
REMAINDERS = {
    "fused": "EACH(vFloat, return x * x - y)",
    "named": "EACH(vFloat, vFloat square = x * x; square -= y; return square)",
    "shared": "EACH(vFloat, vFloat square = x * x, rest = square - y; l_reg[LRegs::LReg0] = square; return rest)",
}
MISTAKES = {
    "SFPU_UNARY_CALL(DST_SYNC_MODE, WIDE, doubled, (8), 4, VectorMode::RC, 1);": "tile register 4 does not exist",
    "TTI_SFPPOPC(0, 0, 0, 0);": "SFPPOPC without SFPPUSHC",
    "for (int i = 0; i < 9; ++i) TTI_SFPPUSHC(0, 0, 0, 0);": "nested more than 8 deep",
    "lltt::replay(3, 1);": "slot 3 of the replay buffer, which nothing has recorded",
    "TTI_SFPLOADI(0, 3, 0);": "SFPLOADI has no mode 3 on Blackhole",
}


@pytest.fixture(scope="module")
def benches(emulators, tmp_path_factory):
    others = {name: Case(code, None) for name, code in (REMAINDERS | {code: code for code in MISTAKES}).items()}
    cases = {name: case._replace(code=on_math(case.code)) for name, case in (CASES | others).items()}
    return {
        chip: bench_for(emulators(chip), tmp_path_factory.mktemp(chip), "uint32", cases, PRELUDE, chip)
        for chip in ("p150", "n150")
    }


@pytest.mark.parametrize(("name", "chip"), [(name, chip) for name, case in CASES.items() for chip in case.chips])
def test_case(benches, name, chip):
    assert excess(benches[chip], name, CASES[name], CASES[name].dtypes[0]) <= 1
    assert benches[chip].counters["vector_instructions"] > 0


@pytest.mark.parametrize(("name", "remainder"), [("fused", 2**-24), ("named", 2**-24), ("shared", 0)])
def test_a_product_is_fused_only_if_a_sum_is_its_one_use(benches, name, remainder):
    values = np.ones(SHAPE, np.float32)
    values[0], values[1] = 1 + 2**-12, 1 + 2**-11
    assert (benches["p150"].run(name, values.view(np.uint32))[0].view(np.float32) == remainder).all()


@pytest.mark.parametrize("code", MISTAKES)
def test_a_mistake_is_named_with_its_line(benches, code):
    bench = benches["p150"]
    with pytest.raises(PointFailure, match=rf"{bench.source.name}:\d+\b.*{MISTAKES[code]}"):
        bench.run(code, np.zeros(SHAPE, np.uint32))


def test_wormhole_refuses_what_only_blackhole_has(emulators, tmp_path):
    bench = Bench(emulators("n150"), tmp_path, "uint32", {"recip": on_math("dst_reg[0] = approx_recip(dst_reg[0]);")})
    with pytest.raises(CompileError, match="approx_recip"):
        bench.run("recip", np.zeros(SHAPE, np.uint32))
