"""Each call of the kernel API does its job on the emulator. Running the same kernels on real ttnn checks the checks."""

import pytest

from tests.emu.kernel_api.harness import KERNELS, unmet_expectations
from xbench.hardware.program import READER, WRITER

NAMES = sorted(path.stem for path in KERNELS.glob("*.cpp"))
EMULATOR_ONLY = {"rare_requests", "language"}


@pytest.mark.parametrize("config", [READER, WRITER], ids=["reader", "writer"])
@pytest.mark.parametrize("name", NAMES)
def test_on_the_emulator(emu, name, config):
    assert unmet_expectations(emu, name, config) == {}


@pytest.mark.ttsim  # wolfpine takes minutes over each
@pytest.mark.parametrize("name", [name for name in NAMES if name not in EMULATOR_ONLY])
def test_on_real_ttnn(ttnn_device, name):
    assert unmet_expectations(ttnn_device, name, READER) == {}
