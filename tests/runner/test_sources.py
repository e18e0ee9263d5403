"""Rounds follow the sources, and runs build from snapshots."""

import pytest

from xbench.results.snapshots import read_snapshot

YAML = "conf/exp/fill.yaml"


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("kernels/fill/word.h", "return value", "return value | 0", "kernels/fill/word.h"),
        ("kernels/fill/host.py", "not today", "never", "kernels/fill/host.py"),
        (YAML, "pages: 1,", "pages: 2,", "experiments/fill.yaml"),
        (YAML, "value: 7", "# Why.\nvalue: 8\nsweep: {spin: [1]}", None),
    ],
)
def test_what_opens_a_round(user, file, old, new, named):
    (first,) = user.xbench("+exp=fill").rows
    user.edit(file, old, new)
    done = user.xbench("+exp=fill")
    assert (first["round"], done.rows[0]["round"]) == ("1", "2" if named else "1")
    assert (first["source_digest"] != done.rows[0]["source_digest"]) == bool(named)
    if named:
        assert f"changed: {named}" in done.err
        refused = user.xbench("+exp=fill", "round=1")
        assert refused.status == 2 and named in refused.err


def test_an_edit_during_a_sweep_does_not_reach_it(user):
    running = user.start("+exp=fill", "-m", "trouble=slow", "spin=range(8)", "defs=[],[LATER]")
    user.wait_for_rows(1)
    user.edit("kernels/fill/word.h", "return value", "return 0")
    user.write("kernels/fill/host.py", "")
    running.communicate()
    assert [row["status"] for row in user.rows()] == ["ok"] * 16


@pytest.mark.parametrize("source", ["=f'fill/{version}.cpp'", "fill/${version}.cpp"])
def test_a_parameter_may_choose_the_source(user, source):
    for version in ("v1", "v2"):
        user.write(f"kernels/fill/{version}.cpp", '#include "fill.cpp"\n')
    user.derive("two", version="v1", kernels={"fill": {"source": source}})
    v1, v2 = user.xbench("+exp=two", "-m", "version=v1,v2").rows
    assert (v1["status"], v2["status"], v1["round"]) == ("ok", "ok", v2["round"])
    assert "kernels/fill/v2.cpp" in read_snapshot(user.outputs, v2["source_digest"])
    assert "kernels/fill/v2.cpp" not in read_snapshot(user.outputs, v1["source_digest"])


@pytest.mark.parametrize("folder", ["inc", "../inc", "../../inc", "ABSOLUTE"])
def test_include_paths_anywhere(user, folder):
    folder = folder.replace("ABSOLUTE", str(user.folder.parent / "elsewhere"))
    (user.folder / "kernels" / folder / "sub").mkdir(parents=True)
    (user.folder / "kernels" / folder / "sub/a.h").write_text('#include "../b.h"')
    (user.folder / "kernels" / folder / "b.h").write_text("#define EXTRA 1")
    user.edit("kernels/fill/word.h", "#include <cstdint>", "#include <cstdint>\n#include HEADER")
    user.edit("kernels/fill/word.h", "return value", "return value * EXTRA")
    user.derive("inc", kernels={"fill": {"include_paths": [folder], "defines": {"HEADER": '"sub/a.h"'}}})
    assert user.xbench("+exp=inc").statuses == ["ok"]
    (user.folder / "kernels" / folder / "b.h").write_text("#define EXTRA 2")
    (row,) = user.xbench("+exp=inc").rows
    assert (row["status"], row["round"]) == ("mismatch", "2")


def test_a_host_files_modules_and_data_come_along(user):
    user.write("kernels/fill/seven.txt", "7")
    user.write(
        "kernels/fill/data.py", "from pathlib import Path\nN = int(Path(__file__).with_name('seven.txt').read_text())"
    )
    user.write("kernels/fill/host.py", "import data\ndef expected(*_): return data.N")
    assert user.xbench("+exp=fill").statuses == ["ok"]


def test_rerun_interleaves_rounds_from_their_own_sources(user):
    old = user.xbench("+exp=fill", "-m", "spin=100,200", "cbs.page.pages=2", "seed=4").rows
    user.edit("kernels/fill/fill.cpp", "spin - 1", "spin - 2")
    new = user.xbench("+exp=fill", "-m", "spin=100,200", "cbs.page.pages=2", "seed=4").rows
    user.write("kernels/fill/fill.cpp", "gone")
    user.write(YAML, "gone: true")
    done = user.xbench("rerun", "fill", "--passes", "2")
    same = ("round", "point_id", "source_digest", "time_us", "seed", "status")
    expected = [old[0], new[0], old[1], new[1], new[0], old[0], new[1], old[1]]
    assert [[row[key] for key in same] for row in done.rows] == [[row[key] for key in same] for row in expected]
    assert old[0]["time_us"] > new[0]["time_us"]
    assert "Its rounds are: 1, 2" in user.xbench("rerun", "fill", "9").err


def test_messages_name_the_users_file_and_not_its_copy(user):
    mine = user.write("../mine.cpp", "void kernel_main() { nonsense(); }").resolve()
    (row,) = user.xbench("+exp=fill", f"kernels.fill.source={mine}").rows
    assert f"{mine}:1" in row["message"] and "snapshots" not in row["message"]
