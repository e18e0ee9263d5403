"""Several programs in order, kernels given inline, and stock ops."""

import pytest
import yaml

from tests import rig

ADD = """\
#include "api/dataflow/dataflow_api.h"
void kernel_main() {
    const InterleavedAddrGen<true> from{get_common_arg_val<uint32_t>(0), 4096};
    const InterleavedAddrGen<true> to{get_common_arg_val<uint32_t>(1), 4096};
    auto* words = reinterpret_cast<volatile float*>(get_write_ptr(0));
    noc_async_read(from.get_noc_addr(0), get_write_ptr(0), 4096);
    noc_async_read_barrier();
    for (uint32_t i = 0; i < get_common_arg_val<uint32_t>(2); ++i) words[0] = words[0] + 1;
    noc_async_write(get_write_ptr(0), to.get_noc_addr(0), 4096);
    noc_async_write_barrier();
}
"""
HOST = """\
import numpy as np
def bumped(values, by): return values + by * (np.arange(1024) == 0).reshape(32, 32)
def by_names(ttnn, src, middle): ttnn.copy(src, middle)
def by_mapping(ttnn, tensors): return {"middle": tensors["src"]}
"""
TILE = {"shape": [32, 32], "dtype": "float32", "layout": "tile"}


def write_chain(user, first, bumps=0):
    second = {"code": ADD, "config": "reader", "step": 5, "common_args": ["=middle.address", "=dst.address", 100]}
    config = {
        "host": "chain.py",
        "grid": [1, 1],
        "tensors": {"src": TILE | {"init": "=np.arange(1024)"}, "middle": TILE, "dst": TILE},
        "cbs": {"page": {"index": 0, "pages": 1, "dtype": "float32"}},
        "kernels": {"second": second, "first": first},
        "checks": {"sum": {"actual": "=dst.data", "expect": f"=host.bumped(src.initial, {100 + bumps})"}},
        "metrics": {"read": {"value": "=counters.dram_read_bytes"}},
    }
    config["cbs"]["larger"] = config["cbs"]["page"] | {"pages": 2, "step": 5}
    user.write("kernels/chain.py", HOST)
    user.write("conf/exp/chain.yaml", yaml.safe_dump(config, sort_keys=False))


KERNEL = {"code": ADD, "config": "reader", "common_args": ["=src.address", "=middle.address", 1]}


def test_steps_launch_in_order_and_each_has_its_time(user):
    write_chain(user, KERNEL, bumps=1)
    done = user.xbench("+exp=chain", "prof=1")
    (row,) = done.rows
    assert (row["status"], row["read"]) == ("ok", 2 * 4096), row["message"]
    assert 0 < row["xb_step_0_us"] < row["xb_step_5_us"] and "step 5 (us, modelled)" in done.out
    assert row["time_us"] == pytest.approx(row["xb_step_0_us"] + row["xb_step_5_us"])
    assert row["xb_dispatched_programs"] == 2 and row["xb_modelled_with_dispatch_us"] > row["time_us"] + 1
    assert "with dispatch (us, modelled)" in done.out
    assert row["xb_timeline_file"] == row["xb_step_5_timeline_file"] != row["xb_step_0_timeline_file"]
    assert "xb_modelled_with_dispatch_us" in (user.folder / user.xbench("report").out.strip()).read_text()
    (swapped,) = user.xbench("+exp=chain", "+kernels.first.step=9").rows
    assert swapped["status"] != "ok" and swapped.get("xb_step_5_us") is None


@pytest.mark.parametrize("op", ["by_names", "by_mapping"])
def test_an_op_is_checked_on_the_emulator_and_has_no_time(user, op):
    write_chain(user, {"op": op})
    (row,) = user.xbench("+exp=chain").rows
    assert (row["status"], row["verified"], row["time_us"]) == ("ok", ["sum"], None), row["message"]
    assert "no time" in row["xb_notes"] and row["xb_step_5_us"] > 0


@pytest.mark.parametrize(
    ("first", "phrase"),
    [
        ({"op": "by_nmaes"}, "Did you mean 'by_names'"),
        ({"op": "by_names", "config": "reader"}, "no use for `config`"),
        ({"op": "by_names", "step": 5}, "a step by itself"),
        (KERNEL | {"source": "k.cpp"}, "both `source` and `code`"),
        ({"config": "reader"}, "kernels.first.source: is missing"),
        (KERNEL | {"step": -1}, "0 or more"),
    ],
)
def test_mistakes(user, first, phrase):
    write_chain(user, first)
    done = user.xbench("show", "+exp=chain")
    assert done.status == 2 and phrase in done.err


@pytest.mark.rig
def test_steps_on_real_ttnn(user):
    write_chain(user, KERNEL, bumps=1)
    (real,) = rig.run("+exp=chain", outputs=user.folder / "real", workspace=user.folder)
    assert (real["status"], real["output_digest"]) == ("ok", user.xbench("+exp=chain").rows[0]["output_digest"])
