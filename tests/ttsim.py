"""What real ttnn gave on ttsim, kept beside each test file, so that the emulator is held to it where there is no ttsim.

    def test_copy(on_ttsim):
        assert digest(copy(emulator)) == on_ttsim(lambda: digest(copy(rig.shared_device())))

With ttsim, the function runs and must agree with the record. With XBENCH_RECORD=1 too, it replaces the record.
"""

import fcntl
import hashlib
import itertools
import json
import os

import numpy as np
import pytest

from tests import rig

HOW_TO_RECORD = "Run it with XBENCH_RECORD=1, and XBENCH_TTSIM (or XBENCH_TTSIM_WORMHOLE) naming ttsim's library."


@pytest.fixture
def on_ttsim(request):
    """Takes a function, and the chip that it runs on. Gives the function's result, as JSON gives it back."""
    path, calls = request.path.with_suffix(".ttsim.json"), itertools.count(1)

    def answer(produce, chip="p150"):
        name = request.node.name.partition("@")[0]  # xdist adds a group
        key = name if (call := next(calls)) == 1 else f"{name} {call}"
        live = json.loads(json.dumps(produce())) if rig.TTSIMS[chip] and rig.PYTHON.exists() else None
        if live is not None and os.environ.get("XBENCH_RECORD"):
            _record(path, key, live)
        records = json.loads(path.read_text()) if path.exists() else {}
        assert key in records, f"{path.name} has nothing for {key}. {HOW_TO_RECORD}"
        assert live is None or json.dumps(live) == json.dumps(records[key]), f"ttsim now gives {live}. {HOW_TO_RECORD}"
        return records[key]

    return answer


def _record(path, key, value):
    with path.open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        records = json.loads(file.read() or "{}") | {key: value}
        file.truncate(0)
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in sorted(records.items()))
        file.write("{\n" + ",\n".join(lines) + "\n}\n")


def digest(values):
    """For results that must agree bit for bit. All NaNs count as one."""
    values = np.asarray(values).astype(np.float64)
    return hashlib.sha256(
        repr(values.shape).encode() + np.where(values == values, values, np.nan).tobytes()
    ).hexdigest()[:16]


def sketch(values, count=32):
    """For results that agree within a tolerance: sums with seeded signs, in which every value counts.

    Two sketches are about as far apart, as a share of their norm, as the arrays are.
    """
    values = np.asarray(values).astype(np.float64).ravel()
    signs = np.frombuffer(hashlib.shake_128(b"signs").digest(count * values.size), np.uint8) % 2 * 2.0 - 1
    return [float(f"{total:.8g}") for total in signs.reshape(count, -1) @ values]


def apart(ours, theirs):
    """Of two arrays, or two sketches."""
    return np.linalg.norm(np.subtract(ours, theirs)) / np.linalg.norm(theirs)
