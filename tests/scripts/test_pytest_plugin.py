import json
import os
import shlex
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

TESTS = """\
import pytest
from harness import *

@pytest.mark.parametrize("step", [1, 2])
def test_bump(device, step):
    assert bump(zeros(device), step) == step

def test_wild(device):
    bump(zeros(device), WILD)

def test_dies(device):
    bump(zeros(device))
    __import__("os").abort()

def test_wrong(device):
    assert bump(zeros(device)) == 2
"""
CONFTEST = """\
import pytest, ttnn

def pytest_addoption(parser):
    parser.addoption("--card", default=ttnn.get_arch_name())

@pytest.fixture
def device(request):
    before = ttnn.Config(ttnn.CONFIG)
    with ttnn.manage_config("report_name", request.node.name):
        yield request.config.getoption("--card")
    ttnn.tracer.disable_tracing()
    ttnn.CONFIG = before
"""


@pytest.fixture
def run(user, bench):
    def tests(text, *words):
        user.write("test_mine.py", text)
        command = [sys.executable, "-m", "pytest", "-q", "-p", "xbench.cli.pytest_plugin", "test_mine.py", *words]
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)

    return tests


def test_each_test_has_its_own_rows_and_verdict(user, run, wild_line):
    done = run(TESTS, "--xbench", "--xbench-set=device=emu")
    rows = {json.loads(row["xb_params"])["test"]: row for row in user.rows()}
    assert {test: (row["status"], row["time_us"] is None) for test, row in rows.items()} == {
        "test_bump[1]": ("ok", False),
        "test_bump[2]": ("ok", False),
        "test_wild": ("fault", True),
        "test_dies": ("crash", True),
        "test_wrong": ("mismatch", True),
    }
    assert (done.returncode, {row["exp"] for row in rows.values()}) == (1, {"test_mine"})
    assert "with -s" in rows["test_dies"]["message"]
    assert f"harness.py:{wild_line}" in done.stdout + done.stderr


def test_a_checkout_keeps_its_own_fixtures_options_and_operations(user, run):
    user.write("conftest.py", CONFTEST)
    user.write("ttnn/ttnn/operations/examples/mine/__init__.py", "import ttnn\nTILE = ttnn.TILE_SIZE\n")
    text = """\
import random, pytest
from ttnn.operations.examples.mine import TILE
drawn = set()

@pytest.mark.parametrize("again", range(2))
def test_it(device, reset_seeds, again):
    drawn.add(random.random())
    assert (device, TILE, len(drawn)) == ("mine", 32, 1)
"""
    done = run(text, "--xbench", "--xbench-set=device=emu", "--card=mine")
    assert done.returncode == 0, done.stdout + done.stderr


def test_without_the_flag_nothing_changes(user, run):
    text = """\
import sys
def test_it(request):
    assert "ttnn" not in sys.modules and "xbench.runner" not in sys.modules
def test_fixture(device):
    pass
"""
    done = run(text)
    assert "1 passed, 1 error" in done.stdout and "fixture 'device' not found" in done.stdout
    assert not user.outputs.exists()


def test_rerun_runs_the_tests_as_they_were(user, run, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    run(TESTS.partition("def test_wild")[0], "--xbench", "--xbench-set=device=emu")
    before = user.rows()
    user.write("test_mine.py", "broken")
    again = user.xbench("rerun", "test_mine", "device=emu", "--passes", "1").rows
    assert len(again) == 2
    assert {(r["point_id"], r["time_us"]) for r in again} == {(r["point_id"], r["time_us"]) for r in before}
    [best] = user.xbench("rerun", "test_mine", "--top", "1", "--passes", "1").rows
    assert best["time_us"] == min(row["time_us"] for row in before)


SHARED = """\
import os, pytest
from harness import *

@pytest.fixture(scope="module")
def result():
    return bump(zeros(ttnn.open_device(device_id=0)))

def test_runs(result):
    assert result

def test_value(result):
    assert result == 1

def test_without_a_launch():
    assert not os.path.exists("broken")
"""


def test_failures_of_shared_fixtures_and_of_tests_with_no_launch_reach_the_store(user, run):
    def verdicts():
        before = len(user.rows())
        run(SHARED, "--xbench", "--xbench-set=device=emu", "-W", "error")
        return {row["test"]: (row["status"], row["verified"]) for row in user.rows()[before:]}

    assert verdicts() == {"fixture result": ("ok", ["script"])}
    user.write("broken", "")
    user.edit("harness.py", "words[i] + step", "step + 1")
    assert verdicts() == dict.fromkeys(("fixture result", "test_value", "test_without_a_launch"), ("mismatch", []))
    assert "3 points newly failing" in user.xbench("compare", "test_mine", "--fail-on-regression").err
    (user.folder / "broken").unlink()
    assert verdicts()["test_without_a_launch"] == ("ok", [])
    assert "2 points newly failing" in user.xbench("compare", "test_mine", "--fail-on-regression").err


def test_a_kill_loses_no_finished_test_and_a_rows_command_runs_its_own_test(user, run):
    user.write("conftest.py", "def pytest_addoption(parser): parser.addoption('--size')")
    killer = "def test_kill():\n    import os, time\n    while not os.listdir('outputs/journals'): time.sleep(0.05)\n"
    killer += "    time.sleep(0.5)\n    os.kill(os.getppid(), 9)\n"
    run(TESTS.partition("def test_wild")[0] + killer, "--xbench", "--xbench-set", "device=emu", "--size", "4")
    _, second = user.rows()
    assert "--size 4" in second["xb_command"]
    command = [sys.executable, "-m", *shlex.split(second["xb_command"])]
    subprocess.run(command, env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, check=True, capture_output=True)
    assert [row["test"] for row in user.rows()] == ["test_bump[1]", "test_bump[2]", "test_bump[2]"]
    collected = subprocess.run([sys.executable, "-m", "pytest", "-q", "--collect-only"], capture_output=True, text=True)
    assert "test_mine.py" in collected.stdout and "snapshots" not in collected.stdout
