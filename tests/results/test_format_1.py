"""The first release wrote format_1/, from synthetic rows, and format_1_emulator.zip, from two rounds of the example.

Every later xbench must read them: never write them again.
"""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.stores import join
from xbench import compare
from xbench.results.snapshots import read_snapshot
from xbench.results.store import load


@pytest.fixture
def outputs(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "outputs")


def test_its_parquet_file_and_its_journal_load(outputs):
    frame = load(outputs)
    assert frame[["round", "depth", "total_us", "gbps"]].values.tolist() == [
        ["1", 2, 10, 8],
        ["1", "auto", 20, 4],
        ["1.10", 2, 5, 16],
        ["1.10", "auto", 10, 8],
    ]
    first = frame.iloc[0]
    assert (first["mask"], first.defs, first.fast, first.verified) == (2**64, ["A"], True, ["same"])
    assert first.samples_us[:3] == [9.9, 10, 10.1] and first.started_at == pd.Timestamp("2026-01-01", tz="UTC")


def test_its_rounds_compare_and_can_be_joined(outputs):
    assert compare("demo", outputs=outputs).verdict.tolist() == ["faster", "faster"]
    files = read_snapshot(outputs, load(outputs, round="1.10").source_digest[0])
    assert files == {"kernels/demo/notes.txt": b"version 1\n"}
    assert join(outputs, files, None, "") == ("1.10", [])


def test_its_modelled_rounds_compare_with_todays_after_the_command_that_compare_names(user):
    stored = user.folder / "old results"
    shutil.unpack_archive(Path(__file__).with_name("format_1_emulator.zip"), stored)
    shutil.copytree(Path(__file__).parents[2] / "example", user.folder, dirs_exist_ok=True)
    (point,) = compare("copy", outputs=stored).itertuples()
    assert (point.verdict, round(point.total_us_a, 3), round(point.total_us_b, 3)) == ("slower", 1.217, 4.922)

    place = f"outputs={stored}"
    assert user.xbench("+exp=copy", "pages=16", "device.chip=p100", place).status == 0
    refused = user.xbench("compare", "copy", place)
    assert refused.status == 2 and "model-1 against" in refused.err
    command = shlex.split(re.search("`(xbench rerun .+?)`", refused.err)[1])
    assert command[2:7] == ["copy", "2", "3", "device=emu", "device.chip=p100"]
    assert user.xbench(*command[1:]).status == 0
    assert compare("copy", outputs=stored)[["verdict", "bit_identical"]].values.tolist() == [["faster", True]]
