import itertools

from hypothesis import given
from hypothesis import strategies as st

from xbench.config.axes import Axis, Sweeping, combinations, count_points
from xbench.config.overrides import as_override_text, parse_override
from xbench.config.request import find_sweeps
from xbench.config.workspace import Workspace


def swept(*words, keys=("value", "spin"), sweeping=Sweeping.ALL):
    sweeps = find_sweeps(Workspace.find(), [parse_override(word) for word in words], sweeping)
    configs = [sweep.at(point) for sweep in sweeps for point in sweep.all_values()]
    return [tuple(config.parameters.get(key) for key in keys) for config in configs]


@given(st.lists(st.lists(st.integers(), min_size=1, max_size=4), max_size=4))
def test_points_are_the_product_of_the_axes(columns):
    axes = [Axis({f"k{i}": values}) for i, values in enumerate(columns)]
    assert [tuple(point.values()) for point in combinations(axes)] == list(itertools.product(*columns))
    assert count_points(axes) == len(list(combinations(axes)))


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text("ab 0x1,'\"=[é#", max_size=6)


@given(SCALARS | st.lists(SCALARS, max_size=3))
def test_a_printed_value_reads_back_the_same(value):
    assert repr(list(parse_override(f"k={as_override_text(value)}").values())) == repr([value])


def test_the_files_axes_are_used_only_with_m_and_give_way_to_the_command_line(user):
    user.derive("a", sweep={"value": [1, 2], "spin": [3, 4]})
    assert swept("+exp=a", sweeping=Sweeping.NONE) == [(7, 0)]
    assert swept("+exp=a") == [(1, 3), (1, 4), (2, 3), (2, 4)]
    assert swept("+exp=a", "spin=9") == [(1, 9), (2, 9)]
    assert swept("+exp=a", "~sweep.spin") == swept("+exp=a", "sweep.spin=null") == [(1, 0), (2, 0)]
    user.write("conf/exp/b.yaml", "defaults: [a, _self_]\nsweep: {value: null}")
    assert swept("+exp=b") == [(7, 3), (7, 4)]


def test_zipped_axes_and_listed_points(user):
    user.derive("zipped", sweep={"sizes": {"value": [1, 1, 2], "spin": [3, 4, 5]}})
    assert swept("+exp=zipped") == [(1, 3), (1, 4), (2, 5)]
    assert swept("+exp=zipped", "spin=9") == [(1, 9), (2, 9)]
    user.derive("listed", sweep={"cases": [{"value": 1, "spin": 2}, {"spin": 3}]})
    assert swept("+exp=listed") == [(1, 2), (7, 3)]


def test_interpolation_follows_each_point(user):
    user.derive("a", spin="${value}", trouble="v${spin}-${exp}")
    assert swept("+exp=a", "value=1,2", keys=("spin", "trouble")) == [(1, "v1-a"), (2, "v2-a")]
    assert swept("+exp=a", "spin=5,${cols}", keys=("spin", "trouble")) == [(5, "v5-a"), (1, "v1-a")]


def test_a_key_goes_to_the_experiments_that_have_it(user):
    assert swept("+exp=fill,bcast2", "sb=64", "cols=2", keys=("cols", "sb")) == [(2, None), (2, 64)]


def test_a_users_own_config_group_can_be_swept(user):
    user.write("conf/size/small.yaml", "# @package _global_\nvalue: 1")
    user.write("conf/size/large.yaml", "# @package _global_\nvalue: 2")
    assert swept("+exp=fill", "+size=small,large") == [(1, 0), (2, 0)]
