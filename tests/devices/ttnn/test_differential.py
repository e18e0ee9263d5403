"""The same experiments and programs on the emulator and on real ttnn."""

import numpy as np
import pytest

import xbench
from tests import rig
from tests.devices.ttnn.programs import KERNELS, ORIGIN, WORKSPACE, content_digest
from tests.ttsim import apart, sketch
from xbench.hardware.arrays import numpy_dtype, poison, round_to_blocks
from xbench.hardware.dtypes import DTYPES, tile_bytes
from xbench.hardware.program import READER, CircularBuffer, Compute, Kernel, Program
from xbench.hardware.tensors import Sharding, TensorSpec

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("chip", rig.CHIPS)]


def digests_on_ttnn(exp, chip, folder):
    rows = rig.run(f"+exp={exp}", "-m", outputs=folder / "real", workspace=WORKSPACE, chip=chip)
    assert {(row["status"], row["message"] or "") for row in rows} == {("ok", "")}
    return [row["output_digest"] for row in rows]


def digests_on_the_emulator(exp, chip, folder):
    rows = xbench.run(exp, "-m", f"device.chip={chip}", device="emu", workspace=WORKSPACE, outputs=folder / "emu")
    assert set(rows.status) == {"ok"}, list(rows.message)
    assert rows.output_digest.is_unique
    return list(rows.sort_values("xb_index").output_digest)


def test_kernels_are_told_the_same_as_on_ttsim(tmp_path, chip, on_ttsim):
    real = on_ttsim(lambda: digests_on_ttnn("facts", chip, tmp_path), chip)
    assert digests_on_the_emulator("facts", chip, tmp_path) == real


def test_tensors_lie_in_memory_as_on_ttsim(tmp_path, chip, on_ttsim):
    real = on_ttsim(lambda: digests_on_ttnn("layouts", chip, tmp_path), chip)
    assert digests_on_the_emulator("layouts", chip, tmp_path) == real


def operands(dtype):
    values = np.random.default_rng(0).normal(size=(2, 32, 32))
    return round_to_blocks(values, dtype) if DTYPES[dtype].is_block else values.astype(numpy_dtype(dtype))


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


@pytest.mark.parametrize(
    ("config", "in_dtype", "out_dtype", "least_error", "most_error", "most_apart"),
    [
        (Compute("HiFi4"), "bfloat16", "bfloat16", 1e-3, 1e-2, 1e-2),
        (Compute("LoFi", approximate=True), "bfloat16", "bfloat16", 1.5e-2, 6e-2, 1e-2),
        (Compute("HiFi4", fp32_accumulation=True, full_sync=True), "bfloat16", "float32", 0, 1e-3, 1e-3),
        (Compute("HiFi2"), "bfloat8_b", "bfloat8_b", 1e-3, 2e-2, 2e-2),
        (Compute("LoFi"), "bfloat4_b", "bfloat16", 0, 1e-2, 1e-2),
    ],
    ids=["HiFi4", "LoFi", "float32", "bfloat8_b", "bfloat4_b"],
)
def test_compute_agrees_with_ttsim_and_is_as_precise_as_its_config_says(
    emulator, on_ttsim, chip, config, in_dtype, out_dtype, least_error, most_error, most_apart
):
    a, b = operands(in_dtype).astype(np.float64)
    real = on_ttsim(lambda: sketch(product(rig.shared_device(chip), config, in_dtype, out_dtype)), chip)
    assert least_error <= apart(real, sketch(a @ b)) < most_error
    assert apart(sketch(product(emulator, config, in_dtype, out_dtype)), real) < most_apart


def test_the_packer_applies_relu(emulator, on_ttsim, chip):
    a, b = operands("bfloat16").astype(np.float64)
    real = on_ttsim(lambda: sketch(product(rig.shared_device(chip), Compute(), "bfloat16", "bfloat16", RELU="1")), chip)
    assert apart(real, sketch(np.maximum(a @ b, 0))) < 1e-2
    assert apart(sketch(product(emulator, Compute(), "bfloat16", "bfloat16", RELU="1")), real) < 1e-2


@pytest.mark.rig
def test_compute_agrees_on_any_simulator(ttnn_device, emulator, chip):
    real, emulated = (product(each, Compute(), "bfloat16", "bfloat16") for each in (ttnn_device, emulator))
    assert apart(emulated, real) < 1e-2
