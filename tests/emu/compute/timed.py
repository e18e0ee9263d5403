"""Programs that Tenstorrent has timed on a Blackhole, with the same calls in the same order as its own."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tests.emu.compute.programs import KERNELS, ORIGIN, backed_cb, kernel, tiles
from xbench.devices.base import TimingRequest
from xbench.hardware.program import READER, WRITER, CircularBuffer, Compute, Program

FOLDER = KERNELS / "timed"
WIDE = Compute(fp32_accumulation=True)


class Timed(NamedTuple):
    source: str
    sizes: Mapping[str, int]
    config: Compute
    shards: Mapping[int, tuple[int, str]]  # by CB: pages and dtype
    scratch: Mapping[int, int] = {}  # by CB: pages

    def cycles(self, device, repeats):
        """Every repeat after the first takes the same time, so a long run is worked out from two short ones."""
        if repeats <= 3:
            return self._launch(device, repeats)
        two, three = self._launch(device, 2), self._launch(device, 3)
        return two + (three - two) * (repeats - 2)

    def cycles_each(self, device):
        return (self._launch(device, 12) - self._launch(device, 4)) / 8

    def _launch(self, device, repeats):
        specs = {index: tiles(f"cb{index}", *shard) for index, shard in self.shards.items()}
        device.allocate(list(specs.values()))
        cbs = [backed_cb(index, spec) for index, spec in specs.items()]
        cbs += [CircularBuffer(f"cb{n}", n, pages, 2048, "bfloat16", ORIGIN) for n, pages in self.scratch.items()]
        kernels = [replace(kernel(FOLDER / self.source, self.config, repeats), named_args=self.sizes)]
        if self.sizes.get("handshake"):
            kernels += [kernel(FOLDER / "answer.cpp", side, repeats, cbs[0].pages) for side in (READER, WRITER)]
        timing = device.time(Program(tuple(kernels), tuple(cbs)), None, TimingRequest(1, 1, False, Path()))
        return timing.samples_us[0] * device.info.clock_mhz


def bfloat16(**pages):
    return {{"a": 0, "b": 1, "c": 2, "out": 16}[name]: (count, "bfloat16") for name, count in pages.items()}


def matmul_tiles(fidelity):
    return Timed("matmul_tiles.cpp", {}, Compute(fidelity), bfloat16(a=1, b=1, out=1))


def subblocks(side, high, wide):
    sizes = {"side": side, "high": high, "wide": wide}
    return Timed("subblocks.cpp", sizes, Compute("HiFi2"), bfloat16(a=side, b=side, out=side * side))


def reduction(along, high, wide):
    outputs = {"row": high, "col": wide, "scalar": 1}
    sizes = {"along": list(outputs).index(along), "high": high, "wide": wide}
    return Timed("reduce.cpp", sizes, WIDE, bfloat16(a=high * wide, b=1) | {16: (outputs[along], "float32")})


def running_sum(where, steps):
    sizes = {"where": ["rmw", "pack_l1_acc", "dest_acc"].index(where), "steps": steps}
    return Timed("accumulate.cpp", sizes, WIDE, {0: (steps, "float32"), 16: (1, "float32")})


def five_phases(m, k, n, rows):
    shards, scratch = (
        bfloat16(a=m * k, b=m * k, c=k * n, out=m * n),
        {3: rows * k, 4: rows * k, 5: rows * k, 6: rows * n},
    )
    return Timed("phases.cpp", {"m": m, "k": k, "n": n, "rows": rows}, replace(WIDE, fidelity="HiFi2"), shards, scratch)


def tilize(high, wide, handshake):
    sizes = {"high": high, "wide": wide, "handshake": int(handshake)}
    return Timed("tilize.cpp", sizes, Compute(), bfloat16(a=high * wide, out=high * wide))


def chain(fused):
    return Timed("chain.cpp", {"fused": int(fused)}, Compute(), bfloat16(a=8, b=8, out=8), {3: 8, 4: 8})


def copy_and_exp(unpack_to_dest):
    config = replace(WIDE, unpack_to_dest=(0,) if unpack_to_dest else ())
    return Timed("copy_and_exp.cpp", {}, config, {0: (1, "float32"), 16: (1, "float32")})


def copies(unpack_to_dest):
    config, dtype = (replace(WIDE, unpack_to_dest=(0,)), "float32") if unpack_to_dest else (Compute(), "bfloat16")
    return Timed("copies.cpp", {}, config, {0: (2, dtype), 16: (1, dtype)})
