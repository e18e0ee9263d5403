"""The experiments and scripts of 0.2 still run, and a store that it wrote from them opens whole.

store_of_0_2.zip holds that store and a file of tests. Never write it again.
"""

import shlex
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import xbench
from tests.releases.workspaces import check_out

COMMIT = "f4e916f"


@pytest.fixture
def released(user):
    check_out(COMMIT, user.folder)
    shutil.copytree(user.folder / "example", user.folder, dirs_exist_ok=True)
    zipfile.ZipFile(Path(__file__).with_name("store_of_0_2.zip")).extractall(user.folder)
    return user


def test_every_value_is_still_there_and_the_report_has_every_experiment(released):
    stored = pd.concat(map(pd.read_parquet, sorted(released.outputs.glob("results/2*"))), ignore_index=True)
    loaded = xbench.load()
    assert len(loaded) == 13 and set(loaded) == set(stored)
    for name in stored.select_dtypes(["number", "str"]):
        assert loaded[name].dropna().tolist() == stored[name].dropna().tolist(), name
    page = (released.folder / released.xbench("report").out.strip()).read_text()
    assert all(f'"exp":"{exp}"' in page for exp in stored.exp)


@pytest.mark.parametrize("exp", ["bcast2", "mcast", "bres", "segtail", "noc", "matmul", "swiglu", "copy"])
def test_an_experiment_gives_what_it_gave(released, exp):
    (then,) = (row for row in released.rows() if row["exp"] == exp)
    (now,) = released.xbench(*shlex.split(then["xb_command"])[1:]).rows
    same = ["status", "verified", "round", "point_id", "source_digest"]
    if exp != "segtail":  # that release's matmul was close to the chip's, but not the same bit for bit
        same.append("output_digest")
    assert {name: now[name] for name in same} == {name: then[name] for name in same}
    assert now["xb_build"] != then["xb_build"]  # that release built it without tt-metal's library


def test_a_scripts_round_compares_with_a_new_one_by_order_and_after_a_rerun_by_what_it_is(released):
    released.edit("kernels/copy/reader.cpp", "void kernel_main() {", "void kernel_main() { riscv_wait(5000);")
    released.xbench("script", "bench.py", "device=emu", "--", "--pages", "16")
    frame = xbench.compare("bench", force=True)  # across two versions of the model, which gives no verdict
    assert len(frame) == 3 and frame.verdict.isna().all() and frame.bit_identical.isna().all()
    assert (
        frame.xb_total_modelled_with_dispatch_us_a.isna().all()
        and frame.xb_total_modelled_with_dispatch_us_b.gt(0).all()
    )
    assert all("paired by launch order" in message for message in frame.message)
    assert released.xbench("rerun", "bench", "--passes", "1").statuses == ["ok"] * 6
    frame = xbench.compare("bench")
    assert list(frame.xb_total_verdict) == ["slower"] * 3 and frame.bit_identical.all()


def test_its_tests_run_again(released):
    (released.folder / "test_bench.py").unlink()
    assert released.xbench("rerun", "test_bench", "--passes", "1").statuses == ["ok"] * 2
