"""Finding a tt-metal, refusing one that cannot work, and telling one from another."""

import shutil
import sys

import pytest

from tests import rig
from tests.emu.toolchain.sources import write
from xbench.emu.toolchain import tt_metal
from xbench.errors import UserError

HELPER = "ttnn/cpp/ttnn/kernel_lib/helper.hpp"
ACTIVATIONS = "tt_metal/tt-llk/tt_llk_blackhole/common/inc/sfpu/ckernel_sfpu_activations.h"
DATAFLOW_API = "tt_metal/hw/inc/api/dataflow/dataflow_api.h"
STAND_IN = {
    HELPER: '#include "inner.h"',
    "ttnn/cpp/ttnn/kernel_lib/inner.h": "",
    "ttnn/cpp/ttnn/kernel_lib/unused.h": "",
    "tt_metal/hw/inc/api/compute/compute_kernel_api.h": "",
    DATAFLOW_API: "",
    ACTIVATIONS: "",
    "__init__.py": "raise ImportError",
}


@pytest.fixture
def wheel(tmp_path):
    write(tmp_path / "un packed/ttnn", STAND_IN)
    write(tmp_path / "un packed", {"ttnn-0.70.0.dist-info/RECORD": ""})
    return tt_metal.find(str(tmp_path / "un packed"))


@pytest.fixture
def without_ttnn(monkeypatch):
    monkeypatch.setitem(sys.modules, "ttnn", None)


def test_a_wheel_is_found_by_its_folder_or_by_its_package(wheel):
    assert tt_metal.find(wheel.root) == wheel
    assert wheel.name == "0.70.0"


def test_the_default_is_the_installed_ttnn_which_is_not_imported(wheel, monkeypatch):
    monkeypatch.delitem(sys.modules, "ttnn", raising=False)
    monkeypatch.syspath_prepend(wheel.root.parent)
    assert tt_metal.find(None) == wheel
    assert tt_metal.find("pinned").version == rig.PINNED


def test_with_no_ttnn_it_is_a_nearby_checkout_or_else_the_pinned(wheel, without_ttnn, tmp_path):
    assert tt_metal.find(None, [tmp_path, wheel.root]) == wheel
    assert tt_metal.find(None, [tmp_path]).version == rig.PINNED


def test_the_pinned_one_has_its_licence_and_knows_its_own_kernels():
    pinned = tt_metal.find("pinned")
    assert "Apache License" in next(pinned.root.parent.glob("*-info/licenses/LICENSE")).read_text()
    assert pinned.has_unchanged(next(pinned.root.glob("ttnn/cpp/ttnn/operations/**/kernels/compute/*.cpp")))


@pytest.mark.ttnn
def test_the_pinned_one_is_the_same_as_that_version_installed():
    installed = tt_metal.find(next(rig.RIG.glob("lib/python3*/site-packages")))
    assert installed.api_digest == tt_metal.find("pinned").api_digest


@pytest.mark.parametrize(("name", "problem"), [(".", "has no tt_metal/hw/inc"), ("absent", "is not a folder")])
def test_another_folder_is_refused_with_the_way_to_get_one(tmp_path, name, problem):
    with pytest.raises(UserError, match=f"{problem}.*pip download ttnn"):
        tt_metal.find(tmp_path / name)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda root: (root / DATAFLOW_API).unlink(), f"0.70.0 is too old for the emulator: it has no {DATAFLOW_API}"),
        (lambda root: write(root, {ACTIVATIONS: '#include "sfpi_fp16.h"'}), "SFPI that xbench does not have"),
        (lambda root: shutil.rmtree(root / "tt_metal/tt-llk"), "git submodule update"),
        (lambda root: None, "has nothing that matches"),
    ],
    ids=["no API", "old SFPI", "no LLK", "no place for a trap"],
)
def test_a_tree_that_cannot_work_is_refused_before_any_point_runs(user, wheel, change, reason):
    change(wheel.root)
    done = user.xbench("+exp=fill", f"device.tt_metal={wheel.root}")
    assert (done.status, done.rows) == (2, []) and reason in " ".join(done.err.split())


def test_none_is_refused_with_the_step_to_take(user):
    done = user.xbench("+exp=fill", "device.tt_metal=none")
    assert (done.status, done.rows) == (2, []) and "device.tt_metal=pinned" in done.err


def test_hashes_cover_the_library_and_the_other_files_that_a_kernel_uses(wheel):
    def changed_by(name, text):
        before = tt_metal.find(wheel.root).headers([text.encode()], "blackhole")
        write(wheel.root, {name: f"// {text}"})
        after = tt_metal.find(wheel.root).headers([text.encode()], "blackhole")
        return [key for key in before if before[key] != after[key]]

    helped = f'#include "{HELPER}"'
    assert changed_by("ttnn/cpp/ttnn/kernel_lib/unused.h", helped) == []
    assert changed_by("ttnn/cpp/ttnn/kernel_lib/inner.h", helped) == [f"tt-metal:blackhole:{HELPER}"]
    assert changed_by(ACTIVATIONS, "no includes") == [tt_metal.LIBRARY_KEY]


def test_a_source_tree_works_and_an_edit_of_its_library_is_a_new_build(user, tmp_path):
    checkout = tmp_path / "tt metal"
    shutil.copytree(tt_metal.PINNED / "tt_metal", checkout / "tt_metal", ignore=shutil.ignore_patterns("*quasar*"))
    (before,) = user.xbench("+exp=fill", f"device.tt_metal={checkout}").rows
    assert (before["status"], before["xb_tt_metal"]) == ("ok", str(checkout))

    header = checkout / "tt_metal/hw/inc/api/tensor/tensor_accessor.h"
    header.write_text(f"{header.read_text()}\n#error edited\n")
    (after,) = user.xbench("+exp=fill", f"device.tt_metal={checkout}").rows
    assert after["status"] == "compile_error" and "edited" in after["message"]
    assert after["round"] != before["round"] and after["xb_build"] != before["xb_build"]
