"""The emulator's placements and bytes against those of real ttnn."""

import hashlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import rig
from tests.hardware.tensor_specs import random_values, rectangle, specs
from xbench.hardware.allocator import place
from xbench.hardware.arrays import round_to_bfloat8
from xbench.hardware.banks import locate, spread
from xbench.hardware.layout import to_pages
from xbench.hardware.program import READER, CircularBuffer, Kernel, Program
from xbench.hardware.tensors import Core, Sharding, TensorSpec

pytestmark = pytest.mark.rig

DUMP_KERNEL = Path(__file__).with_name("kernels") / "dump_banks.cpp"
ORIGIN = (Core(0, 0),)


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    with rig.open_device(tmp_path_factory.mktemp("ttnn")) as opened:
        yield opened


def assert_same_bytes(device, spec):
    """ttnn uploads the tensor, and a kernel reads its banks without any help from an accessor."""
    info = device.info
    banks = spread(spec, info).banks
    size = place([spec], info)[spec.name].bank_bytes
    memory = device.allocate([spec, TensorSpec("dump", (len(banks), size // 4), "uint32")])
    values = random_values(spec)
    memory.write(spec.name, values)

    in_dram = spec.memory == "dram"
    places = [(bank, 0) if in_dram else (info.noc_x[bank.x], info.noc_y[bank.y]) for bank in banks]
    addresses = (memory.placements[name].address for name in ("dump", spec.name))
    args = (*addresses, size, int(in_dram), len(banks), *(word for pair in places for word in pair))
    digest = hashlib.sha256(DUMP_KERNEL.read_bytes()).hexdigest()
    kernel = Kernel("dump", DUMP_KERNEL, digest, READER, ORIGIN, runtime_args={ORIGIN[0]: args})
    device.launch(Program((kernel,), (CircularBuffer("scratch", 0, 1, size, "uint32", ORIGIN),)))

    dump = dict(zip(banks, memory.read("dump").view(np.uint8), strict=True))
    for number, page in enumerate(to_pages(spec, values)):
        bank, offset = locate(spec, info, number)
        assert np.array_equal(dump[bank][offset : offset + spec.page_bytes], page), f"page {number}"


@settings(max_examples=100)
@given(tensors=st.tuples(specs("a"), specs("b"), specs("c")))
def test_words_sizes_and_addresses_agree(device, tensors):
    assert device.allocate(tensors).placements == place(tensors, device.info)


@pytest.mark.parametrize(
    "spec",
    [
        TensorSpec("t", (19, 5), "bfloat16"),
        TensorSpec("t", (2, 20, 40), "bfloat8_b", "tile"),
        TensorSpec("t", (125, 3), "uint32", memory="l1"),
        TensorSpec(
            "t",
            (10, 10),
            "float32",
            memory="l1",
            sharding=Sharding("block", (4, 4), rectangle(1, 1, 4, 3), "col_major"),
        ),
    ],
    ids=["rows", "bfloat8_tiles", "every_l1_bank", "ragged_blocks"],
)
def test_bytes_agree(device, spec):
    assert_same_bytes(device, spec)


@pytest.mark.ttsim
@settings(max_examples=150)
@given(spec=specs())
def test_bytes_agree_for_every_kind(device, spec):
    assert_same_bytes(device, spec)


def test_ttnn_keeps_rounded_bfloat8_exactly(device):
    rng = np.random.default_rng(0)
    # Wide ranges within and between blocks, and values that round up into the next exponent.
    values = rng.normal(size=(70, 100)) * 2.0 ** (rng.integers(-10, 10, (70, 100)) + rng.integers(-105, 110, (70, 1)))
    values[0, :16], values[1] = np.linspace(-1.999, 1.999, 16), 0

    values[2:5] = rng.normal(size=(3, 100)) * 2.0 ** np.array([[-122], [-126], [-140]])  # denormals
    rounded = round_to_bfloat8(values)
    memory = device.allocate([TensorSpec("t", values.shape, "bfloat8_b", "tile")])
    memory.write("t", rounded)
    assert np.array_equal(memory.read("t"), rounded)
