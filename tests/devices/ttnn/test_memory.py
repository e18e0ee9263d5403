from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import rig
from tests.hardware.tensor_specs import random_values, specs
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn.backend import describe
from xbench.emu.backend import describe as describe_emulator
from xbench.errors import Invalid
from xbench.hardware.allocator import place
from xbench.hardware.arrays import poison
from xbench.hardware.tensors import TensorSpec

pytestmark = pytest.mark.rig


@pytest.mark.parametrize("chip", rig.CHIPS)
def test_the_description_is_what_opening_gives_and_what_the_emulator_has(device, environ, chip):
    described = describe(DeviceSettings(kind="sim", path=str(rig.simulator(chip))))
    opened = device.info
    if opened.version != rig.PINNED:  # its firmware is of another size
        opened = replace(opened, cb_base=described.cb_base)
    if chip == "n150" and not rig.TTSIMS[chip]:  # wolfpine's Wormhole has physical coordinates
        opened = replace(opened, noc_x=described.noc_x, noc_y=described.noc_y)
    assert replace(described, version=opened.version) == opened
    emulated = describe_emulator(DeviceSettings(kind="emu", chip=chip))
    assert replace(emulated, kind="sim", version=opened.version, dispatch="slow", times="absent") == replace(
        opened, l1_small_bytes=emulated.l1_small_bytes
    )


@pytest.mark.xdist_group("rig")
@given(tensors=st.tuples(specs("a"), specs("b")))
def test_tensors_are_placed_as_dry_runs_and_the_emulator_place_them(tensors):
    device = rig.shared_device()
    assert device.allocate(tensors).placements == place(tensors, device.info)


# wolfpine builds each core that it is asked to write to, which takes a while.
@pytest.mark.xdist_group("rig")
@settings(max_examples=25)
@given(spec=specs().filter(lambda spec: rig.TTSIM or spec.memory == "dram" or spec.pages <= 4))
def test_values_and_poison_come_back_bit_for_bit(spec):
    device = rig.shared_device()
    memory = device.allocate([spec])
    for values in (random_values(spec), poison(spec)):
        memory.write(spec.name, values)
        back = memory.read(spec.name)
        assert (back.dtype, back.shape, back.tobytes()) == (values.dtype, values.shape, values.tobytes())


def test_a_tensor_that_does_not_fit_ends_only_its_point(device):
    small = TensorSpec("small", (1, 16), "uint32", memory="l1")
    address = device.allocate([small]).placements["small"].address
    with pytest.raises(Invalid, match=r"allocate tensor 'huge': Out of Memory") as raised:
        device.allocate([small, TensorSpec("huge", (120, 400_000), "uint32", memory="l1")])
    assert "backtrace" not in str(raised.value)
    assert device.allocate([small]).placements["small"].address == address
