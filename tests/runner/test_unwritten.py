"""Output that a kernel never wrote fails, whatever its type and the check's tolerance."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.runner.inprocess import measured
from xbench.errors import Mismatch
from xbench.experiment.verifying.parts import read_part
from xbench.hardware.dtypes import DTYPES

COPY = """\
written: 2
fill: random
grid: [1, 1]
tensors:
  src: {shape: [128, 32], dtype: =dtype, layout: tile, init: =fill}
  dst: {shape: [128, 32], dtype: =dtype, layout: tile}
  spare: {shape: [128, 32], dtype: =dtype, layout: tile}
cbs:
  page: {index: 0, pages: 1, dtype: float32}
kernels:
  copy:
    source: copy.cpp
    config: reader
    common_args: [=src.address, =dst.address, =src.page_bytes, =written]
"""
KERNEL = """\
#include "api/dataflow/dataflow_api.h"
void kernel_main() {
    const uint32_t bytes = get_common_arg_val<uint32_t>(2);
    const InterleavedAddrGen<true> src{get_common_arg_val<uint32_t>(0), bytes};
    const InterleavedAddrGen<true> dst{get_common_arg_val<uint32_t>(1), bytes};
    for (uint32_t page = 0; page < get_common_arg_val<uint32_t>(3); ++page) {
        noc_async_read(src.get_noc_addr(page), get_write_ptr(0), bytes);
        noc_async_read_barrier();
        noc_async_write(get_write_ptr(0), dst.get_noc_addr(page), bytes);
        noc_async_write_barrier();
    }
}
"""
SAME = {"actual": "=dst.data", "expect": "=src.initial"}


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy")
    (folder / "kernels").mkdir()
    (folder / "kernels/copy.cpp").write_text(KERNEL)
    return lambda dtype, entry, **values: measured(COPY, folder, time=False, dtype=dtype, checks={"c": entry}, **values)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("limit", [{}, {"atol": 1e38}, {"rtol": 1e38, "atol": 1e10}, {"ulp": 1e38}, {"pcc": 0.01}])
def test_under_every_tolerance(check, dtype, limit):
    assert check(dtype, SAME | limit, written=4).columns["verified"] == ["c"]
    with pytest.raises(Mismatch, match="poison"):
        check(dtype, SAME | limit, written=3)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_a_result_may_equal_the_poison_only_if_it_was_written(check, dtype):
    poison = {"uint8": 0xAD, "uint16": 0xFFAD}[dtype]
    assert check(dtype, SAME, written=4, fill=poison)
    assert check(dtype, SAME | {"expect": poison - 1, "atol": 1}, written=4, fill=poison)
    with pytest.raises(Mismatch, match="never written"):
        check(dtype, SAME, written=3, fill=poison)


@pytest.mark.parametrize(
    "entry",
    [
        {"actual": "=dst.data.astype(float).mean()", "expect": 0, "atol": 1e10},
        {"actual": "=dst.data[64:]", "expect": "=spare.data[64:]"},
    ],
)
def test_through_a_formula(check, entry):
    with pytest.raises(Mismatch, match="never written"):
        check("int32", entry)


@pytest.mark.parametrize("dtype", ["uint8", "uint32"])
@pytest.mark.parametrize(
    "entry",
    [
        {"actual": "=dst.data[64:]", "expect": "=dst.initial[64:]"},
        {"actual": "=dst.data", "expect": "=np.vstack([src.initial[:64], dst.data[64:]])"},
        SAME | {"part": "=np.s_[:64]", "atol": 1},
    ],
)
def test_a_check_may_leave_out_or_expect_what_was_not_written(check, dtype, entry):
    assert check(dtype, entry).columns["verified"] == ["c"]


@given(st.integers(0, 2**32), st.sampled_from([int, np.uint8, list]), st.sampled_from([1, 255]))
def test_a_mask_of_integers_is_a_mask(seed, form, one):
    mask = np.random.default_rng(seed).random((5, 7)) < 0.7

    def written(values):
        return (values * one).tolist() if form is list else (values * one).astype(form)

    assert np.array_equal(read_part(written(mask), mask.shape), mask)
    assert np.array_equal(read_part(written(mask[:, 0]), mask.shape), np.tile(mask[:, :1], 7))
    assert np.array_equal(read_part(np.s_[:, written(mask[0])], mask.shape), np.tile(mask[0], (5, 1)))
    assert np.array_equal(read_part(np.nonzero(mask[:2, :2]), (2, 2)), mask[:2, :2])


def test_an_index_is_still_an_index():
    assert read_part([0, 1], (4, 2))[:, 0].tolist() == [True, True, False, False]
    assert read_part(np.array([3]), (4,)).tolist() == [False, False, False, True]
