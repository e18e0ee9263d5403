"""No appended row is lost or doubled: by a kill, a power cut, a full disk or another writer."""

import os
import random
import shutil
import subprocess
import sys
import time

import pandas as pd
import pytest

from xbench.errors import UserError
from xbench.results import journal
from xbench.results.files import ABANDONED_S, StoreWarning
from xbench.results.store import RowWriter, load, read_rows

# Prints each row's number once it is appended. Small journals make it spend most of its time sealing.
WRITER = """
import os, sys
import pyarrow.parquet
from xbench.errors import UserError
from xbench.results import journal
from xbench.results.store import RowWriter
outputs, name, rows, journal.MAX_ROWS = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
try:
    with RowWriter(outputs, "shared") as writer:
        for n in range(rows):
            writer.append({"exp": "e", "writer": name, "n": n, "message": os.urandom(300).hex()})
            os.write(1, b"%d\\n" % n)
except UserError as error:
    sys.exit(str(error))
"""


def writer_command(outputs, name="w", rows=10**6, journal_rows=3):
    return [sys.executable, "-c", WRITER, str(outputs), name, str(rows), str(journal_rows)]


def numbers(outputs, name="w"):
    return [row["n"] for row in read_rows(outputs, columns=["writer", "n"]) if row["writer"] == name]


def in_parquet(outputs):
    return sum(len(pd.read_parquet(path)) for path in (outputs / "results").iterdir())


def leave_journal(outputs, rows=3):
    """As a killed writer does."""
    script = WRITER.replace("except UserError", "        os._exit(0)\nexcept UserError")
    subprocess.run([sys.executable, "-c", script, outputs, "w", str(rows), "1000"], check=True, capture_output=True)
    (path,) = (outputs / "journals").iterdir()
    return path


def in_own_mounts(script, *args):
    probe = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs tmpfs "$0"', args[0]]
    if subprocess.run(["sh", "-c", '"$@"', "sh", *probe], capture_output=True).returncode:
        pytest.skip("this machine does not let a process mount a tmpfs in a namespace of its own")
    return subprocess.run(["unshare", "-rm", "sh", "-c", script, "sh", *args], capture_output=True, text=True)


def test_kills_at_random_moments(tmp_path):
    rng = random.Random(0)
    for kill in range(8):
        with subprocess.Popen(writer_command(tmp_path, str(kill)), stdout=subprocess.PIPE) as process:
            first = process.stdout.readline()
            time.sleep(rng.uniform(0, 0.05))
            process.kill()
            appended = len((first + process.stdout.read()).split())
        in_parquet(tmp_path)
        assert numbers(tmp_path, str(kill)) in (list(range(appended)), list(range(appended + 1)))
    assert not [path for path in (tmp_path / "journals").iterdir() if path.stat().st_size]
    assert in_parquet(tmp_path) == len(load(tmp_path))


def test_readers_see_each_row_once_while_several_processes_write(tmp_path):
    processes = [subprocess.Popen(writer_command(tmp_path, name, 60, 7), stdout=subprocess.DEVNULL) for name in "abc"]
    seen = 0
    while any(process.poll() is None for process in processes):
        found = numbers(tmp_path, "a")
        assert found == list(range(len(found))) and len(found) >= seen
        seen = len(found)
        time.sleep(0.02)
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert [numbers(tmp_path, name) for name in "abc"] == [list(range(60))] * 3
    assert in_parquet(tmp_path) == 180


def test_a_live_writers_rows_are_read_and_its_journal_is_left_alone(tmp_path):
    with RowWriter(tmp_path, "r") as writer:
        writer.append({"writer": "w", "n": 0})
        assert load(tmp_path).n.tolist() == [0] and in_parquet(tmp_path) == 0
        writer.append({"writer": "w", "n": 1})
    assert numbers(tmp_path) == [0, 1]


def test_the_next_writer_seals_a_journal_with_a_torn_last_line(tmp_path):
    path = leave_journal(tmp_path)
    path.write_bytes(path.read_bytes()[:-20] + bytes(500))
    with RowWriter(tmp_path, "next"):
        assert in_parquet(tmp_path) == 2 and not path.exists()


