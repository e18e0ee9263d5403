"""Finding a tt-metal tree, and what it changes about a build. The tree here is a small stand-in."""

import sys

import pytest

from tests.emu.toolchain.sources import build_text, write
from xbench.emu.toolchain import tt_metal
from xbench.errors import CompileError, UserError

HELPER = "ttnn/cpp/ttnn/kernel_lib/helper.hpp"
TREE = {
    HELPER: '#include "inner.h"\ninline void help() { riscv_wait(kCycles); }',
    "tt_metal/hw/inc/inner.h": "constexpr int kCycles = 1;",
    "tt_metal/hw/inc/unused.h": "",
    "tt_metal/hw/inc/api/dataflow/dataflow_api.h": "#error the emulator has its own",
}
MAIN = f'#include "api/dataflow/dataflow_api.h"\n#include "{HELPER}"\nvoid kernel_main() {{ help(); }}'


@pytest.fixture
def tree(tmp_path):
    write(tmp_path / "un packed/ttnn", {**TREE, "__init__.py": "raise ImportError"})
    (tmp_path / "un packed/ttnn-0.81.1.dist-info").mkdir()
    return tt_metal.find(str(tmp_path / "un packed"))


def test_a_wheel_is_found_by_its_folder_or_by_its_package(tree):
    assert tt_metal.find(tree.root) == tree
    assert tree.version == "0.81.1"


def test_the_default_is_the_installed_ttnn_which_is_not_imported(tree, monkeypatch):
    monkeypatch.delitem(sys.modules, "ttnn", raising=False)
    monkeypatch.syspath_prepend(tree.root.parent)
    assert tt_metal.find(None).root == tree.root
    assert tt_metal.find("none") is None


@pytest.mark.parametrize(("name", "problem"), [(".", "has no tt_metal/hw/inc"), ("absent", "is not a folder")])
def test_another_folder_is_refused_with_the_way_to_get_one(tmp_path, name, problem):
    with pytest.raises(UserError, match=f"{problem}.*pip download ttnn"):
        tt_metal.find(tmp_path / name)


def test_kernels_find_its_headers_and_an_edit_of_one_is_seen(tmp_path, tree):
    with pytest.raises(CompileError, match=r"(?s)helper.hpp' file not found.*device.tt_metal"):
        build_text(tmp_path, MAIN)
    first = build_text(tmp_path, MAIN, tt_metal=tree)
    write(tree.root, {"tt_metal/hw/inc/inner.h": "constexpr int kCycles = 2;"})
    assert build_text(tmp_path, MAIN, tt_metal=tree).code != first.code


def test_its_digest_covers_the_files_that_a_kernel_uses_and_no_others(tmp_path, tree):
    write(tmp_path, {"main.cpp": MAIN, "plain.cpp": '#include "api/dataflow/dataflow_api.h"'})

    def digest_after(name):
        write(tree.root, {f"tt_metal/hw/inc/{name}": f"// {name}"})
        return tree.digest([tmp_path / "main.cpp"], "blackhole")

    assert digest_after("unused.h") == digest_after("api/dataflow/dataflow_api.h") != digest_after("inner.h")
    assert tree.digest([tmp_path / "plain.cpp"], "blackhole") == ""
