"""Two people's stores become one: no row is lost, and no two rounds are confused."""

import json
import shutil
import subprocess

import pyarrow.parquet as pq
import pytest

from tests.stores import Store, join
from xbench import load
from xbench.errors import UserError
from xbench.results.files import StoreWarning
from xbench.results.rounds import drop_round, list_rounds, rename_round
from xbench.results.snapshots import read_snapshot

ONE = {"n": 1}


def run(store, code, time, round=None, **columns):
    store.run(round, (ONE, time), files={"k.cpp": code.encode()}, note=code, **columns)


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "core.autocrlf=true"]
    subprocess.run(["git", "-C", folder, *identity, *words], check=True, capture_output=True)


def merge(source, target, how):
    if how != "git":
        subprocess.run(["cp", how, f"{source.outputs}/.", target.outputs], check=False)
        return
    for store in (source, target):
        assert store.command("report") == 0
        for words in (["init"], ["add", "-A"], ["commit", "-m", "Results"]):
            git(store.outputs, *words)
    git(target.outputs, "pull", "--no-rebase", "--no-edit", "--allow-unrelated-histories", source.outputs)


def as_first_release(store):
    """Rewrites a store as that release would have left it."""
    entries = [json.loads(path.read_text()) for path in sorted((store.outputs / "rounds").iterdir())]
    frame = load(store.outputs).groupby("round").started_at.min()
    rounds = [
        {"name": e["name"], "note": "", "created_at": frame[e["name"]].isoformat(), "files": e["files"]}
        for e in entries
        if e["opens"]
    ]
    (store.outputs / "rounds.json").write_text(json.dumps({"format": 1, "rounds": rounds}))
    for folder in ("rounds", "manifests"):
        shutil.rmtree(store.outputs / folder)
    for path in (store.outputs / "results").iterdir():
        pq.write_table(pq.read_table(path).drop_columns("xb_round_id"), path, write_statistics=["exp", "round"])


def times(frame):
    return frame[["total_us_a", "total_us_b"]].round(6).values.tolist()


@pytest.fixture
def other(tmp_path):
    return Store(tmp_path / "other")


@pytest.mark.parametrize(
    ("how", "released"), [("-rn", 0), ("-r", 0), ("git", 0), ("-rn", 1), ("-r", 1), ("-rn", 2), ("-r", 2)]
)
def test_rounds_of_one_name_stay_apart(store, other, how, released):
    run(store, "fast", 12)
    run(other, "slow\n", 400)
    run(store, "fast, commented", 12)
    for old in (other, store)[:released]:
        as_first_release(old)
    merge(other, store, how)

    rows = load(store.outputs).set_index("note")
    first, second = rows["round"]["fast"], rows["round"]["slow\n"]
    assert first != second and first[:2] == second[:2] == "1@" and rows["round"]["fast, commented"] == "2"
    assert read_snapshot(store.outputs, rows.source_digest["slow\n"]) == {"k.cpp": b"slow\n"}
    assert times(store.compare(second, "2")) == [[400, 12]]
    if not (how == "-r" and released == 2):  # that overwrote the only record of which round 2 continued
        assert times(store.compare()) == [[12, 12]]
    with pytest.raises(UserError, match=f"2 rounds named '1'.*({first}, {second}|{second}, {first})"):
        store.compare("1", "2")
    with pytest.warns(StoreWarning, match="2 rounds with one name"):
        assert len(load(store.outputs, round="1")) == 2

    run(store, "slow\n", 400, round="1")
    run(store, "next", 6)
    rename_round(store.outputs, second, "theirs")
    assert load(store.outputs)["round"].tolist() == ["1", "theirs", "2", "theirs", "3"]


def test_a_colleagues_later_first_round_is_not_taken_to_continue_ones_own(store, other):
    run(store, "fast", 12)
    run(store, "faster", 6)
    run(other, "slow", 400)
    merge(other, store, "-rn")
    frame = store.compare()
    assert times(frame) == [[12, 6]] and "passed over" in frame.attrs["notes"][0]


def test_copies_of_one_store_that_each_went_on_keep_their_own_lines(store, other):
    run(store, "base", 100)
    shutil.copytree(store.outputs, other.outputs)
    run(store, "mine", 50, round="a1")
    run(other, "theirs", 400, round="b1")
    run(store, "mine again", 25, round="a2")
    merge(other, store, "-r")
    assert times(store.compare()) == [[50, 25]] and times(store.compare(b="b1")) == [[100, 400]]


def test_copies_that_each_added_their_own_kernel_to_a_shared_round_are_told_apart(store, other):
    store.run(None, (ONE, 1), exp="earlier", files={"other.cpp": b""})
    shutil.copytree(store.outputs, other.outputs)
    run(store, "mine", 50)
    run(other, "theirs", 400)
    merge(other, store, "-rn")
    assert times(store.compare()) == [[50, 400]] and len(list_rounds(store.outputs)) == 2


def test_a_shadowing_header_splits_a_round_of_the_first_release_and_a_choice_of_kernels_does_not(store):
    store.run("1", ({"reader": "v1"}, 10), files={"e.yaml": b"", "v1.cpp": b"", "tune.h": b"0"})
    store.run("1", ({"reader": "v2"}, 20), files={"e.yaml": b"", "v2.cpp": b""})
    store.run("1", ({"reader": "v1"}, 400), files={"e.yaml": b"", "v1.cpp": b"", "t/tune.h": b"9"})
    as_first_release(store)
    names = load(store.outputs)["round"].tolist()
    assert names[0] == names[1] != names[2]


def test_names_that_clash_only_across_experiments_stay_as_they_are(store, other):
    for name in "12":
        run(store, name, 10)
        run(other, name, 20, exp="theirs")
    merge(other, store, "-rn")
    assert times(store.compare("1", "2")) == [[10, 10]] and set(load(store.outputs)["round"]) == {"1", "2"}
    with pytest.raises(UserError, match="2 rounds named '1'"):
        drop_round(store.outputs, "1")


def test_a_drop_and_a_renaming_survive_another_merge(store, other):
    run(other, "a", 10)
    run(other, "b", 20)
    as_first_release(other)
    shutil.copytree(other.outputs, store.outputs)
    drop_round(store.outputs, "1")
    rename_round(store.outputs, "2", "kept")
    merge(other, store, "-r")
    assert load(store.outputs)["round"].tolist() == ["kept"]
    assert join(store.outputs, {"k.cpp": b"b"}, None, "") == ("kept", [])


@pytest.mark.parametrize("their_exp", ["demo", "other"])
def test_after_a_merge_your_next_round_follows_your_own(store, other, their_exp):
    run(store, "mine", 100)
    other.run(None, (ONE, 400), files={"k.cpp" if their_exp == "demo" else "j.cpp": b"theirs"}, exp=their_exp)
    merge(other, store, "-rn")
    run(store, "mine, with a comment", 100)
    assert times(store.compare()) == [[100, 100]]


def test_a_round_follows_a_colleagues_whose_sources_it_has_taken(store, other):
    store.run(None, (ONE, 100), files={"k.cpp": b"1", "k.h": b"1"})
    other.run(None, (ONE, 400), files={"k.cpp": b"2", "k.h": b"2"})
    merge(other, store, "-rn")
    store.run(None, (ONE, 300), files={"k.cpp": b"3", "k.h": b"2"})
    assert times(store.compare()) == [[400, 300]]
