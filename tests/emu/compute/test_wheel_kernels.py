"""Tenstorrent's own compute kernels give numpy's answers. Those without vector code do so on real ttnn too."""

import numpy as np
import pytest

from tests import rig, ttsim
from tests.emu.compute.cases import corner, distance
from tests.emu.compute.programs import stored
from tests.emu.compute.wheel import OneCore
from xbench.hardware.program import Compute

pytestmark = pytest.mark.rig

COMPUTE = "device/kernels/compute"


def normal(*counts):
    rng = np.random.default_rng(0)
    return [stored(rng.normal(size=(count, 32, 32)), "bfloat16").astype(np.float64) for count in counts]


def scaler(value):
    tile = np.zeros((1, 32, 32))
    tile[:, ::16] = value
    return tile


def chain(init, call, *flags):
    return {"defines": {"SFPU_OP_CHAIN_0": f"{init}; {call};", **dict.fromkeys(flags, "1")}}


def exp():
    (x,) = normal(2)
    fields = chain("exp_tile_init()", "exp_tile(0)", "SFPU_OP_EXP_INCLUDE")
    return OneCore(f"eltwise/unary/{COMPUTE}/eltwise_sfpu.cpp", {0: x}, {2: np.exp(x)}, fields, (2,))


def typecast_of_exact_floats():
    x = np.random.default_rng(0).integers(-(2**23), 2**23, (2, 32, 32)).astype(np.float64)
    formats = "<(uint32_t)DataFormat::Float32, (uint32_t)DataFormat::Int32>"
    fields = chain(f"typecast_tile_init{formats}()", f"typecast_tile{formats}(0)", "SFPU_OP_TYPECAST_INCLUDE")
    config, dtypes = Compute(fp32_accumulation=True, unpack_to_dest=(0,)), {0: "float32", 2: "int32"}
    path = f"eltwise/unary/{COMPUTE}/eltwise_sfpu.cpp"
    return OneCore(path, {0: x}, {2: x}, fields, (2,), tolerance=0, config=config, dtypes=dtypes)


def rms_norm():
    x, gamma, beta = normal(4, 4, 4)
    squares = np.array([corner((np.hstack(x) ** 2).sum(1, keepdims=True))])
    normed = x / np.sqrt(squares[:, :, :1] / 128 + 0.25) * gamma[:, :1] + beta[:, :1]
    inputs = {0: x, 1: squares, 2: gamma, 3: beta, 4: np.full((1, 32, 32), 0.25), 5: scaler(1 / 128)}
    path = f"normalization/rmsnorm_distributed/{COMPUTE}/rmsnorm_post_allgather.cpp"
    return OneCore(path, inputs, {14: normed}, {"compile_args": (4, 2, 1, 1, 1, 0)}, (1,), {8: 1, 10: 1, 12: 4, 13: 4})


def sums_of_squares():
    (x,) = normal(8)
    sums = np.array([corner((np.hstack(row) ** 2).sum(1, keepdims=True)) for row in (x[:4], x[4:])])
    path = f"experimental/transformer/fused_distributed_rmsnorm/{COMPUTE}/rmsnorm_pre_allgather.cpp"
    return OneCore(path, {0: x, 1: scaler(1)}, {3: sums}, {"compile_args": (0, 1, 2, 3, 4, 2)}, (2,), {2: 1})


def tilize():
    (x,) = normal(5)
    path = f"data_movement/tilize/{COMPUTE}/tilize.cpp"
    return OneCore(path, {0: np.hstack(x)}, {1: x}, {"compile_args": (0, 1, 1, 5)}, tolerance=0)


def untilize():
    (x,) = normal(6)
    path = f"data_movement/untilize/{COMPUTE}/untilize.cpp"
    return OneCore(path, {0: x}, {1: np.hstack(x)}, {"compile_args": (1, 6, 0, 1)}, tolerance=0)


def transpose():
    (x,) = normal(3)
    return OneCore("../kernel/compute/transpose_wh.cpp", {0: x}, {16: x.swapaxes(1, 2)}, {"compile_args": (3,)})


def batched_matmul():
    a, b = normal(4, 4)
    fields = {"compile_args": (2, 1, 2, 1), "named_args": {"cb_in0": 0, "cb_in1": 1, "cb_out": 16}}
    return OneCore(f"matmul/{COMPUTE}/bmm.cpp", {0: a, 1: b}, {16: (a @ b).reshape(2, 2, 32, 32).sum(1)}, fields)


def rotary_embedding():
    x, cos, sin = normal(2, 2, 2)
    inputs = {0: x, 1: x[::-1], 2: cos, 3: sin, 4: np.full((1, 32, 32), -1.0)}
    rotated = x * cos + np.array([-x[1], x[0]]) * sin
    path = f"experimental/transformer/rotary_embedding_hf/{COMPUTE}/rotary_embedding_hf.cpp"
    return OneCore(path, inputs, {8: rotated}, {"compile_args": (*range(9), 1, 2, 1)}, scratch={5: 1, 6: 1, 7: 1})


def add_a_scaled_product():
    a, b, c = normal(2, 2, 2)
    half = int(np.float32(0.5).view(np.uint32))
    path = f"eltwise/ternary/{COMPUTE}/ternary_addc_ops_fpu.cpp"
    return OneCore(path, {0: a, 1: b, 2: c}, {3: a + b * c / 2}, runtime_args=(2, 0, 0, half))


def gradient_of_tanh():
    gradient, x = normal(2, 2)
    path = f"eltwise/unary_backward/{COMPUTE}/eltwise_bw_tanh.cpp"
    return OneCore(path, {0: gradient, 1: x}, {2: gradient * (1 - np.tanh(x) ** 2)}, runtime_args=(2,))


WITH_VECTOR_CODE = [exp, typecast_of_exact_floats, rms_norm, rotary_embedding, add_a_scaled_product, gradient_of_tanh]
WITHOUT = [tilize, untilize, transpose, batched_matmul]


@pytest.mark.parametrize("case", [*WITH_VECTOR_CODE, sums_of_squares, *WITHOUT], ids=lambda case: case.__name__)
def test_the_emulator_gives_numpys_answer(emu_with_wheel, case):
    kernel = case()
    for index, actual in kernel.run(emu_with_wheel).items():
        assert distance(actual, kernel.outputs[index]) <= kernel.tolerance


@pytest.mark.parametrize("case", WITHOUT, ids=lambda case: case.__name__)
def test_real_ttnn_gives_the_same_bits(emu_with_wheel, on_ttsim, case):
    def digests(device):
        return [ttsim.digest(values) for values in case().run(device).values()]

    assert digests(emu_with_wheel) == on_ttsim(lambda: digests(rig.shared_device()))