def test_a_hole_in_a_journal_costs_only_the_rows_in_it(tmp_path):
    path = leave_journal(tmp_path, rows=4)
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(bytes(len(lines[0])) + lines[1] + lines[2][30:] + lines[3])
    with pytest.warns(StoreWarning, match=f"{path.name} is damaged"):
        assert numbers(tmp_path) == [1, 3]


def test_a_kill_between_sealing_and_removing_a_journal_doubles_nothing(tmp_path):
    path = leave_journal(tmp_path)
    content = path.read_bytes()
    journal.recover(tmp_path)
    path.write_bytes(content)
    assert numbers(tmp_path) == [0, 1, 2] and not path.exists()


def test_a_copy_made_during_a_run_does_not_keep_a_later_copy_from_bringing_the_rest(tmp_path):
    source, target = tmp_path / "source", tmp_path / "target"
    with RowWriter(source, "r") as writer:
        writer.append({"writer": "w", "n": 0})
        shutil.copytree(source, target)
        assert numbers(target) == [0] and in_parquet(target) == 1
        writer.append({"writer": "w", "n": 1})
    subprocess.run(["cp", "-rn", f"{source}/.", target], check=False)
    assert numbers(target) == [0, 1] and in_parquet(target) == 2


def test_another_machines_journal_is_sealed_only_once_abandoned(tmp_path):
    path = leave_journal(tmp_path).rename(tmp_path / f"journals/20260101T000000-000000-elsewhere-0{journal.SUFFIX}")
    assert numbers(tmp_path) == [0, 1, 2] and in_parquet(tmp_path) == 0
    os.utime(path, (0, time.time() - ABANDONED_S - 1))
    assert numbers(tmp_path) == [0, 1, 2] and in_parquet(tmp_path) == 3


def test_a_writer_that_was_taken_for_dead_goes_on(tmp_path, monkeypatch):
    with RowWriter(tmp_path, "r") as writer:
        writer.append({"writer": "w", "n": 0})
        later = time.time() + ABANDONED_S + 10
        monkeypatch.setattr(time, "time", lambda: later)
        journal.recover(tmp_path)
        assert in_parquet(tmp_path) == 1
        writer.append({"writer": "w", "n": 1})
    assert numbers(tmp_path) == [0, 1] and len(writer.paths) == 2


@pytest.mark.parametrize("journal_rows", [10, 1000])
def test_a_full_disk_is_a_clear_error_and_earlier_rows_are_safe(tmp_path, journal_rows):
    (tmp_path / "disk").mkdir()
    script = 'disk=$1; shift; mount -t tmpfs -o size=128k tmpfs "$disk"; "$@"; cp -r "$disk" "$disk.copy"'
    done = in_own_mounts(script, tmp_path / "disk", *writer_command(tmp_path / "disk", journal_rows=journal_rows))
    assert "No space left on device. Rows stored so far are safe" in done.stderr and "Traceback" not in done.stderr
    appended = len(done.stdout.split())
    assert appended > 10
    assert numbers(tmp_path / "disk.copy") in (list(range(appended)), list(range(appended + 1)))


def test_a_file_size_limit_leaves_whole_rows(tmp_path):
    command = ["sh", "-c", 'ulimit -f 40; exec "$@"', "sh", *writer_command(tmp_path, journal_rows=1000)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert f"Cannot write to {tmp_path}: File too large" in done.stderr
    assert numbers(tmp_path) == list(range(len(done.stdout.split()))) != []


def test_a_read_only_folder_is_read_journals_and_all_but_not_written(tmp_path):
    path = leave_journal(tmp_path)
    reader = f"from xbench.results.store import *; print(len(list(read_rows({str(tmp_path)!r}))), flush=True)"
    script = 'mount --bind "$1" "$1"; mount -o remount,bind,ro "$1"; "$3" -c "$2"; shift 2; "$@"'
    done = in_own_mounts(script, tmp_path, reader, *writer_command(tmp_path, rows=1))
    assert done.stdout == "3\n" and path.exists()
    assert "Read-only file system" in done.stderr and "Traceback" not in done.stderr


def test_a_file_in_place_of_the_folder_is_an_error_before_any_row(tmp_path):
    (tmp_path / "outputs").touch()
    with pytest.raises(UserError, match="Cannot write to"), RowWriter(tmp_path / "outputs", "r"):
        pass
