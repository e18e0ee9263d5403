"""The emulator's placements and bytes against those of real ttnn."""

import hashlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import rig, ttsim
from tests.hardware.tensor_specs import TILES, locate, random_values, rectangle, specs
from xbench.hardware.allocator import place
from xbench.hardware.arrays import round_to_blocks
from xbench.hardware.banks import spread
from xbench.hardware.dtypes import DTYPES
from xbench.hardware.layout import to_pages
from xbench.hardware.program import READER, CircularBuffer, Kernel, Program
from xbench.hardware.tensors import Core, Sharding, TensorSpec

DUMP_KERNEL = Path(__file__).with_name("kernels") / "dump_banks.cpp"
ORIGIN = (Core(0, 0),)
KINDS = [
    *(TensorSpec("t", (2, 20, 40), dtype, "tile") for dtype in DTYPES if dtype != "fp8_e4m3"),
    *(TensorSpec("t", (19, 5), dtype) for dtype in DTYPES if not DTYPES[dtype].is_block),
    *(
        TensorSpec("t", (2, 20, 40), dtype, "tile", tile=tile)
        for tile in TILES
        for dtype in ("bfloat16", "bfloat8_b", "bfloat4_b")
    ),
    TensorSpec("t", (125, 3), "uint32", memory="l1"),
    TensorSpec("t", (96, 64), "bfloat16", "tile", sharding=Sharding("width", (96, 32), rectangle(0, 0, 3, 1))),
    TensorSpec("t", (10, 10), "uint32", sharding=Sharding("height", (3, 10), rectangle(0, 0, 7, 1))),
    *(
        TensorSpec(
            "t", (10, 10), "float32", memory="l1", sharding=Sharding(strategy, shard, rectangle(1, 1, 4, 3), order)
        )
        for strategy, shard in (("block", (4, 4)), ("height", (2, 10)), ("width", (10, 2)))
        for order in ("row_major", "col_major")
    ),
]


def name_of(spec):
    pages = f"{spec.tile}{'T' if spec.tile.transpose else ''}" if spec.layout == "tile" else "rows"
    spread_by = f"{spec.sharding.strategy} {spec.sharding.orientation}" if spec.sharding else "interleaved"
    return f"{spec.dtype} {pages} {spec.memory} {spread_by}"


def pages_in_memory(device, spec):
    """The device uploads the tensor, and a kernel reads its banks without any help from an accessor."""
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
    places = (locate(spec, info, page) for page in range(spec.pages))
    return np.array([dump[bank][offset : offset + spec.page_bytes] for bank, offset in places])


@pytest.mark.rig
@settings(max_examples=100)
@given(tensors=st.tuples(specs("a"), specs("b"), specs("c")))
def test_words_sizes_and_addresses_agree(tensors):
    device = rig.shared_device()
    assert device.allocate(tensors).placements == place(tensors, device.info)


@pytest.mark.parametrize("spec", KINDS, ids=name_of)
def test_bytes_agree(spec, on_ttsim):
    theirs = on_ttsim(lambda: ttsim.digest(pages_in_memory(rig.shared_device(), spec)))
    assert ttsim.digest(to_pages(spec, random_values(spec))) == theirs


@pytest.mark.rig
def test_ttnn_keeps_rounded_bfloat8_exactly():
    device = rig.shared_device()
    rng = np.random.default_rng(0)
    # Wide ranges within and between blocks, and values that round up into the next exponent.
    values = rng.normal(size=(70, 100)) * 2.0 ** (rng.integers(-10, 10, (70, 100)) + rng.integers(-105, 110, (70, 1)))
    values[0, :16], values[1] = np.linspace(-1.999, 1.999, 16), 0

    values[2:5] = rng.normal(size=(3, 100)) * 2.0 ** np.array([[-122], [-126], [-140]])  # denormals
    rounded = round_to_blocks(values, "bfloat8_b")
    memory = device.allocate([TensorSpec("t", values.shape, "bfloat8_b", "tile")])
    memory.write("t", rounded)
    assert np.array_equal(memory.read("t"), rounded)
