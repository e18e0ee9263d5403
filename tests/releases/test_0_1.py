"""The first release's experiments still run, and a store that it wrote from them still compares.

store_of_0_1/ holds its rows and its ledger. Never write them again. Its snapshots are left out, as they are copies
of that commit's files: a run of the same files must make them again under the same names.
"""

import shlex
import shutil
from pathlib import Path

import pytest

from tests.releases.workspaces import check_out

COMMIT = "d259011"
RUNS = (
    "+exp=bcast2 sb=4096 cols=4 rows=3",
    "+exp=mcast",
    "+exp=bres height=16 width=32 max_cores=8",
    "+exp=segtail height=8 max_cores=4",
    "+exp=noc",
    "+exp=copy --config-dir example",
)


@pytest.fixture
def released(user):
    """Someone who has that release's workspace, and the store that it wrote."""
    check_out(COMMIT, user.folder)
    shutil.copytree(Path(__file__).with_name("store_of_0_1"), user.outputs)
    return user


@pytest.mark.parametrize("command", RUNS)
def test_an_experiment_gives_what_it_gave(released, command):
    (now,) = released.xbench(*command.split()).rows
    (then,) = (row for row in released.rows() if row["exp"] == now["exp"] and row["run_id"] != now["run_id"])
    same = ["status", "verified", "round", "point_id", "source_digest"]
    if now["exp"] != "segtail":  # that release rounded a few of its values otherwise than ttsim does
        same.append("output_digest")
    assert {name: now[name] for name in same} == {name: then[name] for name in same}


def test_its_round_compares_with_a_new_one_after_the_rerun_that_compare_names(released):
    released.xbench(*RUNS[0].split(), "outputs=scratch")
    shutil.copytree(released.folder / "scratch/snapshots", released.outputs / "snapshots")
    released.edit("kernels/bcast2/bcast2.cpp", "void kernel_main() {", "void kernel_main() { riscv_wait(5000);")
    released.xbench(*RUNS[0].split())
    refused = released.xbench("compare", "bcast2")
    assert refused.status == 2 and "model-1" in refused.err
    assert released.xbench(*shlex.split(refused.err.split("`")[1])[1:]).status == 0
    assert "1 slower" in released.xbench("compare", "bcast2").out
