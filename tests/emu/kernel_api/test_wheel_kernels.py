"""Tenstorrent's own kernels, read unchanged from the rig's ttnn wheel, give the same outputs on the emulator."""

import hashlib

import numpy as np
import pytest

from tests import rig
from xbench.hardware.arrays import numpy_dtype
from xbench.hardware.program import READER, WRITER, CircularBuffer, Kernel, Program, Semaphore
from xbench.hardware.tensors import Core, Sharding, TensorSpec

pytestmark = pytest.mark.rig

ONE = (Core(0, 0),)
TWO = (Core(0, 0), Core(1, 0))
TILE = 2048
UNARY = "eltwise/unary/device/kernels/dataflow"
SHARDED = "data_movement/sharded/device/kernels/dataflow"


def kernel(path, config, compile_args, runtime_args, defines=None):
    """`runtime_args` has one list for each core of the first row."""
    wheel = next(rig.RIG.glob("lib/python3*/site-packages/ttnn"))
    source = wheel / "ttnn/cpp/ttnn/operations" / path
    per_core = {Core(x, 0): tuple(args) for x, args in enumerate(runtime_args)}
    return Kernel(
        source.stem,
        source,
        hashlib.sha256(source.read_bytes()).hexdigest(),
        config,
        tuple(per_core),
        defines=defines or {},
        compile_args=tuple(compile_args),
        runtime_args=per_core,
        include_paths=(wheel, wheel / "ttnn", wheel / "ttnn/cpp"),
    )


def page_writer(out, pages):
    return kernel(
        f"{UNARY}/writer_unary_interleaved_start_id.cpp", WRITER, [0, *out.accessor], [[out.address, pages, 0]]
    )


def random(spec):
    return np.random.default_rng(0).integers(0, 200, spec.shape).astype(numpy_dtype(spec.dtype))


def tiles(name, shape, **where):
    return TensorSpec(name, shape, "bfloat16", "tile", **where)


