import pytest

from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import dispatch, installation
from xbench.devices.ttnn.backend import describe
from xbench.devices.ttnn.dispatch import BOARDS, GRID_VARIABLE, SLOW_VARIABLE, Dispatch
from xbench.devices.ttnn.simulators import Ttsim, Wolfpine
from xbench.errors import NoDevice, UserError

P150 = BOARDS["p150"]


@pytest.fixture
def topology(machine, tmp_path, monkeypatch):
    """In the checkout that ttnn is imported from."""
    (package := tmp_path / "ttnn/ttnn").mkdir(parents=True)
    (package / "__init__.py").touch()
    monkeypatch.syspath_prepend(package.parent)
    (file := tmp_path / installation.PATCHED_FILE).parent.mkdir(parents=True)
    file.write_text("single_chip_arch_1cq")
    return file


def choose(simulator=None, board=P150, **settings):
    return dispatch.choose(DeviceSettings(kind="ttnn", **settings), board, simulator)


def grid(**settings):
    info = describe(DeviceSettings(kind="ttnn", **settings))
    return info.cols, info.rows


def test_auto_is_ethernet_with_the_patch_on_the_cards_that_it_serves(topology):
    topology.write_text("nodes = single_chip_arch_1cq_no_dispatch_s;")
    assert choose() == Dispatch("eth")
    assert grid() == (12, 10)
    assert choose(board=BOARDS["p100"]) == choose(board=BOARDS["n300"]) == Dispatch("worker")


def test_auto_is_worker_without_it_and_warns_of_the_grid(topology):
    mode, [warning] = choose()
    assert mode == "worker" and "smaller than the card's 12x10" in warning
    assert grid() == (11, 10)


def test_a_patch_in_a_tree_that_ttnn_does_not_come_from_does_not_count(topology, environ, tmp_path):
    (patched := tmp_path / "other" / installation.PATCHED_FILE).parent.mkdir(parents=True)
    patched.write_bytes(installation.PATCH_MARK)
    environ["TT_METAL_HOME"] = str(tmp_path / "other")
    mode, [warning] = choose()
    assert mode == "worker" and f"this Python imports ttnn from {tmp_path}/ttnn/ttnn" in warning


@pytest.mark.parametrize(("wish", "other"), [("eth", "worker"), ("worker", "eth")])
def test_sp_dispatch_overrides_only_auto_and_neither_choice_warns(topology, environ, wish, other):
    environ["SP_DISPATCH"] = wish
    assert choose() == Dispatch(wish)
    assert choose(dispatch=other) == Dispatch(other)


@pytest.mark.parametrize(("variable", "value"), [("SP_DISPATCH", "ethernet"), (GRID_VARIABLE, "12x10")])
def test_a_variable_that_makes_no_sense_is_named(machine, environ, variable, value):
    environ[variable] = value
    with pytest.raises(UserError, match=f"{variable} is '{value}'"):
        grid()


def test_slow_dispatch_warns_of_host_timing_without_stamps_and_yields_to_an_explicit_choice(environ):
    environ[SLOW_VARIABLE] = "1"
    assert choose() == Dispatch("slow")
    assert "timing=host" in choose(timing="trace").warnings[0]
    dispatch.set_environment(choose(dispatch="worker").mode, P150, simulated=False)
    assert SLOW_VARIABLE not in environ


def test_ethernet_dispatch_caps_a_blackholes_grid_unless_the_user_did(machine, environ):
    dispatch.set_environment("worker", P150, simulated=False)
    dispatch.set_environment("eth", BOARDS["n300"], simulated=False)
    assert GRID_VARIABLE not in environ
    dispatch.set_environment("eth", P150, simulated=False)
    assert environ[GRID_VARIABLE] == "11,9"
    assert dispatch.grid_warnings("eth", P150, (12, 10)) == []

    environ[GRID_VARIABLE] = "7,7"
    dispatch.set_environment("eth", P150, simulated=False)
    assert grid(dispatch="eth") == (8, 8)
    assert "8x8 grid, not 12x10" in dispatch.grid_warnings("eth", P150, (8, 8))[0]


def test_simulators_use_slow_dispatch_unless_ttsim_is_asked_for_another(environ, tmp_path):
    assert choose(Ttsim(tmp_path)) == choose(Wolfpine(tmp_path)) == Dispatch("slow")
    assert choose(Ttsim(tmp_path), dispatch="worker") == Dispatch("worker")
    with pytest.raises(UserError, match="wolfpine has slow dispatch only"):
        choose(Wolfpine(tmp_path), dispatch="worker")


def test_an_unknown_architecture_is_refused(machine):
    machine.add(1, 0, "e150")
    with pytest.raises(NoDevice, match="architecture is grayskull"):
        grid()
