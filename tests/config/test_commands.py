"""A row's command runs exactly its own point."""

import shlex

from hypothesis import given, settings
from hypothesis import strategies as st

import xbench
from xbench.config.axes import Sweeping
from xbench.config.overrides import as_override_text, parse_override
from xbench.config.request import build_sweep

texts = st.text("ab1 ,.=$\\{}[]()'\"#~:-é", max_size=6).filter(lambda text: not text.startswith("="))
scalars = texts | st.integers() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(scalars | st.lists(scalars, max_size=3) | st.dictionaries(st.sampled_from(["a", "b_1"]), scalars))
def test_any_value_comes_back_as_it_was(value):
    override = parse_override(f"key={as_override_text(value)}")
    sweep = build_sweep({"exp": "e"}, "e.yaml", {"key": type(value)()}, [override], Sweeping.NONE)
    assert repr(sweep.first().parameters["key"]) == repr(value)


def test_after_the_files_defaults_have_changed(user):
    user.xbench("+exp=fill", "outputs=else where", "cbs.page.pages=2", "run.shake=1", "note=mine")
    user.edit("conf/exp/fill.yaml", "value: 7", "value: 8\nseed: 5")
    (command,) = xbench.load("else where").xb_command
    assert user.xbench(*shlex.split(command)[1:]).status == 0
    rows = xbench.load("else where")
    assert len(rows) == 2 and (rows[["point_id", "xb_settings", "xb_build"]].nunique() == 1).all()


def test_rows_come_in_the_sweeps_order_and_a_range_of_fractions_is_decimal(user):
    words = ("scale=range(0.1,0.4,0.1)", "trouble=slow,none", "device=emu", "device.workers=2")
    rows = xbench.run("fill", *words)
    assert list(zip(rows.scale, rows.trouble, strict=True)) == [
        (s, t) for s in (0.1, 0.2, 0.3) for t in ("slow", "none")
    ]


def test_a_word_that_is_not_utf_8_is_refused(user):
    done = user.xbench("+exp=fill", "note=caf\udce9")
    assert done.status == 2 and "UTF-8" in done.err
