"""Devices that cannot be opened, and what is set up for those that can."""

import subprocess
from pathlib import Path

import pytest

from tests import rig
from tests.devices.ttnn.programs import WORKSPACE
from xbench.devices.cards import find_cards
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import installation, simulators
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
def test_a_python_that_cannot_run_wolfpine_is_refused_rather_than_waited_for(tmp_path):
    message = refusal(tmp_path, "device=sim", f"device.path={rig.wolfpine()}", env={"WOLFPINE_PYTHON": "false"})
    assert "WOLFPINE_PYTHON" in message


def test_a_path_that_is_no_simulator_says_what_is_wanted(environ, tmp_path):
    with pytest.raises(UserError, match=r"needs device\.path"):
        describe(DeviceSettings(kind="sim"))
    (tmp_path / "other.so").write_text("not a library")
    for name, problem in [(".", "is not a simulator"), ("gone.so", "does not exist"), ("other.so", "does not start")]:
        with pytest.raises(NoDevice, match=f"{problem}.*libttsim"):
            describe(DeviceSettings(kind="sim", path=str(tmp_path / name)))


def fake_ttsim(folder, pci_device):
    """A library that says what chip it is, as ttsim's does."""
    source = f"void libttsim_init() {{}} unsigned libttsim_pci_config_rd32() {{ return {pci_device:#x}1e52; }}"
    subprocess.run(["gcc", "-shared", "-xc", "-", "-o", folder / "libttsim.so"], input=source, text=True, check=True)
    return folder / "libttsim.so"


def test_ttsim_gets_the_wheels_descriptor_for_its_chip_only_if_it_has_none(environ, tmp_path):
    (descriptors := tmp_path / "wheel/tt_metal/soc_descriptors").mkdir(parents=True)
    for name in ("blackhole_140", "wormhole_b0_80"):
        (descriptors / f"{name}_arch.yaml").write_text(name)
    environ["TT_METAL_RUNTIME_ROOT"] = str(tmp_path / "wheel")
    library = fake_ttsim(tmp_path, 0x401E)

    def descriptor_that_ttnn_sees():
        simulators.locate(str(library)).set_environment(tmp_path)
        seen = Path(environ["TT_METAL_SIMULATOR"])
        assert seen.samefile(library)
        return seen.with_name("soc_descriptor.yaml").read_text()

    assert descriptor_that_ttnn_sees() == "wormhole_b0_80"
    assert not library.with_name("soc_descriptor.yaml").exists()
    library.with_name("soc_descriptor.yaml").write_text("its own")
    assert descriptor_that_ttnn_sees() == "its own"


def test_a_simulator_of_an_unknown_architecture_is_refused(environ, tmp_path):
    with pytest.raises(NoDevice, match="PCI device 0xfeed, and xbench knows only"):
        describe(DeviceSettings(kind="sim", path=str(fake_ttsim(tmp_path, 0xFEED))))


def test_a_ttnn_that_is_too_old_is_refused_before_the_card_is_touched(machine, environ, user):
    machine.add(1, 0)
    user.write("old/ttnn/__init__.py", "import types\n_ttnn = types.SimpleNamespace(cluster=None)\n")
    environ.update(machine.environment(card="ttnn"))
    environ["PYTHONPATH"] += f":{user.folder / 'old'}"
    done = user.xbench("+exp=fill", "device=ttnn")
    assert done.status == 3 and "needs ttnn 0.68.0 or later" in done.err and not machine.resets()
    assert "reset" not in done.err


@pytest.mark.rig
def test_the_streaming_profiler_is_refused_with_stamps_before_anything_runs(tmp_path):
    message = refusal(
        tmp_path, "device=sim", f"device.path={rig.simulator()}", env={"TT_METAL_STREAMING_PROFILER": "1"}
    )
    assert "device.timing=trace" in message
