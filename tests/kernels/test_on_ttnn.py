"""The shipped experiments give on the emulator what they gave under real ttnn on ttsim, on both chips."""

import pytest
import yaml

from tests import rig
from tests.kernels.shipped import edit_copy, run
from tests.ttsim import apart

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("chip", rig.CHIPS)]

RING = "[5,0],[6,0],[7,0],[5,1],[7,1],[0,7]"
MOVING = {
    "bcast2": ("bcast2", "mode=rc,cr", "noc=0,1", "sb=1040"),
    "bcast2 with loopback": ("bcast2", "mode=rc,cr", "cols=2", "rows=2", "nsh=2", "sb=64", "defs=[BC_LOOPBACK]"),
    "bcast2 under fast dispatch": ("bcast2", "sb=1024", "device.dispatch=worker"),
    "mcast": (
        "mcast",
        f"receivers=[{RING}],[{RING},[6,1]]",
        "sender=[6,1]",
        "noc=0,1",
        "count=4099",
        "plan=rectangles",
    ),
}
# With the tensor that holds the result.
COMPUTING = {
    "bres": ("dst", "bres", "reader=v1,v2", "split=1", "height=9", "width=40", "max_cores=2", "cache_kb=104"),
    "segtail": ("dst", "segtail", "height=7", "max_cores=3"),
    "matmul": ("out", "matmul", "m=128", "k=128", "n=128", "block_k=2", "max_cols=2", "max_rows=2"),
}


def on_both(on_ttsim, workspace, chip, columns, experiment, *overrides, on_emu=()):
    """Those columns of the emulator's rows, and of ttsim's."""
    if any("," in word for word in overrides):
        overrides = ("-m", *overrides)

    def on_ttnn():
        rows = rig.run(f"+exp={experiment}", *overrides, outputs=workspace / "ttnn", workspace=workspace, chip=chip)
        return [[row[column] for column in columns] for row in rows]

    emulated = run(workspace, experiment, *overrides, *on_emu, f"device.chip={chip}", time=False)
    return emulated.sort_values("xb_index")[columns].values.tolist(), on_ttsim(on_ttnn, chip)


@pytest.mark.parametrize("name", MOVING)
def test_moved_data_is_the_same_bit_for_bit(on_ttsim, tmp_path, chip, name):
    emulated, real = on_both(on_ttsim, tmp_path, chip, ["status", "output_digest"], *MOVING[name])
    assert emulated == real and {status for status, _ in real} == {"ok"}


@pytest.mark.parametrize("name", COMPUTING)
def test_computed_results_pass_on_both_and_are_close(on_ttsim, tmp_path, chip, name):
    tensor, experiment, *overrides = COMPUTING[name]
    values = f"{tensor}.data.astype(float).ravel()"
    metrics = {
        f"sketch{n}": {"value": f"=round({values} @ np.sin({n} * np.arange({tensor}.data.size) ** 2.0), 4)"}
        for n in range(1, 17)
    }
    (derived := tmp_path / "conf/exp/sketched.yaml").parent.mkdir(parents=True)
    derived.write_text(yaml.safe_dump({"defaults": [experiment, "_self_"], "metrics": metrics}))
    emulated, real = on_both(on_ttsim, tmp_path, chip, ["status", *metrics], "sketched", *overrides)
    for (our_status, *ours), (status, *theirs) in zip(emulated, real, strict=True):
        assert our_status == status == "ok" and apart(ours, theirs) < 0.01


def test_mcast_overrunning_by_a_word_breaks_the_guard(on_ttsim, tmp_path, chip):
    edit_copy(tmp_path, "mcast/send.cpp", "bytes = get_arg_val<uint32_t>(2)", "bytes = get_arg_val<uint32_t>(2) + 4")
    unchecked = ["device.unchecked=tensor_bounds"]  # or the emulator stops the write itself
    emulated, real = on_both(on_ttsim, tmp_path, chip, ["status", "message"], "mcast", on_emu=unchecked)
    for [(status, message)] in (emulated, real):
        assert status == "mismatch" and "guard" in message
