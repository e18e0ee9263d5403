from hypothesis import given, settings
from hypothesis import strategies as st

from xbench.analysis.programs import Identity, partners

knobs = st.sets(st.tuples(st.integers(1, 4), st.integers(1, 3), st.sampled_from([8, 64])), min_size=1)


def programs(side, settings, scale):
    """`pages` follows from the depth, and tuning scales it."""
    return {
        (side, depth, mode, rows): Identity(
            ["k.cpp"], [[rows, 16]], {"pages": str(depth * scale), "DEPTH": str(depth), "MODE": str(mode), "n": "1"}
        )
        for depth, mode, rows in settings
    }


@settings(derandomize=True, max_examples=300)
@given(knobs, knobs, st.integers(1, 2))
def test_programs_that_both_sides_have_find_each_other_however_the_loop_grew(kept, added, scale):
    a, b = programs("a", kept, 1), programs("b", kept | added, scale)
    found = partners(a, b)
    assert len(set(found.values())) == len(found)
    if scale == 1 or not added - kept:
        assert {ours[1:]: theirs[1:] for ours, theirs in found.items()} == {each: each for each in kept}
    assert all(ours[3] == theirs[3] for ours, theirs in found.items())


def test_the_one_program_of_its_kind_pairs_whatever_was_tuned():
    assert len(partners(programs("a", [(1, 1, 8)], 1), programs("b", [(4, 3, 8)], 2))) == 1


def test_what_is_left_over_does_not_pair():
    a, b = programs("a", [(1, 1, 8), (2, 1, 8)], 1), programs("b", [(1, 1, 8), (3, 1, 8)], 1)
    assert partners(a, b) == {("b", 1, 1, 8): ("a", 1, 1, 8)}
