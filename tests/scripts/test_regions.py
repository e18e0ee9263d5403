"""A launch is told of the tensors near its pointers one by one, and of the others in bulk."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from xbench.scripts.regions import holder, runs

ADDRESSES = st.integers(0, 200)
MANY = """
kept = [zeros(device) for _ in range(100)]
assert [bump(kept[n], n) for n in (1, 50, 99)] == [1, 50, 99] and sum(map(first, kept)) == 150
"""


@given(st.sets(ADDRESSES), st.randoms(), st.lists(ADDRESSES, max_size=4), st.integers(1, 3))
def test_a_pointer_finds_the_span_or_the_hole_that_it_would_among_them_all(edges, random, pointers, neighbours):
    spans = [span for span in pairwise(sorted(edges)) if random.random() < 0.7]
    joined = list(runs(spans, pointers, neighbours))
    coarse = [span for span, _ in joined]
    assert len(joined) <= 1 + len(pointers) * (2 * neighbours + 2)
    assert all(is_one == (span in spans) for span, is_one in joined)
    assert all(holder(coarse, start) and holder(coarse, end - 1) for start, end in spans)
    assert [holder(coarse, at) for at in pointers] == [holder(spans, at) for at in pointers]


def test_each_of_many_tensors_keeps_its_own_values(run):
    assert run(MANY).statuses == ["ok"] * 3


def test_a_freed_tensor_among_many_is_still_missed(run):
    stale = "source = KERNEL.replace('get_arg_val<uint32_t>(0)', 'get_arg_val<uint32_t>(1)')\n"
    stale += "address = kept[70].buffer_address()\nkept[70].deallocate()\nbump(x, address, source=source)"
    done = run(MANY + stale)
    assert set(done.statuses) == {"fault"} and "bench.py" in done.rows[-1]["message"]
