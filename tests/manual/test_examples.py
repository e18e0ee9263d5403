"""Every example for users does what its page says. test_packaging.py follows the README."""

import os
import sys

import pytest

from tests import rig
from tests.devices.conftest import environ, machine  # noqa: F401
from tests.manual.reader import BLOCK, DOCS, FOR_USERS, README, follow

NO_CARD = {"TT_VISIBLE_DEVICES": ""}
WITH_TTNN, WITH_SLURM, WITH_A_CARD = (DOCS / f"{name}.md" for name in ("tutorial", "guides/long-runs", "guides/cards"))
OTHERS = [page for page in FOR_USERS if page not in (README, WITH_TTNN, WITH_SLURM, WITH_A_CARD)]
pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "page", [page for page in OTHERS if BLOCK.search(page.read_text())], ids=lambda page: page.stem
)
def test_a_page(page, tmp_path):
    follow(page, tmp_path, sys.executable, os.environ | NO_CARD)


@pytest.mark.ttnn
def test_the_tutorial(tmp_path):
    follow(WITH_TTNN, tmp_path, rig.PYTHON, rig.environment(**NO_CARD))
    report = (tmp_path / "outputs/report.html").read_text()
    assert "flush each write" in report and "#pragma GCC unroll" in report


@pytest.mark.slurm
@pytest.mark.xdist_group("slurm")
def test_long_runs(tmp_path, cluster):
    follow(WITH_SLURM, tmp_path, sys.executable, os.environ | NO_CARD)


def test_using_a_card(tmp_path, machine):  # noqa: F811
    machine.add(1, 0)
    follow(WITH_A_CARD, tmp_path / "work", sys.executable, os.environ)
