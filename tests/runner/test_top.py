"""`xbench rerun --top`, and the commands that `search` and `compare` print for it."""

import re
import shlex

import pytest

from tests.stores import MODEL, Store


def printed(text):
    """The last command that settles something, with the emulator in place of the card."""
    words = shlex.split(re.findall(r"To settle .*?: xbench (.*)", text)[-1])
    assert "device=ttnn" in words
    return ["device=emu" if word == "device=ttnn" else word for word in words] + ["--passes", "1"]


def test_top_takes_the_best_of_the_latest_modelled_round(user):
    user.xbench("+exp=fill", "spin=0", "round=early")
    user.xbench("+exp=fill", "-m", "spin=9000,1001,1000,1002", "trouble=none,mismatch", "round=late")
    done = user.xbench("rerun", "fill", "--top", "2", "--passes", "1")
    assert sorted((row["round"], row["spin"], row["status"]) for row in done.rows) == [
        ("late", 1000, "ok"),
        ("late", 1001, "ok"),
    ]
    assert "4 points that failed" in done.err and "--top 3 takes all that are tied" in done.err
    done = user.xbench(*printed(user.xbench("compare", "fill").err))
    assert sorted(row["spin"] for row in done.rows) == [1000, 1001, 1002] and "warning" not in done.err
    done = user.xbench("rerun", "fill", "early", "--top", "9", "--passes", "1")
    assert [row["spin"] for row in done.rows] == [0] and "taking all 1 point" in done.err


def test_a_search_lists_its_ties_and_its_command_takes_just_those(user):
    user.xbench("+exp=fill", "spin=0", "scale=5.0")  # better, and in the same round, but another problem
    user.xbench("+exp=fill", "spin=0", "device.chip=n150")
    search = user.xbench("+exp=fill", "search=rate", "spin=1001,9000,1000")
    assert re.search(r"Tied with the best rate: spin=1001 \([\d.]+, \d+%\)\.", search.out)
    assert sorted(row["spin"] for row in user.xbench(*printed(search.out)).rows) == [1000, 1001]
    resumed = user.xbench("+exp=fill", "search=rate", "spin=1001,9000,1000", "resume=1")
    assert resumed.rows == [] and printed(resumed.out) == printed(search.out)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--top 0", "1 or more"),
        ("--metric gbps", "Give that too"),
        ("card --top 1", "did not run on the emulator"),
        ("--top 1", "Round 'broken' of 'demo' has no point with a modelled time"),
        ("chips --top 1", "n150, p150. Say whose best points to take, with --chip"),
        ("chips --top 1 --chip p100", "did not run on the emulator as p100"),
        ("chips --top 1 --chip p150 --metric gpbs", "'gbps'"),
        ("chips --top 1 --chip p150 --where n", "NAME=VALUE"),
        ("chips --top 1 --chip p150 --where m=1", "no parameter 'm'"),
        ("chips --top 1 --chip p150 --where n=2", "no point with n=2, only 1"),
    ],
)
def test_what_cannot_be_ranked_is_refused(user, words, message):
    store = Store(user.outputs)
    for chip in ("p150", "n150"):
        store.run("chips", ({"n": 1}, 10, {"gbps": 1}), **MODEL | {"xb_chip": chip})
    store.run("broken", ({"n": 1}, None, {"status": "hang"}), **MODEL)
    store.run("card", ({"n": 1}, 10))
    done = user.xbench("rerun", "demo", *words.split())
    assert (done.status, done.rows) == (2, []) and message in done.err
