import os
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

from tests.emu.toolchain.sources import CORES, INFO, PINNED, build_afresh, kernel, linked_tree, write
from xbench.emu.toolchain import build, build_all, cache, zig
from xbench.errors import MachineFailure
from xbench.hardware.program import READER, WRITER, CircularBuffer, Compute, Program

MAIN = """#include "value.h"
void kernel_main() {
    riscv_wait(kValue + EXTRA + get_compile_time_arg_val(0) + get_named_compile_time_arg_val("n"));
    riscv_wait(noc_index + get_tile_size(0) + NUM_DRAM_BANKS + NUM_L1_BANKS);
}
"""
USUAL = {"defines": {"EXTRA": "1"}, "compile_args": (1,), "named_args": {"n": 1}}


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def root(tmp_path):
    """Sources that no earlier test has cached, in a folder whose name a make rule has to escape."""
    shutil.rmtree(cache.folder() / "kernels", ignore_errors=True)
    root = tmp_path / "my $kernels #1"
    write(root, {"k/main.cpp": MAIN, "value.h": "constexpr int kValue = 10;"})
    return root


@pytest.fixture
def compilations(monkeypatch):
    calls = []
    link = zig.link
    monkeypatch.setattr(zig, "link", lambda *arguments: calls.append(link(*arguments)))
    return calls


def test_a_repeated_point_reads_no_file(root):
    first = build_afresh(root, **USUAL)
    shutil.rmtree(root)
    assert build(kernel(root, **USUAL), INFO, (), PINNED)[0] is first


def test_a_copy_of_the_sources_shares_their_build(root, tmp_path, compilations):
    first = build_afresh(root, **USUAL)
    shutil.copytree(root, tmp_path / "copy")
    assert build_afresh(tmp_path / "copy", **USUAL).key == first.key
    assert len(compilations) == 1


