"""Devices that cannot be opened, and what is set up for those that can."""

import os
from pathlib import Path

import pytest

from tests import rig
from tests.devices.ttnn.programs import WORKSPACE
from xbench.devices.cards import find_cards
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import chips, installation, simulators
from xbench.devices.ttnn.backend import describe, open_device
from xbench.errors import NoDevice, UserError

without_cards = pytest.mark.skipif(bool(find_cards()), reason="would open this machine's card")


def refusal(tmp_path, *overrides, env=None):
    done = rig.xbench("+exp=relay", *overrides, f"outputs={tmp_path}", cwd=WORKSPACE, env=env)
    assert done.returncode == 3, done.stderr
    assert "Traceback" not in done.stderr and "backtrace" not in done.stderr
    assert not list(tmp_path.glob("results/**/*.parquet"))
    return done.stderr


@pytest.mark.skipif(installation.package_folder() is not None, reason="ttnn is installed")
def test_no_ttnn_says_how_to_get_it(environ, tmp_path):
    with pytest.raises(NoDevice, match=r"ttnn is not installed.*pip install '\.\[ttnn\]'"):
        open_device(DeviceSettings(kind="ttnn"), tmp_path, profile=False)


@pytest.mark.rig
@without_cards
def test_no_card_is_exit_status_3(tmp_path):
    assert "no Tenstorrent card" in refusal(tmp_path, "device=ttnn")


@pytest.mark.rig
def test_a_simulator_cannot_pass_for_a_card(tmp_path):
    message = refusal(tmp_path, "device=ttnn", env={"TT_METAL_SIMULATOR": str(rig.simulator())})
    assert "TT_METAL_SIMULATOR is set" in message and "device=sim" in message


@pytest.mark.rig
def test_a_build_without_the_profiler_says_so_before_running(tmp_path):
    message = refusal(tmp_path, "device=sim", f"device.path={rig.simulator()}", "prof=1")
    assert "prof=1 needs the device profiler" in message


@pytest.mark.rig
def test_a_library_that_is_no_simulator_is_named(tmp_path):
    (library := tmp_path / "libother.so").write_text("not a library")
    assert "libother.so" in refusal(tmp_path, "device=sim", f"device.path={library}")


@pytest.mark.rig
def test_a_python_that_cannot_run_wolfpine_is_refused_rather_than_waited_for(tmp_path):
    message = refusal(tmp_path, "device=sim", f"device.path={rig.wolfpine()}", env={"WOLFPINE_PYTHON": "false"})
    assert "WOLFPINE_PYTHON" in message


@pytest.mark.ttsim
def test_ethernet_dispatch_without_the_patch_says_what_to_try(tmp_path):
    message = refusal(tmp_path, "device=sim", f"device.path={rig.simulator()}", "device.dispatch=eth")
    assert "needs a patched tt-metal" in message and "tt::" not in message


def test_a_path_that_is_no_simulator_says_what_is_wanted(environ, tmp_path):
    with pytest.raises(UserError, match=r"needs device\.path"):
        describe(DeviceSettings(kind="sim"))
    for path, problem in [(tmp_path, "is not a simulator"), (tmp_path / "gone.so", "does not exist")]:
        with pytest.raises(NoDevice, match=f"{problem}.*libttsim"):
            describe(DeviceSettings(kind="sim", path=str(path)))


def test_ttsim_gets_the_wheels_descriptor_only_if_it_has_none(environ, tmp_path):
    (descriptor := tmp_path / "wheel" / simulators.WHEEL_DESCRIPTOR).parent.mkdir(parents=True)
    descriptor.write_text("the wheel's")
    environ["TT_METAL_RUNTIME_ROOT"] = str(tmp_path / "wheel")
    (library := tmp_path / "libttsim.so").write_text("library")

    def what_ttnn_sees():
        simulators.locate(str(library)).set_environment(tmp_path)
        seen = Path(environ["TT_METAL_SIMULATOR"])
        return seen.read_text(), seen.with_name("soc_descriptor.yaml").read_text()

    assert what_ttnn_sees() == ("library", "the wheel's")
    assert not library.with_name("soc_descriptor.yaml").exists()
    library.with_name("soc_descriptor.yaml").write_text("its own")
    assert what_ttnn_sees() == ("library", "its own")


def test_a_worker_sees_only_its_chip_and_never_one_that_the_user_hid(environ):
    environ["TT_VISIBLE_DEVICES"] = "2, 3"
    with pytest.raises(NoDevice, match="does not list chip 0"):
        chips.confine_to(0)
    chips.confine_to(3)
    assert os.environ["TT_VISIBLE_DEVICES"] == "3"
