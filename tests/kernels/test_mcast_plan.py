from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kernels.shipped import shipped_host
from xbench.errors import Skip

host = shipped_host("mcast")


def cells(x0, y0, x1, y1):
    return set(product(range(x0, x1 + 1), range(y0, y1 + 1)))


def reached(send, sender):
    return cells(*send.corners) - (set() if send.to_sender else {sender})


@st.composite
def fan_outs(draw, cols, rows):
    grid = sorted(cells(0, 0, cols - 1, rows - 1))
    chosen = draw(st.sets(st.sampled_from(grid), min_size=1, max_size=len(grid) - 1))
    return draw(st.sampled_from(grid)), sorted(set(grid) - chosen if draw(st.booleans()) else chosen)


@given(fan_outs(12, 10), st.sampled_from(["rectangles", "unicast"]))
def test_sends_reach_exactly_the_receivers(fan_out, kind):
    sender, receivers = fan_out
    sends = host.plan(kind, sender, receivers, 12, 10)
    assert set().union(*(reached(send, sender) for send in sends)) == set(receivers)
    for send in sends:
        assert send.receivers == len(reached(send, sender))
        assert send.receivers > 1 or len(cells(*send.corners)) == 1


@given(fan_outs(4, 3))
def test_no_plan_has_fewer_rectangles(fan_out):
    sender, receivers = fan_out
    rectangles = [cells(*corners) for corners in product(range(4), range(3), range(4), range(3))]
    usable = [rectangle for rectangle in rectangles if rectangle and rectangle <= {sender, *receivers}]
    fewer = len(host.plan("rectangles", sender, receivers, 4, 3)) - 1
    assert not any(set().union(*choice) >= set(receivers) for choice in combinations(usable, fewer))


def test_everyone_but_the_sender_is_one_plain_multicast():
    receivers = sorted(cells(0, 0, 11, 9) - {(5, 5)})
    assert host.plan("rectangles", (5, 5), receivers, 12, 10) == [((0, 0, 11, 9), 119, False)]


@pytest.mark.parametrize(
    ("kind", "sender", "receivers", "reason"),
    [
        ("rectangles", [0, 0], [], "no receiver"),
        ("unicast", [0, 0], [[1, 0], [2, 0], [1, 0]], r"receiver \(1, 0\) is listed twice"),
        ("rectangles", [0, 0], [[12, 0]], r"receiver \(12, 0\) is off the 12x10 grid"),
        ("rectangles", [0, -1], [[1, 0]], r"sender \(0, -1\) is off"),
        ("rectangles", [0, 0], [1, 0], r"receiver 1 is not a core; write it as \[x, y\]"),
        ("rectangles", [0, 0], [[1.5, 0]], "is not a core"),
        ("rectangles", [0, 0], [[[1, 0], 2]], "is not a core"),
        ("tree", [0, 0], [[1, 0]], "rectangles or unicast, not tree"),
    ],
)
def test_refusals_give_the_reason(kind, sender, receivers, reason):
    with pytest.raises(Skip, match=reason):
        host.plan(kind, sender, receivers, 12, 10)
