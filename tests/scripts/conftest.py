import textwrap
from pathlib import Path

import pytest

HARNESS = Path(__file__).with_name("harness.py").read_text()
OPENING = """\
import sys
import ttnn
from harness import *
device = ttnn.open_device(device_id=0, trace_region_size=2**20)
x = zeros(device)
"""


@pytest.fixture
def capsys(capfd):
    """For `user`: a script prints from a process of its own."""
    return capfd


@pytest.fixture
def bench(user):
    """Writes bench.py, whose lines from the sixth on are those given."""
    user.write("harness.py", HARNESS)
    return lambda body: user.write("bench.py", OPENING + textwrap.dedent(body).lstrip("\n"))


@pytest.fixture
def run(user, bench):
    def script(body, *words):
        if body:
            bench(body)
        return user.xbench("script", "bench.py", "device=emu", *words)

    return script


@pytest.fixture
def wild_line():
    return next(number for number, line in enumerate(HARNESS.splitlines(), 1) if "the wild write" in line)
