"""A small workspace, and the ways in which its owner runs xbench."""

import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path
from types import SimpleNamespace

import yaml

from xbench.cli.main import main
from xbench.results.store import read_rows

FILL_KERNEL = """\
#include "api/dataflow/dataflow_api.h"
#include "fill/word.h"

void kernel_main() {
    const auto out = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0), 64);
    auto* words = reinterpret_cast<volatile uint32_t*>(get_write_ptr(0));
    const uint32_t page = get_arg_val<uint32_t>(0);
    for (uint32_t i = 0; i < 16; ++i) words[i] = word(get_arg_val<uint32_t>(1));
    for (volatile uint32_t spin = get_arg_val<uint32_t>(2); spin != 0;) spin = spin == FOREVER ? spin : spin - 1;
    if (get_arg_val<uint32_t>(3)) noc_semaphore_wait(reinterpret_cast<volatile uint32_t*>(get_semaphore(0)), 1);
    noc_async_write(get_write_ptr(0), out.get_noc_addr(page), 64);
    noc_async_write_barrier();
}
"""
FILL_HEADER = """\
#include <cstdint>
constexpr uint32_t FOREVER = 0xFFFFFFFF;
inline uint32_t word(uint32_t value) { return value; }
"""
FILL_HOST = """\
import os
import signal
import time

import xbench


def expected(value, trouble):
    if trouble == "crash" and not os.environ.get("CURED"):
        print("last words")
        os.kill(os.getpid(), signal.SIGSEGV)
    if trouble == "skip":
        raise xbench.Skip("not today")
    if trouble == "stuck":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
        time.sleep(600)
    if trouble == "slow":
        time.sleep(0.1)
    return value + (trouble == "mismatch")
"""
FILL = """\
# @package _global_
# Each core fills a page.
value: 7
spin: 0
stuck: false
cols: 1
scale: 1.0
trouble: none
defs: []

host: fill/host.py
let:
  wanted: =host.expected(value, trouble)
grid: [=cols, 1]
tensors:
  out: {shape: [=cols, 16], dtype: uint32}
cbs:
  page: {index: 0, pages: 1, page_bytes: 64, dtype: uint32}
semaphores: 1
kernels:
  fill:
    source: fill/fill.cpp
    config: writer
    flags: =defs
    compile_args: [=out.accessor]
    common_args: [=out.address]
    runtime_args: {page: =core.index, value: =value, spin: =spin, stuck: =stuck}
checks:
  filled: {actual: =out.data, expect: =wanted}
metrics:
  rate: {value: =scale * cols / time_us, unit: pages/us, better: higher}
"""


class User:
    def __init__(self, folder, capsys=None):
        self.folder, self._capsys = Path(folder), capsys
        self.outputs = self.folder / "outputs"
        self.write("kernels/fill/fill.cpp", FILL_KERNEL)
        self.write("kernels/fill/word.h", FILL_HEADER)
        self.write("kernels/fill/host.py", FILL_HOST)
        self.write("conf/exp/fill.yaml", FILL)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def derive(self, name, **keys):
        """An experiment that inherits from `fill`."""
        self.write(f"conf/exp/{name}.yaml", yaml.safe_dump({"defaults": ["fill", "_self_"], **keys}, sort_keys=False))

    def xbench(self, *words):
        """Runs the command line in this process, on the emulator unless it names a device."""
        before = len(self.rows())
        handler = signal.getsignal(signal.SIGTERM)
        self._capsys.readouterr()
        with warnings.catch_warnings():
            status = main(self._on_emu(words))
        signal.signal(signal.SIGTERM, handler)
        out, err = self._capsys.readouterr()
        rows = sorted(self.rows(), key=lambda row: row["started_at"])[before:]
        return SimpleNamespace(status=status, out=out, err=err, rows=rows, statuses=[row["status"] for row in rows])

    def start(self, *words, **options):
        command = [sys.executable, "-m", "xbench", *self._on_emu(words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.folder, **pipes | options)

    def rows(self):
        return list(read_rows(self.outputs)) if self.outputs.exists() else []

    def wait_for_rows(self, count):
        wait_until(lambda: len(self.rows()) >= count)

    @staticmethod
    def _on_emu(words):
        takes_device = any(word.startswith(("+exp", "exp=", "+campaign", "rerun")) for word in words)
        return [*words, *["device=emu"] * (takes_device and not any(word.startswith("device=") for word in words))]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
