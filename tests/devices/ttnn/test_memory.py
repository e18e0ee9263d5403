from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import rig
from tests.hardware.tensor_specs import random_values, specs
from xbench.backends import placeholders
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn.backend import describe
from xbench.errors import Invalid
from xbench.hardware.arrays import poison
from xbench.hardware.tensors import TensorSpec

pytestmark = pytest.mark.rig


def test_the_description_is_what_opening_gives(device, environ):
    described = describe(DeviceSettings(kind="sim", path=str(rig.simulator())))
    assert replace(described, version=device.info.version) == device.info
    assert (device.info.cols, device.info.rows, device.info.times) == (12, 10, "absent")


@given(tensors=st.tuples(specs("a"), specs("b")))
def test_tensors_are_placed_as_dry_runs_and_the_emulator_place_them(device, tensors):
    assert device.allocate(tensors).placements == placeholders(tensors, device.info)


# wolfpine builds each core that it is asked to write to, which takes a while.
@settings(max_examples=25)
@given(spec=specs().filter(lambda spec: rig.TTSIM or spec.memory == "dram" or spec.pages <= 4))
def test_values_and_poison_come_back_bit_for_bit(device, spec):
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
