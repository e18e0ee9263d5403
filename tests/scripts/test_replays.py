import numpy as np
import pytest

from xbench.hardware.tensors import TensorSpec
from xbench.scripts.lookalike import replays

REGIONS = [(TensorSpec(name, (1, 1), "uint32"), None) for name in "xy"]


class Memory(dict):
    write_image = dict.__setitem__

    def read_image(self, name):
        return np.array(self[name])

    def image_bytes(self, name):
        return 4


@pytest.mark.parametrize(
    ("kernel", "runs"),
    [
        (lambda x, y, count: 2 * x, 5),  # three to be sure, and two more when x changes
        (lambda x, y, count: y + x, 12),
        (lambda x, y, count: count, 12),  # keeps a count outside all tensors
    ],
)
def test_a_script_finds_what_each_launch_would_have_left(monkeypatch, kernel, runs):
    monkeypatch.setattr(replays, "_pays", lambda seconds, size: True)
    memory, spared, log = Memory(x=1, y=0), replays.Replays(), []

    def run():
        log.append(None)
        memory["y"] = kernel(memory["x"], memory["y"], len(log))

    for launch in range(1, 13):
        memory["x"] = 1 + launch // 7
        memory["y"] = launch if runs == 12 and kernel(0, 1, 0) else 0
        expected = kernel(memory["x"], memory["y"], launch)
        spared.launch(0, "program", REGIONS, memory, run)
        assert memory["y"] == expected
    assert len(log) == runs
