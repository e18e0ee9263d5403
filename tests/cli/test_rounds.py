"""`xbench rounds`."""

import json
import shlex
from pathlib import Path

import pytest

from benchmarks.synthetic_runs import row
from tests import stores
from tests.stores import join
from xbench import load
from xbench.cli.rounds import main
from xbench.errors import UserError
from xbench.results.files import StoreWarning
from xbench.results.store import RowWriter

store = stores.store
ONE = {"n": 1}


@pytest.fixture
def rounds(store, capsys):
    store.run(None, (ONE, 100), ({"n": 2}, None, {"status": "hang"}), files={"k": b"1"}, note="first\x1b[2J")
    store.run("my try", (ONE, 200), files={"k": b"2"})
    store.run(None, (ONE, 50), files={"k": b"3"})
    store.run(None, (ONE, 7), exp="other")

    def command(*words):
        assert main([*words, "--outputs", str(store.outputs)]) == 0
        return capsys.readouterr()

    return command


def names(rounds, *words):
    return [record["name"] for record in json.loads(rounds("--format", "json", *words).out)]


def test_the_list_gives_each_rounds_rows_and_files(store, rounds):
    first, _, last = json.loads(rounds("--format", "json").out)
    assert [first[key] for key in ("name", "rows", "ok", "failed", "note")] == ["1", 2, 1, 1, "first\x1b[2J"]
    assert last["experiments"] == ["demo", "other"] and names(rounds, "other") == ["2"]
    assert "my try" in rounds().out and "\x1b" not in rounds().out
    for name in first["files"]:
        Path(name).unlink()
    assert names(rounds) == ["my try", "2"]


def test_a_drop_hides_a_round_frees_its_name_and_is_undone_by_the_command_it_prints(store, rounds):
    undo = shlex.split(rounds("--drop", "my try").err.partition("To undo: ")[2])
    assert names(rounds) == ["1", "2"] and names(rounds, "--dropped") == ["my try"]
    assert 200 not in load(store.outputs).total_us.tolist() and store.compare().ratio[0] == pytest.approx(0.5)
    assert main(undo[2:]) == 0
    assert names(rounds) == ["1", "my try", "2"] and store.compare().ratio[0] == pytest.approx(0.25)

    rounds("--drop", "my try")
    store.run("my try", (ONE, 25), files={"k": b"4"})
    assert load(store.outputs, round="my try").total_us.tolist() == [25]
    back = rounds("--restore", "my try").err.removeprefix("Round ").removesuffix(" is back.\n")
    assert load(store.outputs, round=back).total_us.tolist() == [200]


def test_a_dropped_number_is_not_given_again(store, rounds):
    rounds("--drop", "2")
    assert join(store.outputs, {"k": b"3"}, None, "") == ("3", ["k"])


def test_a_running_sweep_follows_its_round_through_a_renaming_and_cannot_lose_it_to_a_drop(store, rounds):
    id, name, *_ = store.join({"k": b"4"})
    with RowWriter(store.outputs, "sweep") as writer:
        writer.append(row(ONE, [1], round=name, xb_round_id=id))
        rounds("--rename", name, "1.10")
        with RowWriter(store.outputs, "sweep") as late_job:
            late_job.append(row({"n": 2}, [2], round=name, xb_round_id=id))
        with pytest.raises(UserError, match=r"still storing rows in round '1\.10'"):
            rounds("--drop", "1.10")
        rounds("--drop", "1")
        writer.append(row({"n": 3}, [3], round=name, xb_round_id=id))
    assert sorted(load(store.outputs, round="1.10").n) == [1, 2, 3] and names(rounds) == ["my try", "2", "1.10"]


def test_a_run_says_when_its_round_was_dropped_before_its_first_row(store, rounds):
    id = store.join({}, "2").id
    with pytest.warns(StoreWarning, match="Round 2 was dropped"), RowWriter(store.outputs, "sweep") as writer:
        rounds("--drop", "2")
        writer.append(row({"n": 9}, [1], round="2", xb_round_id=id))
    rounds("--restore", "2")
    assert 9 in load(store.outputs, round="2").n.tolist()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--drop", "my tyr"], "Did you mean 'my try'"),
        (["--rename", "1", "2"], "a round '2' already"),
        (["--rename", "1", " "], "cannot be empty"),
        (["--restore", "1"], "dropped .* has no round '1'"),
        (["demo", "--drop", "1"], "belongs to all experiments"),
        (["dmeo"], "Did you mean 'demo'"),
    ],
)
def test_a_mistake_changes_nothing(rounds, words, message):
    with pytest.raises(UserError, match=message):
        rounds(*words)
    assert names(rounds) == ["1", "my try", "2"]
