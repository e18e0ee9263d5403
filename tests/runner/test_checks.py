"""Checks that any experiment can have without code, on a kernel that can be told to misbehave."""

import pytest

KERNEL = """\
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr auto src_args = TensorAccessorArgs<0>();
    constexpr auto dst_args = TensorAccessorArgs<src_args.next_compile_time_args_offset()>();
    const auto src = TensorAccessor(src_args, get_common_arg_val<uint32_t>(0), 64);
    const auto dst = TensorAccessor(dst_args, get_common_arg_val<uint32_t>(1), 64);
    const uint32_t stray = get_common_arg_val<uint32_t>(2), page = get_write_ptr(0);
    noc_async_read(src.get_noc_addr(0), page, 64);
    noc_async_read_barrier();
    reinterpret_cast<volatile uint32_t*>(page)[0] += get_common_arg_val<uint32_t>(3);
    noc_async_write(page, dst.get_noc_addr(0), 64);
    if (stray) noc_async_write(page + 16, (dst.get_noc_addr(0) >> 32 << 32) | stray, 16);
    noc_async_write_barrier();
}
"""
EXPERIMENT = """\
stray: 0
add: 0
memory: dram
grid: [1, 1]
tensors:
  src: {shape: [1, 16], dtype: uint32, memory: =memory, init: random, unchanged: true}
  dst: {shape: [1, 16], dtype: uint32, memory: =memory, guard: 16}
cbs:
  page: {index: 0, pages: 1, page_bytes: 64, dtype: uint32}
kernels:
  copy:
    source: copy.cpp
    config: reader
    compile_args: [=src.accessor, =dst.accessor]
    common_args:
      - =src.address
      - =dst.address
      - =[0, dst.address + 64, dst.address - 16, src.address][stray]
      - =add
checks:
  copied: {actual: =dst.data, expect: =src.initial}
"""


@pytest.fixture(autouse=True)
def _copy(user):
    user.write("kernels/copy.cpp", KERNEL)
    user.write("conf/exp/copy.yaml", EXPERIMENT)


@pytest.mark.parametrize("memory", ["dram", "l1"])
def test_guards_and_unchanged_inputs(user, memory):
    good, over, under, clobber = user.xbench("+exp=copy", "-m", "stray=range(4)", f"memory={memory}").rows
    assert good["verified"] == ["copied", "src.unchanged", "dst.guard"]
    assert "'dst.guard': in the guard after" in over["message"] and "first at [0, 0]" in over["message"]
    assert "'dst.guard': in the guard before" in under["message"] and "first at [0, 12]" in under["message"]
    assert "'src.unchanged': 4 of 16 values differ" in clobber["message"]


def test_each_repeat_is_checked_and_explained(user):
    explain = "+checks.copied.explain==f'{wrong.sum()} bad in {repeat}'"
    (row,) = user.xbench("+exp=copy", "repeats=3", "kernels.copy.common_args.3==repeat // 2", explain).rows
    assert row["message"].startswith("launch 3 of 3: check 'copied'") and row["message"].endswith("1 bad in 2")


@pytest.mark.parametrize(
    ("override", "status"),
    [
        ("part==np.s_[:, 1:]", "ok"),
        ("part==np.s_[:, :1]", "mismatch"),
        ("part==np.s_[:, :0]", "mismatch"),
        ("atol=3", "ok"),
        ("ulp=2", "mismatch"),
        ("expect==dst.data.T", "mismatch"),
    ],
)
def test_parts_and_tolerances(user, override, status):
    assert user.xbench("+exp=copy", "add=3", f"+checks.copied.{override}").statuses == [status]


def test_a_reference_may_be_a_torch_tensor(user):
    pytest.importorskip("torch")
    user.write("kernels/h.py", "import torch\ndef ones(): return torch.ones(1, 16, dtype=torch.bfloat16)")
    words = ["host=h.py", "tensors.src.init==host.ones()", "checks.copied.expect==host.ones()"]
    assert user.xbench("+exp=copy", *words).statuses == ["ok"]


def test_a_kernel_that_works_in_place_passes_after_timing(user):
    user.edit("conf/exp/copy.yaml", ", unchanged: true", "")
    user.edit("conf/exp/copy.yaml", "      - =dst.address", "      - =src.address")
    user.edit("conf/exp/copy.yaml", "actual: =dst.data, expect: =src.initial", "actual: =src.data.sum(), expect: 1")
    assert user.xbench("+exp=copy", "add=1", "tensors.src.init=zeros", "+baseline.add=5").statuses == ["ok"]


def test_a_baseline_that_spoils_an_input_does_not_reach_the_timed_launch(user):
    (row,) = user.xbench("+exp=copy", "+baseline.stray=3", "prof=1").rows
    assert row["status"] == "ok"


def test_a_timer_is_read_from_a_tensor_but_never_from_poison(user):
    timer = ["tensors.src.init=2700", "+timer.cycles==dst.data[0, 1]"]
    (row,) = user.xbench("+exp=copy", *timer).rows
    assert (row["time_us"], row["timing"]) == (2.0, "model")
    (row,) = user.xbench(
        "+exp=copy", *timer, "tensors.dst.shape=[2,16]", "+timer.cycles==dst.data.max()", "verify=0"
    ).rows
    assert row["status"] == "mismatch" and "never wrote" in row["message"]
