import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stores import Store, join
from xbench.errors import UserError
from xbench.results.files import StoreWarning
from xbench.results.rounds import list_rounds
from xbench.results.store import RowWriter


def add_row(outputs, round):
    id = Store(outputs).join({}, round).id
    with RowWriter(outputs, f"run of {round}") as writer:
        writer.append({"exp": "e", "round": round, "xb_round_id": id})
    return writer.paths[0]


def test_a_run_joins_the_latest_round_until_a_file_that_it_uses_changes(tmp_path):
    assert join(tmp_path, {"a": b"1"}, None, "") == ("1", [])
    assert join(tmp_path, {"b": b"1"}, None, "first") == ("1", [])
    assert join(tmp_path, {"a": b"1", "b": b"2"}, None, "second") == ("2", ["b"])
    assert join(tmp_path, {"a": b"1"}, None, "again") == ("2", [])
    assert join(tmp_path, {"b": b"1"}, None, "") == ("3", ["b"])


def test_names_stay_as_typed_in_order_of_creation_and_make_no_path(tmp_path):
    names = ["9", "1.10", "fix barrier", "../../escape", "/root", "1.1", "é\n"]
    for name in names:
        assert join(tmp_path / "out", {"a": name.encode()}, name, "")[0] == name
    assert join(tmp_path / "out", {"a": b"new"}, None, "")[0] == "10"
    for name in sorted([*names, "10"]):
        add_row(tmp_path / "out", name)
    assert [known.name for known in list_rounds(tmp_path / "out")] == [*names, "10"]
    assert not {path.name for path in tmp_path.rglob("*")} & {*names, "escape"}


def test_a_named_round_refuses_other_sources_until_its_rows_are_gone(tmp_path):
    join(tmp_path, {"k.cpp": b"1"}, "base", "")
    path = add_row(tmp_path, "base")
    join(tmp_path, {"k.cpp": b"2"}, None, "")
    with pytest.raises(UserError, match=r"Round 'base' holds other sources: k\.cpp"):
        join(tmp_path, {"k.cpp": b"2"}, "base", "")
    assert join(tmp_path, {"k.cpp": b"1"}, "base", "") == ("base", [])
    path.unlink()
    assert join(tmp_path, {"k.cpp": b"3"}, "base", "") == ("base", ["k.cpp"])
    add_row(tmp_path, "base")
    assert join(tmp_path, {"k.cpp": b"3"}, None, "") == ("base", [])
    with pytest.raises(UserError, match="needs a name"):
        join(tmp_path, {}, " ", "")


@given(st.lists(st.dictionaries(st.sampled_from("abc"), st.sampled_from([b"1", b"2"])), max_size=6))
def test_a_round_never_holds_two_versions_of_a_file(runs):
    held = {}
    with tempfile.TemporaryDirectory() as folder:
        for files in runs:
            before = len(held)
            name, changed = join(Path(folder), files, None, "")
            assert bool(changed) == (0 < before < int(name))
            assert all(held.setdefault(name, {}).setdefault(file, text) == text for file, text in files.items())
            held.setdefault(name, {})
    assert list(held) == [str(number + 1) for number in range(len(held))]


def test_processes_with_different_sources_never_share_a_round(tmp_path):
    with ProcessPoolExecutor(3, get_context("spawn")) as pool:
        jobs = [pool.submit(join, tmp_path, {"a": bytes([n])}, None, "") for n in range(60)]
    assert sorted(int(job.result()[0]) for job in jobs) == list(range(1, 61))


@pytest.mark.parametrize(("content", "reason"), [("{", "is damaged"), ('{"format": 2}', "has format version 2")])
def test_a_bad_entry_is_named_and_costs_no_row_or_number(tmp_path, content, reason):
    join(tmp_path, {"a": b"1"}, "4", "")
    add_row(tmp_path, "4")
    (entry,) = (tmp_path / "rounds").iterdir()
    entry.write_text(content)
    with pytest.warns(StoreWarning, match=f"{entry.name} .*{reason}"):
        assert join(tmp_path, {"a": b"2"}, None, "")[0] == "5"
        assert [known.name for known in list_rounds(tmp_path)] == ["4"]
