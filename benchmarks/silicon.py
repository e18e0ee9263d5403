"""Tenstorrent's NoC measurements as points of the noc experiment, for noc_fit.py and noc_error.py."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from xbench.config.overrides import parse_override
from xbench.config.request import find_variants
from xbench.config.workspace import Workspace
from xbench.emu.device import Emulator
from xbench.emu.model.chip import CHIPS
from xbench.emu.model.costs import COSTS
from xbench.experiment.host import load_host
from xbench.experiment.planning.allocation import Allocation
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.point import Point
from xbench.experiment.verifying.checks import run_checks
from xbench.experiment.verifying.timer import read_cycles
from xbench.paths import BUNDLED

CHIP = CHIPS["p100"]
RECTANGLES = [f"{end}_{side}" for end in ("issuer", "peer") for side in "xywh"]
# What is the same for all the sizes and counts of one measured configuration.
CONFIGURATION = ["suite", "pattern", "op", "memory", "mechanism", "noc", "risc", "stateful", "loopback", *RECTANGLES]
PARAMETERS = ["op", "memory", "mechanism", "noc", "stateful", "loopback", "bytes", "transactions", *RECTANGLES]
# Median and 90th percentile of the error.
TARGETS = {"one issuer": (0.05, 0.15), "many issuers": (0.15, 0.40)}


def load(path):
    rows = pd.read_csv(path)
    rows[RECTANGLES] = rows[RECTANGLES].fillna(0).astype(int)
    rows["issuers"] = np.where(rows.n_issuers == 1, *TARGETS)
    # Every fourth configuration in sorted order stays out of the fit, with all its sizes.
    rows["held_out"] = rows.groupby(CONFIGURATION).ngroup() % 4 == 3
    # Roughly in proportion to the time that emulating a row takes.
    receivers = np.where(rows.mechanism == "unicast", 1, rows.n_peers / 4)
    rows["work"] = rows.n_issuers * rows.transactions_per_issuer * receivers * (1 + rows.bytes / 2048)
    return rows


def emulator(costs=COSTS, unchecked=frozenset()):
    return Emulator(replace(CHIP, calibrated=costs), CHIP.info(), unchecked)


class Replay:
    """A row as the program that `xbench +exp=noc device.chip=p100` would run, planned once."""

    _variant = None

    def __init__(self, row):
        if Replay._variant is None:
            (Replay._variant,) = find_variants(Workspace((BUNDLED / "conf",)), [parse_override("+exp=noc")], False)
        values = {name: getattr(row, name) for name in PARAMETERS if row.memory == "l1" or "peer" not in name}
        config = self._variant.at(values | {name: bool(values[name]) for name in ("stateful", "loopback")})
        host = partial(load_host, BUNDLED / "kernels/noc/host.py")
        self._point = Point(config.definition, config.parameters, CHIP.info(), 0, host)
        self._point.check_requirements()
        self._allocation = Allocation(self._point, BUNDLED, with_baseline=False)
        self._program = None

    def cycles(self, device, check=False):
        memory = device.allocate(self._allocation.specs)
        launch = Launch(self._point, memory.placements, 0)
        self._program = self._program or self._allocation.bind(launch, memory.placements, checking=True)
        for name, tensor in launch.tensors.items():
            if check:
                memory.write(name, tensor.initial)
        device.launch(self._program)
        launch.read_back = memory.read
        if not check:
            return launch.scope.evaluate(self._point.sections.timer.cycles, "timer.cycles")
        run_checks(launch, {})
        return read_cycles(launch)
