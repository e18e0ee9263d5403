"""An outputs folder that tests fill with synthetic runs."""

import json
import os

import numpy as np
import pytest

from benchmarks.synthetic_runs import EMULATOR, row
from xbench import compare
from xbench.cli.main import main
from xbench.emu.model.verdicts import TRUST
from xbench.results.rounds import join_round
from xbench.results.snapshots import file_hashes, save_snapshot
from xbench.results.store import RowWriter

# Thirty samples whose median is 1.
SPREAD = np.linspace(0.99, 1.01, 30)
# Rows of today's model, a ratio that it cannot be trusted with, how often it is right there, and one that it can.
MODEL = EMULATOR | {"device_version": TRUST.model}
CLOSE, FAR = 1.03, 3
RATE = f"{TRUST.band(CLOSE - 1).right:.0%}"


def join(outputs, files, name, note):
    """The round's name, and the files that opened it."""
    joined = Store(outputs).join(files, name, note)
    return joined.label, joined.changed


class Store:
    """An outputs folder, filled with runs from a card unless told otherwise."""

    def __init__(self, outputs):
        self.outputs = outputs

    def run(self, round, *points, files=None, run_id=None, **shared):
        """A point is (parameters, time or None) and perhaps its own columns. With no round, rounds are numbered."""
        if files:
            shared["source_digest"] = save_snapshot(self.outputs, files)
        joined = self.join(files or {}, round, shared.get("note", ""))
        with RowWriter(self.outputs, run_id or os.urandom(4).hex()) as writer:
            for params, time, *own in points:
                columns = {"round": joined.name, "xb_round_id": joined.id, **shared, **(own[0] if own else {})}
                if time is None:
                    columns = {"timing": "none", **columns}
                if columns.get("status", "ok") != "ok":
                    columns = {"verified": [], "output_digest": None, **columns}
                if "gbps" in columns:
                    columns["xb_metrics"] = json.dumps({"gbps": {"unit": "GB/s", "better": "higher", "timed": True}})
                samples = [] if time is None else [time] if columns.get("timing") == "model" else time * SPREAD
                writer.append(row(params, samples, **columns))
        return writer.paths

    def join(self, files, name=None, note=""):
        return join_round(self.outputs, file_hashes(files), name, note, self.outputs)

    def compare(self, *args, **options):
        return compare("demo", *args, outputs=self.outputs, **options)

    def command(self, *argv):
        return main([*argv, f"outputs={self.outputs}"])


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "out puts")
