"""One program of data movement and compute, under the oldest tt-metal, one between and the pinned."""

import shutil
from pathlib import Path

import pytest

from tests import rig

pytestmark = pytest.mark.slow
WORKSPACE = Path(__file__).with_name("workspace")
INITS = {
    rig.OLDEST: ("matmul_init=mm_init_short", "add_init=add_tiles_init"),
    rig.BETWEEN: ("add_init=add_tiles_init",),
    rig.PINNED: (),
}
OLDER = [pytest.param(version, marks=pytest.mark.ttnn) for version in (rig.OLDEST, rig.BETWEEN)]


@pytest.fixture
def run(user):
    shutil.copytree(WORKSPACE, user.folder, dirs_exist_ok=True)

    def under(version, *words):
        tree = "pinned" if version == rig.PINNED else rig.older_packages(version)
        (row,) = user.xbench("+exp=pairs", f"device.tt_metal={tree}", *words).rows
        return row

    return under


@pytest.mark.parametrize("chip", rig.CHIPS)
@pytest.mark.parametrize("version", [*OLDER, rig.PINNED])
def test_the_program_is_right(run, version, chip):
    row = run(version, f"device.chip={chip}", *INITS[version])
    assert (row["status"], row["message"] or None) == ("ok", None)
    assert {"product", "sum"} <= set(row["verified"]) and row["xb_tt_metal"] == version


def test_a_name_from_another_version_is_an_error_that_says_what_to_set(run):
    row = run(rig.PINNED, *INITS[rig.OLDEST])
    assert row["status"] == "compile_error"
    assert "mm_init_short" in row["message"] and "device.tt_metal" in row["message"]


@pytest.mark.ttnn
def test_another_version_opens_a_round_and_compare_says_so(user):
    first, second = (
        user.xbench("+exp=fill", f"device.tt_metal={tree}") for tree in ("pinned", rig.older_packages(rig.OLDEST))
    )
    assert "Round 2 opens, since these changed: tt-metal:library" in second.err
    assert first.rows[0]["xb_build"] != second.rows[0]["xb_build"]
    compared = user.xbench("compare", "fill")
    assert f"tt-metal varies: {rig.PINNED} against {rig.OLDEST}" in compared.out + compared.err
