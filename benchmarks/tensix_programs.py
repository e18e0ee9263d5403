"""Runs the tests' random programs of Tensix instructions on the emulator and on ttsim, and compares every byte.

It needs `make rig`, and XBENCH_TTSIM (or XBENCH_TTSIM_WORMHOLE) naming ttsim's library.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests import rig
from tests.emu.tensix.assembler import open_player
from tests.emu.tensix.programs import run_random
from xbench.emu.model.chip import CHIPS


def differences(ours, theirs):
    for place in ours:
        left, right = (np.frombuffer(each[place], np.uint16) for each in (ours, theirs))
        if (wrong := np.flatnonzero(left != right)).size:
            first = wrong[0]
            yield f"{place}: {wrong.size} halfwords, from number {first} ({left[first]:04x}, not {right[first]:04x})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chip", choices=rig.CHIPS)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    options = parser.parse_args()
    if not rig.TTSIMS[options.chip]:
        parser.error("there is no ttsim for that chip")
    arch, failures = CHIPS[options.chip].arch, 0
    with tempfile.TemporaryDirectory() as folder, rig.open_device(folder, chip=options.chip) as ttsim:
        emu = open_player(Path(folder), options.chip)
        for seed in range(options.first, options.first + options.count):
            found = list(differences(run_random(emu, arch, seed), run_random(ttsim, arch, seed)))
            failures += bool(found)
            for line in found:
                print(f"seed {seed}, place {line}", flush=True)
    print(f"{options.chip}: {failures} of {options.count} programs differ")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
