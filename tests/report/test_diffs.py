from hypothesis import given
from hypothesis import strategies as st

from xbench.report.diffs import diff

LINES = st.lists(st.sampled_from(["a", "b", "c", ""]), max_size=20)


@given(LINES, LINES)
def test_the_marked_lines_turn_one_version_into_the_other(old, new):
    files = diff(*({"k.cpp": "".join(line + "\n" for line in lines).encode()} for lines in (old, new)))
    lines = [line for file in files for line in file["lines"]]
    removed = {before for mark, before, _, _ in lines if mark == "-"}
    rebuilt = [text for number, text in enumerate(old, 1) if number not in removed]
    for mark, _, after, text in lines:
        if mark == "+":
            rebuilt.insert(after - 1, text)
    assert rebuilt == new and bool(files) == (old != new)
    assert all(new[after - 1] == old[before - 1] == text for mark, before, after, text in lines if mark == " ")


def test_a_file_that_replaces_another_reads_as_an_edit():
    (file,) = diff({"v1.cpp": b"a\nb\n", "e.yaml": b""}, {"v2.cpp": b"a\n\xff\n", "e.yaml": b""})
    assert (file["name"], file["added"], file["removed"]) == ("v1.cpp → v2.cpp", 1, 1)
