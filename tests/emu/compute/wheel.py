"""Kernels of the rig's ttnn wheel, unchanged, with the args that ttnn's host code would give them."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tests import rig
from tests.emu.compute.programs import KERNELS, ORIGIN, backed_cb, kernel, stored, tiles
from xbench.hardware.dtypes import tile_bytes
from xbench.hardware.program import READER, CircularBuffer, Compute, Kernel, Program

WHEEL = next(rig.RIG.glob("lib/python3*/site-packages/ttnn"), None)


def wheel_kernel(path, config, cores=ORIGIN, **fields):
    source = WHEEL / "ttnn/cpp/ttnn/operations" / path
    return Kernel(source.stem, source, hashlib.sha256(source.read_bytes()).hexdigest(), config, cores, **fields)


class OneCore(NamedTuple):
    """A compute kernel whose inputs and outputs are whole in their CBs. Values are tiles, or one row-major block."""

    path: str
    inputs: Mapping[int, np.ndarray]
    outputs: Mapping[int, np.ndarray]
    fields: Mapping = {}
    runtime_args: tuple[int, ...] = ()
    scratch: Mapping[int, int] = {}  # pages, by CB
    tolerance: float = 0.02  # as a share of the largest value
    config: Compute = Compute()
    dtypes: Mapping[int, str] = {}

    def run(self, device):
        specs = {index: self._spec(index, values) for index, values in {**self.inputs, **self.outputs}.items()}
        memory = device.allocate(list(specs.values()))
        for index, values in self.inputs.items():
            memory.write(specs[index].name, stored(values, specs[index].dtype))
        cbs = {index: backed_cb(index, spec) for index, spec in specs.items()}
        for index, pages in self.scratch.items():
            cbs[index] = CircularBuffer(f"cb{index}", index, pages, tile_bytes("bfloat16"), "bfloat16", ORIGIN)
        pushes = [word for index in self.inputs for word in (index, cbs[index].pages)]
        feeder = kernel(KERNELS / "feeder.cpp", READER, len(self.inputs), *pushes)
        compute = wheel_kernel(self.path, self.config, runtime_args={ORIGIN[0]: self.runtime_args}, **self.fields)
        device.launch(Program((feeder, compute), tuple(cbs.values())))
        return {index: memory.read(specs[index].name).astype(np.float64) for index in self.outputs}

    def _spec(self, index, values):
        layout = "tile" if values.ndim == 3 else "row_major"
        return tiles(f"cb{index}", values.size // 1024, self.dtypes.get(index, "bfloat16"), layout)
