import re

from hypothesis import given
from hypothesis import strategies as st

from xbench.tables import Cell, table_lines


def test_columns_are_aligned_by_what_the_terminal_shows():
    rows = [["1", Cell("ok", "green"), "a\x1b[2J\nb"], ["幅16", "hang", ""]]
    assert table_lines(["n", "status", "message"], rows, left=["status", 2]) == [
        "   n   status   message",
        "---------------------------",
        r"   1   ok       a\x1b[2J\nb",
        "幅16   hang",
    ]
    assert table_lines(["status"], [[Cell("ok", "green")]], coloured=True)[2] == "    \x1b[32mok\x1b[0m"


def test_words_fold_before_a_number_is_split():
    lines = table_lines(["time", "message"], [["123456.789", "it waits on a semaphore"]], left=["message"], width=23)
    assert lines[2:] == ["123456.789   it waits", "             on a", "             semaphore"]


@given(st.lists(st.lists(st.text("ab ", max_size=40), min_size=3, max_size=3), max_size=3), st.integers(9, 80))
def test_folding_fits_the_width_and_loses_nothing(rows, width):
    lines = table_lines(["x", "y", "z"], rows, width=width)
    assert max(map(len, lines)) <= width
    assert sorted(re.findall("[ab]", "".join(lines))) == sorted(re.findall("[ab]", str(rows)))
