"""The same experiments and programs on the emulator and on real ttnn."""

import numpy as np
import pytest

import xbench
from tests import rig
from tests.devices.ttnn.programs import KERNELS, ORIGIN, WORKSPACE, content_digest
from xbench.backends import backend
from xbench.devices.settings import DeviceSettings
from xbench.hardware.arrays import numpy_dtype, poison, round_to_bfloat8
from xbench.hardware.program import READER, CircularBuffer, Compute, Kernel, Program
from xbench.hardware.tensors import Sharding, TensorSpec, tile_bytes

pytestmark = pytest.mark.rig


@pytest.mark.parametrize(("exp", "points"), [("layouts", 10), ("facts", 2)])
def test_data_movement_gives_the_same_output_digests(tmp_path, exp, points):
    real = rig.run(f"+exp={exp}", "-m", outputs=tmp_path / "real", workspace=WORKSPACE)
    assert [(row["status"], row["message"] or "") for row in real] == [("ok", "")] * points
    emulated = xbench.run(exp, "-m", device="emu", workspace=WORKSPACE, outputs=tmp_path / "emu")
    assert list(emulated.status) == ["ok"] * points, list(emulated.message)
    assert list(emulated.output_digest) == [row["output_digest"] for row in real]
    assert emulated.output_digest.nunique() == points


@pytest.fixture(scope="module")
def emulator(tmp_path_factory):
    settings = DeviceSettings(kind="emu")
    opened, _ = backend(settings).open_device(settings, tmp_path_factory.mktemp("emu"), profile=False)
    yield opened
    opened.close()


def operands(dtype):
    values = np.random.default_rng(0).normal(size=(2, 32, 32))
    return round_to_bfloat8(values) if dtype == "bfloat8_b" else values.astype(numpy_dtype(dtype))


def product(device, config, in_dtype, out_dtype, **defines):
    """One tile times another, from and to CBs that tensors back."""
    whole = Sharding("height", (32, 32), ORIGIN)
    roles = {"a": (0, in_dtype), "b": (1, in_dtype), "out": (16, out_dtype)}
    specs = [TensorSpec(name, (32, 32), dtype, "tile", "l1", whole) for name, (_, dtype) in roles.items()]
    memory = device.allocate(specs)
    for spec, values in zip(specs, [*operands(in_dtype), poison(specs[2])], strict=True):
        memory.write(spec.name, values)
    if device.info.kind == "sim":
        defines |= {"EXPECT_FULL_SYNC": f"{config.full_sync:d}", "EXPECT_APPROXIMATE": f"{config.approximate:d}"}
    kernels = tuple(
        Kernel(source, KERNELS / source, content_digest(KERNELS / source), its_config, ORIGIN, its_defines)
        for source, its_config, its_defines in [("announce.cpp", READER, {}), ("product.cpp", config, defines)]
    )
    cbs = tuple(CircularBuffer(n, index, 1, tile_bytes(dtype), dtype, ORIGIN, n) for n, (index, dtype) in roles.items())
    device.launch(Program(kernels, cbs))
    return memory.read("out").astype(np.float64)


def relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("config", "in_dtype", "out_dtype", "least_error", "most_error", "most_apart"),
    [
        (Compute("HiFi4"), "bfloat16", "bfloat16", 1e-3, 1e-2, 1e-2),
        (Compute("LoFi", approximate=True), "bfloat16", "bfloat16", 1.5e-2, 6e-2, 1e-2),
        (Compute("HiFi4", fp32_accumulation=True, full_sync=True), "bfloat16", "float32", 0, 1e-3, 1e-3),
        # wolfpine cannot compute in bfloat8_b.
        pytest.param(Compute("HiFi2"), "bfloat8_b", "bfloat8_b", 1e-3, 2e-2, 2e-2, marks=pytest.mark.ttsim),
    ],
)
def test_compute_agrees_and_is_as_precise_as_its_config_says(
    device, emulator, config, in_dtype, out_dtype, least_error, most_error, most_apart
):
    a, b = operands(in_dtype).astype(np.float64)
    real, emulated = (product(each, config, in_dtype, out_dtype) for each in (device, emulator))
    assert least_error <= relative_error(real, a @ b) < most_error
    assert relative_error(emulated, real) < most_apart


@pytest.mark.ttsim
def test_the_packer_applies_relu(device, emulator):
    a, b = operands("bfloat16").astype(np.float64)
    real, emulated = (product(each, Compute(), "bfloat16", "bfloat16", RELU="1") for each in (device, emulator))
    assert real.min() == 0
    assert relative_error(real, np.maximum(a @ b, 0)) < 1e-2
    assert relative_error(emulated, real) < 1e-2