def test_an_edit_that_keeps_size_and_time_is_seen(root):
    first = build_afresh(root, **USUAL)
    before = (root / "value.h").stat()
    write(root, {"value.h": "constexpr int kValue = 20;"})
    os.utime(root / "value.h", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert build_afresh(root, **USUAL).code != first.code


def test_a_header_that_comes_to_shadow_another_is_seen(root):
    first = build_afresh(root, **USUAL)
    write(root, {"k/value.h": "constexpr int kValue = 20;"})
    assert build(kernel(root, digest="with the new header", **USUAL), INFO, (), PINNED)[0].code != first.code


def test_whatever_is_compiled_in_is_part_of_the_key(root):
    changes = [
        {},
        {"defines": {"EXTRA": "100"}},
        {"compile_args": (200,)},
        {"named_args": {"n": 300}},
        {"config": WRITER},
        {"cbs": (CircularBuffer("c", 0, 1, 4096, "float32", CORES),)},
        {"info": replace(INFO, dram_banks=7)},
        {"info": replace(INFO, noc_x=INFO.noc_x[:-1])},
    ]
    assert len({build_afresh(root, **{**USUAL, **change}).code for change in changes}) == len(changes)


def test_a_precompiled_header_of_the_tree_is_part_of_the_key(root, tmp_path):
    tree = linked_tree(tmp_path / "tree", {"tt_metal/hw/inc/api/alignment.h": str})
    write(root, {"k/main.cpp": "void kernel_main() {\n#ifdef ADDED\nriscv_wait(5);\n#endif\n}"})
    first = build_afresh(root, tree=tree)
    with (tree.root / "tt_metal/hw/inc/api/alignment.h").open("a") as file:
        file.write("#define ADDED\n")
    assert build_afresh(root, tree=tree).code != first.code


def test_a_define_reaches_the_precompiled_headers_that_test_it(root):
    write(root, {"k/main.cpp": "void kernel_main() { riscv_wait(ASSERT_ENABLED); }"})
    assert build_afresh(root, defines={"LIGHTWEIGHT_KERNEL_ASSERTS": "1"}).code != build_afresh(root).code


@pytest.mark.parametrize("first_line", ["#define LLK_ZEROFLAG_OUTLINE", '#include "outer.h"'])
def test_a_define_in_a_compute_kernels_files_reaches_the_llk(root, first_line):
    text = """
        #include "api/compute/common.h"
        #if defined(TRISC_MATH)
        #define QUOTED(...) #__VA_ARGS__
        #define EXPANDED(macro) QUOTED(macro)
        static_assert(std::string_view(EXPANDED(LLK_ZEROFLAG_DEFAULT_ATTR)).find("noinline") != std::string_view::npos);
        #endif
        void kernel_main() {}"""
    headers = {"k/outer.h": "#include <inner.h>", "inner.h": "#define LLK_ZEROFLAG_OUTLINE"}
    write(root, {"k/main.cpp": first_line + text, **headers})
    assert build_afresh(root, config=Compute()).code


def test_a_thread_is_not_rebuilt_for_what_it_does_not_see(root, compilations):
    write(root, {"k/main.cpp": "void kernel_main() {}"})
    for fidelity in ("LoFi", "HiFi2"):
        build_afresh(root, config=Compute(fidelity))
    assert len(compilations) == 3 + 2


def test_our_own_headers_and_zig_are_part_of_the_key(tmp_path, monkeypatch):
    emu = tmp_path / "emu"
    for name in ("API", "ABI", "HERE"):
        monkeypatch.setattr(zig, name, shutil.copytree(getattr(zig, name), emu / getattr(zig, name).name))
    seen = {zig.identity.__wrapped__()}
    for name in ("include/xbench/trap.h", "abi/abi.h", "toolchain/kernel.ld", "toolchain/entry.cpp"):
        (emu / name).write_text("edited")
        seen.add(zig.identity.__wrapped__())
    monkeypatch.setattr(zig, "_zig_identity", lambda: "a later zig")
    assert len(seen | {zig.identity.__wrapped__()}) == 6


@pytest.mark.parametrize("damage", [lambda entry: b"", lambda entry: entry[:-100], lambda entry: b"[]\n"])
def test_a_damaged_entry_is_built_again(root, compilations, damage):
    first = build_afresh(root, **USUAL)
    for entry in cache.folder().glob("kernels/*/*"):
        entry.write_bytes(damage(entry.read_bytes()))
    assert build_afresh(root, **USUAL).code == first.code
    assert len(compilations) == 2


def test_processes_can_fill_an_empty_cache_together(root, tmp_path):
    imports = "from pathlib import Path; from tests.emu.toolchain.sources import build_afresh"
    script = f"{imports}; print(build_afresh(Path({str(root)!r}), **{USUAL}).key)"
    environment = {**os.environ, "XBENCH_CACHE": str(tmp_path / "the cache")}
    options = {"env": environment, "cwd": Path(__file__).parents[3], "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", script], **options) for _ in range(3)]
    keys = {process.communicate()[0].strip() for process in processes}
    assert keys == {build_afresh(root, **USUAL).key}
    assert not any((tmp_path / "the cache" / "scratch").iterdir())


def test_a_cache_that_cannot_be_written_is_named(root, tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("XBENCH_CACHE", str(tmp_path / "a file"))
    with pytest.raises(MachineFailure, match=r"a file.*XBENCH_CACHE"):
        build_afresh(root, **USUAL)


def test_past_its_limit_the_cache_drops_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setenv("XBENCH_CACHE", str(tmp_path))
    monkeypatch.setenv("XBENCH_CACHE_MB", "1")
    in_use = cache.shared("header", lambda path: path.write_bytes(bytes(2_000_000)))
    for key in ("first", "second", "third"):
        cache.load("first", tmp_path)
        with cache.scratch() as work:
            cache.store(key, bytes(400_000), tmp_path, [], work)
        time.sleep(0.02)  # longer than a tick of the file system's clock
    assert [key for key in ("first", "second", "third") if cache.load(key, tmp_path)] == ["first", "third"]
    assert in_use.exists()


def test_a_programs_kernels_compile_at_once(root, monkeypatch):
    build_afresh(root, **USUAL)
    both_linking, link = threading.Barrier(2, timeout=60), zig.link
    monkeypatch.setattr(zig, "link", lambda *arguments: (both_linking.wait(), link(*arguments)))
    kernels = [kernel(root, config=config, **USUAL | {"compile_args": (7,)}) for config in (READER, WRITER)]
    (reader,), (writer,) = build_all(Program(tuple(kernels)), INFO, PINNED)
    assert reader.code != writer.code
