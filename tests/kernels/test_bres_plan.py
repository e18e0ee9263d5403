import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ml_dtypes import bfloat16

from tests.kernels.shipped import shipped_host
from xbench.errors import Skip

host = shipped_host("bres")
shapes = st.tuples(st.integers(1, 9), st.integers(1, 70), st.integers(1, 3), st.integers(1, 2))


@given(shapes)
def test_the_table_computes_the_resize(shape):
    height, width, groups, halves = shape
    plan = host.Plan(*shape)
    parts = np.random.default_rng(0).standard_normal((halves, height * width, groups))
    padded = np.pad(parts, [(0, 0), (0, -height * width % 32), (0, 0)])
    inputs = padded.reshape(-1, 32, groups).swapaxes(1, 2).reshape(-1, 32)

    outputs = [
        sum(plan.tiles[weight] @ inputs[block] for block, weight in row[1 : 1 + 2 * row[0]].reshape(-1, 2))
        for row in plan.table
    ]

    pixels = np.reshape(outputs, (-1, groups, 32)).swapaxes(1, 2).reshape(-1, groups)[: 4 * height * width]
    expected = host.resize(parts.sum(axis=0).reshape(height, width, groups))
    np.testing.assert_allclose(pixels, expected.reshape(-1, groups), atol=1e-12)
    assert plan.row_bytes % 64 == 0
    np.testing.assert_array_equal(plan.tiles.astype(bfloat16).astype(np.float32), plan.tiles)


@given(shapes, st.integers(0, 40))
def test_the_cache_is_the_largest_that_keeps_each_blocks_entries_apart(shape, most):
    plan = host.Plan(*shape)
    for keys_by_block in (plan.inputs, plan.weights):
        useful = min(most, 1 + max(map(max, keys_by_block)))
        possible = [
            slots
            for slots in range(1, useful + 1)
            if all(len({key % slots for key in keys}) == len(set(keys)) for keys in keys_by_block)
        ]
        if possible:
            assert host.slot_count(keys_by_block, most) == max(possible)
        else:
            with pytest.raises(Skip, match="raise cache_kb"):
                host.slot_count(keys_by_block, most)


def test_two_halves_keep_sixteen_bits():
    image = host.random_image(np.random.default_rng(0), 4, 8, 32, precise=True)
    high, low = host.bf16_halves(image, 2).astype(np.float32).reshape(2, *image.shape)
    assert np.abs(high - image).max() > 2**-10
    np.testing.assert_allclose(high + low, image, rtol=2**-16)
