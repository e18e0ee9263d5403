"""What a script depends on is what it read, as it read it."""

import subprocess

import pytest

from xbench.inputs.watcher import MAX_COPY_BYTES
from xbench.results.snapshots import read_snapshot

READS = """
import glob, os, keys
step = int(open("step.txt").read()) + len(glob.glob("parts/*")) + len(os.environ.get("EXTRA", ""))
open(".env").read(), open("ignored.txt").read(), open("../outside.txt").read(), open("large.bin").close()
NEVER_OPENED = "named.txt"
assert bump(x, step) == step
"""


@pytest.fixture
def reader(user, run, monkeypatch):
    subprocess.run(["git", "init", "-q"], check=True)
    user.write(".gitignore", "keys.py\nignored.txt\n")
    user.write("keys.py", "TOKEN = 'made-up'")
    for name in (".env", "ignored.txt", "../outside.txt", "named.txt"):
        user.write(name, "made-up")
    user.write("step.txt", "1")
    user.write("parts/.keep", "")
    with user.write("large.bin", "").open("w") as large:
        large.truncate(MAX_COPY_BYTES + 1)
    monkeypatch.setenv("EXTRA", "made-up")
    return run(READS).rows[0]


def test_only_code_and_small_data_of_the_workspace_are_copied_and_only_code_is_reported(user, run, reader):
    assert set(read_snapshot(user.outputs, reader["source_digest"])) == {
        *("bench.py", "harness.py", "step.txt", "generated/bench/reader.cpp")
    }
    user.write("step.txt", "123454321")
    assert run(None).rows[0]["round"] == "2"
    page = (user.folder / user.xbench("report").out.strip()).read_text()
    assert "123454321" not in page and "step.txt" in page
    assert not [path for path in user.outputs.rglob("*") if path.is_file() and b"made-up" in path.read_bytes()]


def test_resume_notices_each_input_and_rerun_those_that_it_cannot_bring_back(user, run, reader, monkeypatch):
    user.write("named.txt", "other")
    assert run(None, "resume=1").rows == []
    for name in ("keys.py", "../outside.txt", "large.bin", "parts/new", "$EXTRA"):
        monkeypatch.setenv("EXTRA", "") if name == "$EXTRA" else user.write(name, "OTHER = 1")
        if name != "parts/new":
            again = user.xbench("rerun", "bench", user.rows()[-1]["round"], "--passes", "1")
            assert again.status and not again.rows and name.removeprefix("../") in again.err
        assert run(None, "resume=1").statuses == ["ok"], name


def test_rerun_gets_the_rounds_data_and_leaves_todays_files_alone(user, run):
    body = """
    import os, subprocess
    assert bump(x, int(open("step.txt").read())) == 1
    open("log.txt", "a").write("ran")
    subprocess.run("echo ran >> deep/er/log.txt", shell=True)
    """
    user.write("step.txt", "1")
    deep = user.write("deep/er/log.txt", "")
    (then,) = run(body, "--", "${x}").rows
    user.write("step.txt", "2")
    (now,) = user.xbench("rerun", "bench", "--passes", "1").rows
    assert [now[name] for name in ("status", "source_digest", "xb_build")] == [
        "ok",
        then["source_digest"],
        then["xb_build"],
    ]
    assert ((user.folder / "log.txt").read_text(), deep.read_text()) == ("ran", "ran\n")


def test_rerun_refuses_to_write_over_a_file_that_the_script_names_in_full(user, run):
    run(f"assert bump(x)\nopen({str(user.folder / 'out.txt')!r}, 'w').write('old')")
    user.write("out.txt", "new")
    done = user.xbench("rerun", "bench", "--passes", "1")
    assert (done.status, done.rows, (user.folder / "out.txt").read_text()) == (1, [], "new")
    assert "would write over" in done.err


def test_a_snapshot_holds_the_module_that_ran_and_not_a_later_edit(user, run):
    user.write("sizes.py", "STEP = 1")
    body = (
        "import sizes, subprocess\nsubprocess.run('echo STEP = 2 > sizes.py', shell=True)\nassert bump(x, sizes.STEP)"
    )
    (row,) = run(body).rows
    assert read_snapshot(user.outputs, row["source_digest"])["sizes.py"] == b"STEP = 1"
