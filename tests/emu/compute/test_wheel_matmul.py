"""ttnn's own two-dimensional multicast matmul: its compute kernel, and its senders and receivers of both operands."""

import numpy as np
import pytest

from tests import rig, ttsim
from tests.emu.compute.cases import distance
from tests.emu.compute.programs import stored
from tests.emu.compute.wheel import wheel_kernel
from xbench.hardware.program import READER, WRITER, CircularBuffer, Compute, Program, Semaphore
from xbench.hardware.tensors import Core, TensorSpec

pytestmark = pytest.mark.rig

COLS, ROWS = 3, 2
# In tiles: a core's block, a step along the inner dimension, a sub-block, and the whole.
BLOCK_M, BLOCK_N, BLOCK_K, SUB_M, SUB_N = 2, 4, 2, 1, 2
M, N, K = ROWS * BLOCK_M, COLS * BLOCK_N, 4 * BLOCK_K
STEPS, SUB_TILES, SUBS_DOWN, SUBS_ACROSS = K // BLOCK_K, SUB_M * SUB_N, BLOCK_M // SUB_M, BLOCK_N // SUB_N
CORES = tuple(Core(x, y) for y in range(ROWS) for x in range(COLS))
TILE = 2048
NAMES = {"cb_in0": 0, "cb_in1": 1, "cb_bias": 3, "cb_out": 4, "cb_intermed0": 5, "cb_sparsity": 6}
NAMES |= {"cb_in0_sharded": 2, "cb_in0_transposed": 10, "num_active": 0, "bias_ntiles": BLOCK_N}
SILU = {"activation_type": 4, "activation_param0": 0, "activation_param1": 0, "activation_param2": 0}
# The output's strides: to the next tile, sub-block and block, across and down.
OUT_ARGS = (1, N, SUB_N, SUB_M * N, BLOCK_N, BLOCK_M * N, SUB_N, SUB_M, SUB_TILES, M * N)


def dataflow(name, config, defines, compile_args, runtime_args):
    path = f"matmul/device/kernels/dataflow/reader_bmm_tile_layout_{name}.cpp"
    fields = {"defines": defines, "compile_args": compile_args, "named_args": NAMES}
    return wheel_kernel(path, config, tuple(runtime_args), runtime_args=runtime_args, **fields)


def noc(info, x, y):
    return info.noc_x[x], info.noc_y[y]


def first_operand(info, a):
    sizes = (1, K, BLOCK_K, BLOCK_M * K, BLOCK_K, BLOCK_M, BLOCK_M * BLOCK_K, 0, 0, 0, 0, 0, STEPS, 1, 1)
    compile_args = (*sizes, 0, 1, COLS - 1, COLS - 1, M * K, 1, 1, 0, 0, 0, 1, 0, 0, *a.accessor, *a.accessor, 1)
    senders = {
        Core(0, y): (a.address, y * BLOCK_M * K, *noc(info, 1, y), *noc(info, COLS - 1, y), BLOCK_M, 0)
        for y in range(ROWS)
    }
    receivers = {core: noc(info, 0, core.y) for core in CORES if core.x}
    yield dataflow("in0_sender_padding", READER, {}, compile_args, senders)
    yield dataflow("in0_receiver", READER, {}, (BLOCK_M * BLOCK_K, STEPS, 1, 1, 0, 1, 1, 0), receivers)


