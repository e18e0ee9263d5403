"""xbench gives a kernel the formats that ttnn would."""

import json
import re
from pathlib import Path

import pytest

from tests import rig
from tests.emu.toolchain.sources import PINNED
from xbench.emu.toolchain import tables, tt_metal
from xbench.hardware.dtypes import Tile
from xbench.hardware.program import MAX_CBS, Compute

SCRIPT = Path(__file__).with_name("scripts") / "descriptors.py"
FLOATS = [("float32", 32)] * 2
WITH_INTEGERS = [*FLOATS, *((dtype, 32) for dtype in ("uint8", "uint16", "uint32", "int32"))]
MIXED = [*WITH_INTEGERS, ("bfloat4_b", 32), ("bfloat8_b", 16), *(("bfloat16", height) for height in (1, 8, 32))]
CASES = [
    (MIXED, {"bfp8_pack_precise": True, "unpack_to_dest": [1]}),
    (MIXED, {"fp32_accumulation": True, "unpack_to_dest": [1, 8]}),
    (FLOATS, {"fp32_accumulation": True}),
    (WITH_INTEGERS, {}),
    (WITH_INTEGERS, {"fp32_accumulation": True}),
]


def tables_in(text):
    return {name: re.findall(r"\d+", values) for name, values in re.findall(r"(\w+)\[\d+\] = \{([\d,\s]+)", text)}


@pytest.mark.ttnn
def test_the_tables_are_those_that_ttnn_writes(user, version):
    done = rig.as_a_user(user, "script", SCRIPT, "--", json.dumps(CASES), version=version)
    assert done.status == 0, done.out + done.err
    tree = PINNED if version == rig.PINNED else tt_metal.find(rig.older_packages(version))
    for (cbs, settings), theirs in zip(CASES, json.loads((user.folder / "descriptors.json").read_text()), strict=True):
        formats = [tables.CbFormat(dtype, Tile(height, 32)) for dtype, height in cbs]
        formats += [tables.CbFormat()] * (MAX_CBS - len(cbs))
        ours = "".join(tables.descriptors(formats, Compute(**settings), thread, tree) for thread in ("math", "pack"))
        assert tables_in(ours) == tables_in(theirs), settings
        assert ours.count("APPROX") == theirs.count("APPROX")
