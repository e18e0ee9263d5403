"""The shipped experiments on real ttnn. Those marked `rig` are small, and keep clear of what wolfpine gets wrong."""

import pandas as pd
import pytest

from tests import rig
from tests.kernels.shipped import assert_verified, edit_copy, failure, run


def on_ttnn(workspace, experiment, *overrides):
    rows = rig.run(f"+exp={experiment}", *overrides, outputs=workspace / "ttnn", workspace=workspace)
    return pd.DataFrame(rows)


def assert_same_as_on_emu(workspace, experiment, *overrides):
    real = on_ttnn(workspace, experiment, "-m", *overrides)
    assert_verified(real)
    emulated = run(workspace, experiment, *overrides)
    assert sorted(real.output_digest) == sorted(emulated.output_digest)


@pytest.mark.rig
def test_bcast2(tmp_path):
    # wolfpine hangs on a plain multicast from inside its rectangle.
    assert_same_as_on_emu(tmp_path, "bcast2", "mode=rc,cr", "cols=2", "rows=2", "nsh=2", "sb=64", "defs=[BC_LOOPBACK]")


@pytest.mark.rig
def test_mcast(tmp_path):
    receivers = "receivers=[[1,0],[2,0],[0,1]]"
    assert_same_as_on_emu(tmp_path, "mcast", receivers, "cols=3", "rows=2", "count=5", "plan=rectangles")


@pytest.mark.rig
def test_bres(tmp_path):
    rows = on_ttnn(tmp_path, "bres", "-m", "height=2", "width=8", "channels=32", "block_tiles=1", "max_cores=2")
    assert_verified(rows, "resized")
    assert rows.reader.tolist() == ["v1", "v2"]
    assert rows.output_digest.nunique() == 1


@pytest.mark.rig
def test_segtail_without_relu(tmp_path):
    # wolfpine's packer ignores ReLU.
    edit_copy(tmp_path, "segtail/compute.cpp", "ReluConfig::zero()", "ReluConfig::none()")
    edit_copy(tmp_path, "segtail/host.py", "np.maximum(convolve(image, layers[0]), 0)", "convolve(image, layers[0])")
    assert_verified(on_ttnn(tmp_path, "segtail", "height=2", "width=32"), "first_layer", "second_layer")


@pytest.mark.ttsim
def test_bcast2_on_the_whole_grid(tmp_path):
    assert_same_as_on_emu(tmp_path, "bcast2", "mode=rc,cr", "noc=0,1", "sb=1040")


@pytest.mark.ttsim
def test_mcast_from_inside_its_rectangles(tmp_path):
    ring = "[6,0],[7,0],[8,0],[6,1],[8,1],[0,9]"
    receivers = f"receivers=[{ring}],[{ring},[7,1]]"
    assert_same_as_on_emu(tmp_path, "mcast", receivers, "sender=[7,1]", "noc=0,1", "count=4099", "plan=rectangles")


@pytest.mark.ttsim
def test_mcast_overrunning_by_a_word_breaks_the_guard(tmp_path):
    edit_copy(tmp_path, "mcast/send.cpp", "bytes = get_arg_val<uint32_t>(2)", "bytes = get_arg_val<uint32_t>(2) + 4")
    status, message = failure(on_ttnn(tmp_path, "mcast"))
    assert status == "mismatch"
    assert "guard" in message


@pytest.mark.ttsim
def test_bres_split_with_evictions(tmp_path):
    rows = on_ttnn(tmp_path, "bres", "-m", "split=1", "height=9", "width=40", "max_cores=2", "cache_kb=104")
    assert_verified(rows, "resized")
    assert rows.output_digest.nunique() == 1


@pytest.mark.ttsim
def test_segtail(tmp_path):
    rows = on_ttnn(tmp_path, "segtail", "-m", "height=7", "max_cores=3")
    assert_verified(rows, "first_layer")
    assert "second_layer" in rows.verified[0]
