import pytest

from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import dispatch, installation
from xbench.devices.ttnn.backend import describe
from xbench.devices.ttnn.dispatch import GRID_VARIABLE, SLOW_VARIABLE, Dispatch
from xbench.devices.ttnn.simulators import Ttsim, Wolfpine
from xbench.errors import UserError


@pytest.fixture
def topology(environ, tmp_path):
    environ["TT_METAL_HOME"] = str(tmp_path)
    file = tmp_path / "tt_metal/impl/dispatch/topology.cpp"
    file.parent.mkdir(parents=True)
    file.write_text("single_chip_arch_1cq")
    return file


def choose(simulator=None, **settings):
    return dispatch.choose(DeviceSettings(kind="ttnn", **settings), simulator)


def grid(**settings):
    info = describe(DeviceSettings(kind="ttnn", **settings))
    return info.cols, info.rows


def test_auto_is_ethernet_with_the_patch(topology):
    topology.write_text("nodes = single_chip_arch_1cq_no_dispatch_s;")
    assert choose() == Dispatch("eth")
    assert grid() == (12, 10)


def test_auto_is_worker_without_it_and_warns_of_the_grid(topology):
    mode, [warning] = choose()
    assert mode == "worker" and "smaller than the 12x10" in warning
    assert grid() == (11, 10)


def test_the_patch_is_looked_for_in_the_checkout_that_holds_ttnn(topology, environ, tmp_path, monkeypatch):
    topology.write_text("single_chip_arch_1cq_no_dispatch_s")
    (tmp_path / "ttnn/ttnn").mkdir(parents=True)
    (tmp_path / "ttnn/ttnn/__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "ttnn")
    del environ["TT_METAL_HOME"]
    assert installation.has_eth_patch()
    environ["TT_METAL_HOME"] = str(tmp_path / "elsewhere")
    assert not installation.has_eth_patch()


@pytest.mark.parametrize(("wish", "other"), [("eth", "worker"), ("worker", "eth")])
def test_sp_dispatch_overrides_only_auto_and_neither_choice_warns(topology, environ, wish, other):
    environ["SP_DISPATCH"] = wish
    assert choose() == Dispatch(wish)
    assert choose(dispatch=other) == Dispatch(other)


@pytest.mark.parametrize(("variable", "value"), [("SP_DISPATCH", "ethernet"), (GRID_VARIABLE, "12x10")])
def test_a_variable_that_makes_no_sense_is_named(environ, variable, value):
    environ[variable] = value
    with pytest.raises(UserError, match=f"{variable} is '{value}'"):
        grid()


def test_slow_dispatch_on_a_card_warns_of_host_timing_and_yields_to_an_explicit_choice(environ):
    environ[SLOW_VARIABLE] = "1"
    mode, [warning] = choose()
    assert mode == "slow" and "timing=host" in warning
    dispatch.set_environment(choose(dispatch="worker"), simulated=False)
    assert SLOW_VARIABLE not in environ


def test_ethernet_dispatch_caps_the_grid_unless_the_user_did(environ):
    dispatch.set_environment(Dispatch("worker"), simulated=False)
    assert GRID_VARIABLE not in environ
    dispatch.set_environment(Dispatch("eth"), simulated=False)
    assert environ[GRID_VARIABLE] == "11,9"
    assert dispatch.grid_warnings(Dispatch("eth"), 12, 10) == []

    environ[GRID_VARIABLE] = "7,7"
    dispatch.set_environment(Dispatch("eth"), simulated=False)
    assert grid(dispatch="eth") == (8, 8)
    assert "8x8 grid, not 12x10" in dispatch.grid_warnings(Dispatch("eth"), 8, 8)[0]


def test_simulators_use_slow_dispatch_unless_ttsim_is_asked_for_another(environ, tmp_path):
    assert choose(Ttsim(tmp_path)) == choose(Wolfpine(tmp_path)) == Dispatch("slow")
    assert choose(Ttsim(tmp_path), dispatch="worker") == Dispatch("worker")
    with pytest.raises(UserError, match="wolfpine has slow dispatch only"):
        choose(Wolfpine(tmp_path), dispatch="worker")
