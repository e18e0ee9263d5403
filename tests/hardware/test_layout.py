import numpy as np
import pytest
from hypothesis import given, settings

from tests.hardware.tensor_specs import device_info, locate, random_values, specs
from xbench.hardware.arrays import poison, round_to_blocks
from xbench.hardware.banks import l1_banks, spread
from xbench.hardware.layout import from_banks, from_pages, to_banks, to_pages
from xbench.hardware.tensors import Core, TensorSpec

INFO = device_info()


@settings(max_examples=150)
@given(specs())
def test_values_come_back_and_each_page_is_where_locate_says(spec):
    values = random_values(spec)
    image = to_banks(spec, INFO, values)
    back = from_banks(spec, INFO, image)
    assert (back.shape, back.dtype, back.tobytes()) == (values.shape, values.dtype, values.tobytes())

    banks = spread(spec, INFO).banks
    pages = to_pages(spec, values)
    assert pages.shape == (spec.pages, spec.page_bytes)
    for page in {0, spec.pages // 3, spec.pages // 2, spec.pages - 1}:
        bank, offset = locate(spec, INFO, page)
        assert np.array_equal(image[banks.index(bank), offset : offset + spec.page_bytes], pages[page])


@given(specs())
def test_poison_comes_back(spec):
    assert from_pages(spec, to_pages(spec, poison(spec))).tobytes() == poison(spec).tobytes()


def test_a_tile_is_four_faces_and_each_plane_is_padded():
    spec = TensorSpec("t", (2, 20, 40), "uint32", "tile")
    values = np.arange(1, 1601, dtype=np.uint32).reshape(spec.shape)
    tiles = to_pages(spec, values).view(np.uint32).reshape(4, 4, 16, 16)
    assert np.array_equal(tiles[0, 1], values[0, :16, 16:32])
    assert np.array_equal(tiles[2, 2, :4], values[1, 16:, :16])
    assert np.array_equal(tiles[3, 0, :, :8], values[1, :16, 32:])
    assert np.count_nonzero(tiles) == values.size


def test_bfloat8_is_exponents_then_signs_and_mantissas():
    values = np.zeros((32, 32), np.float32)
    values[1, :3] = 1.0, -0.5, 1 / 64
    (page,) = to_pages(TensorSpec("t", (32, 32), "bfloat8_b", "tile"), values)
    assert {int(at): int(page[at]) for at in np.flatnonzero(page)} == {1: 127, 80: 64, 81: 128 + 32, 82: 1}


def test_storing_bfloat8_rounds_as_the_host_does():
    spec = TensorSpec("t", (40, 70), "bfloat8_b", "tile")
    values = np.random.default_rng(0).normal(size=spec.shape).astype(np.float32)
    assert np.array_equal(from_pages(spec, to_pages(spec, values)), round_to_blocks(values, "bfloat8_b"))


@pytest.mark.parametrize(("cols", "rows"), [(12, 10), (11, 10), (3, 3), (1, 1)])
def test_every_core_is_one_l1_bank(cols, rows):
    assert sorted(l1_banks(device_info(cols, rows))) == [Core(x, y) for x in range(cols) for y in range(rows)]
