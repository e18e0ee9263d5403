import json

from hypothesis import given
from hypothesis import strategies as st

from xbench.analysis.matching import match
from xbench.analysis.results import collect
from xbench.analysis.rows import StoredRow


def points(*params):
    blank = StoredRow._make([None] * len(StoredRow._fields))
    return collect(blank._replace(xb_params=json.dumps(one)) for one in params)


def paired(a, b, ignore=()):
    return [tuple(point and point.params for point in pair) for pair in match(points(*a), points(*b), ignore)]


SIDES = st.lists(
    st.dictionaries(st.sampled_from("xyz"), st.integers(0, 2)), max_size=6, unique_by=lambda p: frozenset(p.items())
)


@given(SIDES, SIDES)
def test_no_point_is_dropped_and_partners_never_disagree(a, b):
    pairs = paired(a, b)
    assert all(params in [pair[index] for pair in pairs] for index, side in enumerate((a, b)) for params in side)
    for one, other in pairs:
        if one is not None and other is not None:
            assert all(one[name] == other[name] for name in one.keys() & other.keys())
    assert all((params, params) in pairs for params in a if params in b)


def test_each_value_of_an_added_parameter_meets_the_older_point():
    b = [{"n": 1, "depth": 1}, {"n": 1, "depth": 2}, {"n": 3, "depth": 1}]
    assert paired([{"n": 1}, {"n": 2}], b) == [({"n": 1}, b[0]), ({"n": 1}, b[1]), (None, b[2]), ({"n": 2}, None)]


def test_an_extra_override_is_new_when_the_plain_point_is_there_too():
    b = [{"n": 1}, {"n": 1, "cbs.stage.pages": 8}]
    assert paired([{"n": 1}], b) == [(b[0], b[0]), (None, b[1])]


def test_a_renamed_parameter_matches_only_by_its_value():
    a, b = [{"n": 8, "k": 1}, {"n": 80, "k": 1}], [{"count": 8, "k": 1}, {"count": 9, "k": 1}]
    assert paired(a, b) == [(a[0], b[0]), (None, b[1]), (a[1], None)]
    assert paired(a[1:], b[1:], ignore=["n", "count"]) == [(a[1], b[1])]
    assert all(None in pair for pair in paired([{"rows": 8, "cols": 4}], [{"height": 4, "width": 8}]))


def test_values_that_make_other_defines_are_other_points():
    assert len(points({"x": 1}, {"x": 1.0}, {"x": True}, {"x": "1"}, {"x": [1]}, {"x": [True]}, {"x": 1})) == 6


def test_spellings_of_one_value_match():
    a, b = {"f": 1, "n": 2, "l": [1, {"k": 2}]}, {"l": [True, {"k": 2.0}], "f": True, "n": 2.0}
    assert len(paired([a], [b])) == 1
    assert len(paired([{"n": 1}], [{"n": "1"}])) == 2


def test_an_ambiguous_match_is_not_guessed():
    assert all(None in pair for pair in paired([{"k": 1}, {"k": 2}], [{"k": 3}, {"k": 4}], ignore=["k"]))