def second_operand_and_output(info, b, bias, out, defines):
    across = (SUBS_ACROSS, SUBS_ACROSS, SUB_N, 0, 0)

    def corner(core):
        return out.address, core.y * BLOCK_M * N + core.x * BLOCK_N

    def sender(x):
        source = (b.address, x * BLOCK_N, *noc(info, x, ROWS - 1), *noc(info, x, 1), 0)
        return *source, *corner(Core(x, 0)), BLOCK_N, SUBS_DOWN, SUB_M, 0, *across, bias.address, x * BLOCK_N, 1

    sizes = (1, N, BLOCK_K * N, BLOCK_N, BLOCK_N, BLOCK_K, BLOCK_K * BLOCK_N, STEPS, 1, 1)
    compile_args = (*sizes, 2, 3, ROWS - 1, ROWS - 1, K * N, 1, 1, 0, 0, *OUT_ARGS, 1, 0, 0, 0)
    compile_args += (*b.accessor, *b.accessor, *out.accessor, *bias.accessor)
    senders = {Core(x, 0): sender(x) for x in range(COLS)}
    yield dataflow("in1_sender_writer_padding", WRITER, defines, compile_args, senders)
    compile_args = (BLOCK_K * BLOCK_N, STEPS, 1, 1, 2, 3, 1, *OUT_ARGS, BLOCK_N, 0, *out.accessor)
    receivers = {
        core: (*noc(info, core.x, 0), *corner(core), SUBS_DOWN, SUBS_DOWN, SUB_M, 0, *across, 1, 1)
        for core in CORES
        if core.y
    }
    yield dataflow("in1_receiver_writer_padding", WRITER, defines, compile_args, receivers)


def program(info, flags, a, b, bias, out):
    defines = dict.fromkeys(flags, "1")
    first = (BLOCK_K, SUBS_DOWN, BLOCK_M * BLOCK_K, SUB_M * BLOCK_K)
    second = (SUBS_ACROSS, BLOCK_K * BLOCK_N, BLOCK_N)
    compute = wheel_kernel(
        "matmul/device/kernels/compute/bmm_large_block_zm_fused_bias_activation.cpp",
        Compute("HiFi2"),
        CORES,
        defines=defines,
        compile_args=(*first, *second, STEPS, 1, 1, SUB_M, SUB_N, SUB_TILES, 1, BLOCK_M * BLOCK_N, 0, 0, 0, 1),
        named_args=NAMES | SILU,
    )
    pages = {"cb_in0": 2 * BLOCK_M * BLOCK_K, "cb_in1": 2 * BLOCK_K * BLOCK_N, "cb_bias": BLOCK_N}
    pages |= {"cb_out": BLOCK_M * BLOCK_N, "cb_intermed0": BLOCK_M * BLOCK_N}
    # As in ttnn, the partial sums lie in the output's own buffer.
    shares = {"cb_intermed0": "cb_out"}
    cbs = [
        CircularBuffer(name, NAMES[name], count, TILE, "bfloat16", CORES, shares=shares.get(name))
        for name, count in pages.items()
    ]
    kernels = (*first_operand(info, a), *second_operand_and_output(info, b, bias, out, defines), compute)
    return Program(kernels, tuple(cbs), tuple(Semaphore(number, 0, CORES) for number in range(4)))


def multiply(device, flags):
    """Gives the output, and what it should be."""
    shapes = {"a": (M, K), "b": (K, N), "bias": (1, N), "out": (M, N)}
    specs = [TensorSpec(name, (32 * high, 32 * wide), "bfloat16", "tile") for name, (high, wide) in shapes.items()]
    memory = device.allocate(specs)
    rng = np.random.default_rng(0)
    a, b, bias, _ = values = [stored(rng.normal(size=spec.shape), "bfloat16") for spec in specs]
    for spec, each in zip(specs, values, strict=True):
        memory.write(spec.name, each)
    device.launch(program(device.info, flags, **memory.placements))
    expect = a.astype(np.float64) @ b.astype(np.float64)
    if "FUSE_BIAS" in flags:
        expect += bias[0].astype(np.float64)
    if "SFPU_ACTIVATION" in flags:
        expect /= 1 + np.exp(-expect)
    return memory.read("out").astype(np.float64), expect


@pytest.mark.parametrize("flags", [(), ("FUSE_BIAS", "PACKER_L1_ACC", "SFPU_ACTIVATION")], ids=["plain", "fused"])
def test_the_emulator_gives_numpys_answer(emu_with_wheel, flags):
    assert distance(*multiply(emu_with_wheel, flags)) < 0.025


def test_real_ttnn_gives_the_same_bits(emu_with_wheel, on_ttsim):
    def digest(device):
        return ttsim.digest(multiply(device, ("FUSE_BIAS", "PACKER_L1_ACC"))[0])

    assert digest(emu_with_wheel) == on_ttsim(lambda: digest(rig.shared_device()))
