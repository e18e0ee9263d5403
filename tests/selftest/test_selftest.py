import json

import pytest

from tests import rig
from tests.devices.conftest import environ, machine  # noqa: F401
from xbench.selftest.verdicts import of_noc, of_wait

RESULTS = ["copy", "multicast", "matmul", "clocks' offsets", "relaunch in place"]
NOC = ["NoC write, L1", "NoC write, DRAM", "NoC read, L1", "NoC read, DRAM"]


def checks(path):
    return {check["check"]: check["passed"] for check in json.loads(path.read_text())["checks"]}


def test_the_emulator_passes_and_leaves_one_file(user):
    before = set(user.folder.iterdir())
    done = user.xbench("selftest", "device=emu", "device.chip=n150")
    assert done.status == 0 and "11 of 11 passed" in done.out, done.out
    [file] = set(user.folder.iterdir()) - before
    assert checks(file) == dict.fromkeys([*RESULTS, "time by model", "time by timer", *NOC], True)


@pytest.mark.slow
def test_a_card_is_timed_and_set_beside_the_emulator(machine, user):  # noqa: F811
    machine.add(1, 0)
    machine.set_clock(1200)
    done = user.xbench("selftest", "-o", "card.json")
    assert done.status == 0, done.out
    assert {"time by stamps", "time by timer", "start skew", "frequency", *RESULTS, *NOC} <= checks(
        user.folder / "card.json"
    ).keys()
    assert done.out.count("cycles, beside") == len(NOC)


@pytest.mark.slow
def test_a_card_with_a_wrong_clock_wrong_offsets_and_no_restoring_fails_those_checks(machine, user):  # noqa: F811
    machine.add(1, 0)
    machine.write("true-mhz", 900)
    machine.write("careless", "")
    assert user.xbench("selftest", "-o", "card.json").status == 1
    failed = {check for check, passed in checks(user.folder / "card.json").items() if not passed}
    assert failed == {"frequency", "clocks' offsets", "relaunch in place"}


def test_a_card_that_does_not_open_still_gives_the_file(machine, user):  # noqa: F811
    machine.write(f"hung-{machine.add(1, 0)}", "")
    assert user.xbench("selftest").status == 3
    written = json.loads((user.folder / "xbench-selftest.json").read_text())
    assert "does not answer" in written["error"] and written["doctor"][0]["found"].startswith("0: p150a")


def test_only_a_device_can_be_given(user):
    done = user.xbench("selftest", "reps=3")
    assert done.status == 2 and "'reps=3'" in done.err


@pytest.mark.parametrize(
    ("method", "total_us", "passes"),
    [
        ("stamps", 200.1, True),
        ("stamps", 148.1, False),
        ("stamps", 205, False),
        ("trace", 205, True),
        ("trace", 195, False),
    ],
)
def test_a_wrong_time_fails(method, total_us, passes):
    row = {"status": "ok", "timing": method, "total_us": total_us, "mhz": 1000, "length": 200_000}
    assert of_wait(method, row).passed == passes


@pytest.mark.parametrize(("total_us", "passes"), [(1.1, True), (0.1, False), (2, False)])
def test_a_noc_time_far_from_the_models_fails(total_us, passes):
    row = {"status": "ok", "device": "ttnn", "op": "read", "memory": "l1", "cycles": total_us * 1000}
    assert of_noc(row, {"status": "ok", "cycles": 1000}).passed == passes


@pytest.mark.ttsim  # wolfpine takes minutes
def test_real_ttnn_passes(tmp_path, version):
    done = rig.xbench(
        "selftest", "device=sim", f"device.path={rig.simulator()}", cwd=tmp_path, env=rig.on_version(version)
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert checks(tmp_path / "xbench-selftest.json") == dict.fromkeys(
        [*RESULTS, "time by stamps", "start skew", *NOC], True
    )
