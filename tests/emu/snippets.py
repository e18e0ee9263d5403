"""Runs a few lines of a kernel on the emulator, in a program that has a little of everything."""

import hashlib
import re
from pathlib import Path

import numpy as np

from xbench.devices.base import TimingRequest
from xbench.devices.settings import DeviceSettings
from xbench.emu.backend import open_device
from xbench.hardware.arrays import poison
from xbench.hardware.program import READER, WRITER, CircularBuffer, Compute, Kernel, Program, Semaphore
from xbench.hardware.tensors import Core, TensorSpec

PAGES, PAGE_BYTES = 10, 256
SOURCE = np.arange(PAGES * PAGE_BYTES // 4, dtype=np.uint32).reshape(PAGES, -1) + 1000
TENSORS = [TensorSpec(name, SOURCE.shape, "uint32") for name in ("src", "dst")]

# CB 0 has four pages and CB 1 one. Semaphores 0 and 1 exist. `me` is the core's number.
DATA_MOVEMENT = """\
#include "api/dataflow/dataflow_api.h"
#include "api/debug/assert.h"
#include "api/debug/dprint.h"
#include "api/debug/kernel_profiler.hpp"
constexpr uint32_t kPage = 256;
volatile uint32_t* at(uint32_t address) { return reinterpret_cast<volatile uint32_t*>(address); }
volatile uint32_t* sem(uint32_t id) { return at(get_semaphore(id)); }
uint64_t on(uint32_t core, uint32_t address) { return get_noc_addr(1 + core, 2, address); }
void kernel_main() {
    const auto src = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0), kPage);
    const auto dst = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(1), kPage);
    const uint32_t me = get_arg_val<uint32_t>(0), buf = get_write_ptr(0), scratch = get_write_ptr(1);
    const auto report = [&](uint32_t value) {
        *at(scratch) = value;
        noc_async_write(scratch, dst.get_noc_addr(me), 4);
        noc_async_write_barrier();
    };
"""
COMPUTE = """\
#include "api/compute/common.h"
#include "api/compute/eltwise_binary.h"
#include "api/compute/tile_move_copy.h"
void kernel_main() {
"""
CONFIGS = {"reader": READER, "writer": WRITER, "compute": Compute()}


def open_emulator(**settings):
    return open_device(DeviceSettings(kind="emu", **settings), Path(), False)[0]


class Snippets:
    """Keywords are the bodies of `reader`, `writer` and `compute`. The `idle` grid is the program's, with no kernel."""

    def __init__(
        self, folder, device=None, cols=1, rows=1, cb_page=(PAGE_BYTES, "uint32"), idle=(0, 0), count=None, **bodies
    ):
        self.folder = folder
        self.device = device or open_emulator()
        self.memory = self.device.allocate(TENSORS)
        self.memory.write("src", SOURCE)
        self.memory.write("dst", poison(TENSORS[1]))
        cores = tuple(Core(x, y) for y in range(rows) for x in range(cols))[:count]
        others = tuple(Core(x, y) for y in range(idle[1]) for x in range(idle[0]))
        self.program = Program(
            tuple(self._kernel(name, body, cores) for name, body in bodies.items()),
            (CircularBuffer("buf", 0, 4, *cb_page, cores), CircularBuffer("scratch", 1, 1, *cb_page, cores)),
            (Semaphore(0, 0, others or cores), Semaphore(1, 0, cores)),
        )

    def launch(self):
        return self.device.launch(self.program)

    def time(self, profile=False):
        return self.device.time(self.program, None, TimingRequest(None, 1, profile, self.folder / "point.0"))

    def cycles(self):
        return round(self.time().samples_us[0] * self.device.info.clock_mhz)

    def reported(self):
        """Launches, and gives what each core passed to report()."""
        self.launch()
        return self.memory.read("dst")[: len(self.program.kernels[0].cores), 0].tolist()

    def place(self, marker):
        """The first file:line that holds `marker`."""
        return self.places(marker)[0]

    def places(self, marker):
        return [
            f"{kernel.source.name}:{number}"
            for kernel in self.program.kernels
            for number, line in enumerate(kernel.source.read_text().splitlines(), start=1)
            if marker in line
        ]

    def _kernel(self, name, body, cores):
        text = (COMPUTE if name == "compute" else DATA_MOVEMENT) + body + "\n}\n"
        source = self.folder / f"{name}.cpp"
        source.write_text(text)
        src, dst = self.memory.placements.values()
        return Kernel(
            name,
            source,
            hashlib.sha256(text.encode()).hexdigest(),
            CONFIGS[name],
            cores,
            compile_args=src.accessor,
            common_args=(src.address, dst.address),
            runtime_args={core: (number,) for number, core in enumerate(cores)},
            root=self.folder,
        )


def prose(finding):
    """Its words and its cure on one line, without its source."""
    return re.sub(r"\n    .* \| .*", "", finding).replace("\n  Fix: ", " ")
