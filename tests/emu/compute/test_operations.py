"""The matrix unit and the packer against numpy."""

import numpy as np
import pytest

from tests.emu.compute.cases import CASES, SETTINGS, Bench, Case, Setting, distance, held, works
from tests.emu.compute.programs import stored
from xbench.hardware.program import Compute

BFLOAT16, WIDE = SETTINGS[:2]
# As a share of the largest value. Anything structurally wrong is near 1.
TOLERANCES = dict(zip(SETTINGS, (0.015, 0.008, 0.05, 0.01, 0.02, 0.008), strict=True))


@pytest.mark.parametrize(
    ("setting", "name"), [(setting, name) for setting in SETTINGS for name in CASES if works(setting, name)], ids=str
)
def test_operation(emu, tmp_path, setting, name):
    bench = Bench(emu, tmp_path, setting)
    # Float32 loses bits on its way in, so keep it clear of ReLU's threshold.
    bench.values["a"][np.abs(bench.values["a"] - 0.5) < 0.01] = 0.25
    if name == "reduce_sum_scalar":  # a sum that nearly cancels has no useful relative error
        bench.values["a"] = np.abs(bench.values["a"])
    lossless = (
        CASES[name].exact
        and setting.inputs != "float32"
        and not (name in ("tilize", "fast_tilize") and setting.output == "bfloat8_b")
    )
    assert distance(bench.run(name), bench.expect(name)) <= (0 if lossless else TOLERANCES[setting])


def test_each_fidelity_is_more_accurate_than_the_last(emu, tmp_path):
    errors = []
    for fidelity in ("LoFi", "HiFi2", "HiFi3", "HiFi4"):
        bench = Bench(emu, tmp_path, Setting("bfloat16", "float32", Compute(fidelity, True)), {"mul": CASES["mul"]})
        errors.append(distance(bench.run("mul"), bench.expect("mul")))
    assert errors[0] > errors[1] > errors[2] > errors[3] == 0


@pytest.mark.parametrize("setting", [setting for setting in SETTINGS if setting.inputs != "bfloat8_b"], ids=str)
@pytest.mark.parametrize("spread", [1, 12])
def test_a_matmul_on_the_hosts_floats_gives_the_bits_of_the_chips_own_arithmetic(emu, tmp_path, setting, spread):
    """One tiny column keeps a whole tile off the host's floats, and has no part in any other column's results."""
    bench, rng = Bench(emu, tmp_path, setting), np.random.default_rng(spread)
    for name in "ab":
        shape = bench.values[name].shape
        bench.values[name] *= 2.0 ** rng.integers(-spread, spread, shape) * (rng.random(shape) > 0.1)
    on_the_host = bench.run("matmul")
    bench.values["b"][..., ::16] = 2.0**-120
    others = np.arange(32) % 16 > 0
    assert np.array_equal(bench.run("matmul")[..., others], on_the_host[..., others])


def test_16_bit_accumulation_loses_small_terms(emu, tmp_path):
    totals = []
    for setting in (BFLOAT16, WIDE):
        bench = Bench(emu, tmp_path, setting)
        bench.values["a"][:], bench.values["b"][:] = 1, 2.0**-10
        bench.values["b"][0] = 1
        totals.append(bench.run("matmul")[0, 0, 0])
    assert totals == [32, 32 + 96 / 1024]


def test_zero_times_anything_is_zero_and_the_rest_stays_wrong(emu, tmp_path):
    bench = Bench(emu, tmp_path, WIDE)
    bench.values["a"][:, :, 5] = 0
    clean = bench.run("matmul")
    bench.values["b"][:, 5] = np.nan
    assert np.array_equal(bench.run("matmul"), clean)
    bench.values["a"][0, 3, 5] = 1
    assert not np.isfinite(bench.run("matmul")[0, 3]).any()


@pytest.mark.parametrize("setting", [BFLOAT16, WIDE], ids=str)
@pytest.mark.parametrize("name", ["add", "sub", "mul", "matmul", "reduce_sum_row", "reduce_sum_scalar"])
def test_infinities_keep_their_sign_and_never_make_a_nan(emu, tmp_path, setting, name):
    bench = Bench(emu, tmp_path, setting)
    bench.values["b"][:] = 1
    for infinity in (np.inf, -np.inf):
        bench.values["a"][:, 0, 0] = infinity
        assert bench.run(name)[0, 0, 0] == infinity
    rng = np.random.default_rng(0)
    for operand in (bench.values["a"], bench.values["b"]):
        operand[:] = rng.choice([np.inf, -np.inf, np.nan, 3e38, -3e38, 0, 1, -1], operand.shape)
    assert not np.isnan(bench.run(name)).any()


@pytest.mark.parametrize(("dtype", "wide"), [("uint16", False), ("uint32", True), ("int32", True)])
@pytest.mark.slow
def test_integers_can_be_moved(emu, tmp_path, dtype, wide):
    bench = Bench(emu, tmp_path, Setting(dtype, dtype, Compute(fp32_accumulation=wide)))
    for name in ("copy", "transpose", "tilize", "pack_untilize"):
        assert np.array_equal(bench.run(name), bench.expect(name)), name


def test_a_kernel_can_read_a_tiles_words(emu, tmp_path):
    code = held("copy_init(A);", "copy_tile(A, read_tile_value(B, 1, 2) == 0x3F803F80 ? 3 : 0, 0);")
    bench = Bench(emu, tmp_path, BFLOAT16, {"read": Case(code, lambda a, b, _: a[3:])})
    bench.values["b"][1, 0, 4:6] = stored([1, 1], "bfloat16")
    assert np.array_equal(bench.run("read"), bench.expect("read"))
