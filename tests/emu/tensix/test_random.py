"""Random programs of Tensix instructions leave the same bytes in L1 and in Dst as they do on ttsim.

benchmarks/tensix_programs.py runs more of them, and says where they differ.
"""

import hashlib

from tests import rig
from tests.emu.tensix.programs import run_random

SEEDS = range(100)


def test_random_programs_give_ttsims_bits(emu, chip, arch, on_ttsim, tmp_path):
    def digests(device):
        return [hashlib.sha256(b"".join(run_random(device, arch, seed).values())).hexdigest()[:12] for seed in SEEDS]

    def on_its_own_device():
        """These programs leave settings behind that the LLK does not expect."""
        with rig.open_device(tmp_path, chip=chip) as device:
            return digests(device)

    ours, theirs = digests(emu), on_ttsim(on_its_own_device, chip)
    assert [seed for seed in SEEDS if ours[seed] != theirs[seed]] == []