def by_tile(values):
    rows, columns = values.shape
    return values.reshape(rows // 32, 32, columns // 32, 32)


# Each case gives its tensors, the inputs' values, the expected outputs, and a function from placements to a Program.


def backwards_copy():
    specs = [tiles("x", (160, 32)), tiles("out", (160, 32), memory="l1")]
    x = random(specs[0])

    def program(info, x, out):
        path = f"{UNARY}/reader_unary_interleaved_start_id.cpp"
        reader = kernel(path, READER, x.accessor, [[x.address, 5, 4]], {"BACKWARDS": "1"})
        return Program((reader, page_writer(out, 5)), (CircularBuffer("c", 0, 2, TILE, "bfloat16", ONE),))

    return specs, {"x": x}, {"out": by_tile(x)[::-1].reshape(x.shape)}, program


def rows_into_width_shards():
    shards = Sharding("width", (6, 16), TWO)
    specs = [TensorSpec("x", (12, 16), "uint32"), TensorSpec("out", (6, 32), "uint32", memory="l1", sharding=shards)]
    x = random(specs[0])

    def program(info, x, out):
        kernels = [
            kernel(
                f"data_movement/copy/device/kernels/{role}_unary_stick_start_id.cpp",
                config,
                [0, 0, *tensor.accessor],
                [[tensor.address, 64, 3, first, 2] for first in (0, 3)],
            )
            for role, config, tensor in (("reader", READER, x), ("writer", WRITER, out))
        ]
        return Program(tuple(kernels), (CircularBuffer("c", 0, 2, 64, "uint32", TWO),))

    return specs, {"x": x}, {"out": x.reshape(6, 32)}, program


def interleaved_to_sharded():
    specs = [tiles("x", (64, 128)), tiles("out", (64, 128), memory="l1", sharding=Sharding("width", (64, 64), TWO))]
    x = random(specs[0])

    def program(info, x, out):
        args = [[x.address, 2, 2, 0, 4, 4, first, 0] for first in (0, 2)]
        path = f"{SHARDED}/reader_unary_sharded_blocks_interleaved_start_id.cpp"
        cb = CircularBuffer("c", 0, 4, TILE, "bfloat16", TWO, tensor="out")
        return Program((kernel(path, READER, [0, 2, *x.accessor], args),), (cb,))

    return specs, {"x": x}, {"out": x}, program


def sharded_to_interleaved():
    specs = [tiles("x", (64, 128), memory="l1", sharding=Sharding("width", (64, 64), TWO)), tiles("out", (64, 128))]
    x = random(specs[0])

    def program(info, x, out):
        reader = kernel(f"{UNARY}/reader_unary_sharded.cpp", READER, [0], [[4], [4]])
        args = [[out.address, 2, 2, 2, 2, 4, 4, first, 0] for first in (0, 2)]
        path = f"{SHARDED}/writer_unary_sharded_blocks_interleaved_start_id.cpp"
        cb = CircularBuffer("c", 0, 4, TILE, "bfloat16", TWO, tensor="x")
        return Program((reader, kernel(path, WRITER, [0, *out.accessor], args)), (cb,))

    return specs, {"x": x}, {"out": x}, program


def transposed_tile_order():
    specs = [tiles("x", (64, 96)), tiles("out", (96, 64))]
    x = random(specs[0])

    def program(info, x, out):
        path = "data_movement/transpose/device/kernels/dataflow/reader_unary_transpose_wh_interleaved.cpp"
        reader = kernel(path, READER, x.accessor, [[x.address, 1, 2, 3, 6]])
        return Program((reader, page_writer(out, 6)), (CircularBuffer("c", 0, 2, TILE, "bfloat16", ONE),))

    return specs, {"x": x}, {"out": by_tile(x).transpose(2, 1, 0, 3).reshape(96, 64)}, program


def gather():
    specs = [TensorSpec(name, (4, width), "uint32") for name, width in (("x", 32), ("index", 16), ("out", 16))]
    x, index = random(specs[0]), random(specs[1]) % 32

    def program(info, x, index, out):
        path = "data_movement/gather/device/kernels/dataflow/gather_{}_rm_single_row_single_core.cpp"
        reader_args = [0, 1, 2, 4, 32, 16, 2, 4, 4, 4, *index.accessor]
        reader = kernel(path.format("reader"), READER, reader_args, [[index.address, 2, core, 64] for core in (0, 1)])
        writer_args = [0, 2, 4, 32, 16, 2, 4, 4, *x.accessor, *out.accessor]
        per_core = [[x.address, out.address, 2, core, 128, 64] for core in (0, 1)]
        cbs = tuple(CircularBuffer(f"c{i}", i, 1, size, "uint32", TWO) for i, size in enumerate((128, 64, 64)))
        return Program((reader, kernel(path.format("writer"), WRITER, writer_args, per_core)), cbs)

    return specs, {"x": x, "index": index}, {"out": np.take_along_axis(x, index.astype(int), 1)}, program


def move_behind_a_multicast_barrier():
    specs = [tiles("x", (192, 32)), tiles("out", (192, 32))]
    x = random(specs[0])

    def program(info, x, out):
        xs, y, cores = info.noc_x, info.noc_y[0], tuple(Core(x, 0) for x in range(3))
        others = [xs[1], y, xs[2], y, 2, *[0] * 10, 1]
        args = [[x.address, out.address, 2 * core, 2, 0, xs[0], y, 2, int(core == 0), *others] for core in range(3)]
        path = "data_movement/move/device/kernels/dataflow/move_interleaved_with_overlap.cpp"
        mover = kernel(path, READER, [0, *x.accessor, *out.accessor], args)
        return Program((mover,), (CircularBuffer("c", 0, 2, TILE, "bfloat16", cores),), (Semaphore(0, 0, cores),))

    return specs, {"x": x}, {"out": x}, program


def repeat_rows():
    specs = [TensorSpec("x", (2, 3, 16), "uint32"), TensorSpec("out", (2, 6, 16), "uint32")]
    x = random(specs[0])

    def program(info, x, out):
        path = "data_movement/repeat/codegen/kernels/reader_repeat_higherdim_rm.cpp"
        reader = kernel(path, READER, [64, 64, 24, 2, 1, 3, 4, *x.accessor], [[x.address, 12, 0]])
        path = "data_movement/slice/device/kernels/dataflow/strided_slice_writer_rm_interleaved.cpp"
        writer = kernel(path, WRITER, [64, *out.accessor], [[out.address, 12]])
        return Program((reader, writer), (CircularBuffer("c", 24, 8, 64, "uint32", ONE),))

    return specs, {"x": x}, {"out": np.tile(x, (1, 2, 1))}, program


def concatenate_shards():
    specs = [
        TensorSpec(name, (8, width), "uint32", memory="l1", sharding=Sharding("height", (4, width), TWO))
        for name, width in (("a", 16), ("b", 32), ("out", 48))
    ]
    a, b = random(specs[0]), random(specs[1])

    def program(info, a, b, out):
        path = "data_movement/concat/device/kernels/dataflow/reader_s2s_tensor_concat.cpp"
        reader = kernel(path, READER, [16, 64, 192, 2, 0, 0, 1], [[1, 4, 0, 0, 0, 2, 4, 64, 0, 0]] * 2)
        cbs = tuple(
            CircularBuffer(spec.name, index, 4, spec.page_bytes, "uint32", TWO, tensor=spec.name)
            for spec, index in zip(specs, (0, 1, 16), strict=True)
        )
        return Program((reader,), cbs)

    return specs, {"a": a, "b": b}, {"out": np.hstack([a, b])}, program


def non_zero_indices():
    x = np.zeros((3, 16), np.uint32)
    x[[0, 0, 1, 2], [3, 15, 0, 7]] = 9
    specs = [
        TensorSpec("x", x.shape, "uint32"),
        TensorSpec("count", (1, 8), "uint32"),
        TensorSpec("found", (1, 16), "uint32"),
    ]

    def program(info, x, count, found):
        path = "data_movement/non_zero_indices/device/kernels/dataflow/non_zero_indices_sc_reader.cpp"
        args = [x.address, count.address, found.address, 64, 3, 16, 64, 1, 1, 3]
        reader = kernel(
            path, READER, [0, 1, 2, *x.accessor, *count.accessor, *found.accessor], [args], {"NUM_BYTES": "4"}
        )
        return Program((reader,), tuple(CircularBuffer(f"c{i}", i, 2, 64, "uint32", ONE) for i in range(3)))

    return specs, {"x": x}, {"found": np.argwhere(x[None, None]).astype(np.uint32).reshape(1, 16)}, program


CASES = [
    backwards_copy,
    rows_into_width_shards,
    interleaved_to_sharded,
    sharded_to_interleaved,
    transposed_tile_order,
    gather,
    move_behind_a_multicast_barrier,
    repeat_rows,
    concatenate_shards,
    non_zero_indices,
]


@pytest.mark.parametrize("device_name", ["emu", "ttnn_device"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_both_devices_give_numpys_answer(request, case, device_name):
    device = request.getfixturevalue(device_name)
    specs, inputs, expected, program = case()
    memory = device.allocate(specs)
    for spec in specs:
        memory.write(spec.name, inputs.get(spec.name, np.full(spec.shape, 255, numpy_dtype(spec.dtype))))
    device.launch(program(device.info, **memory.placements))
    for name, values in expected.items():
        assert memory.read(name).tobytes() == values.tobytes(), name
