"""Modelled times with dispatch in a trace, as a comparison gives them beside the kernels' own."""

from xbench.analysis.comparison import Comparison, Pair
from xbench.analysis.text import number
from xbench.analysis.totals import REGION

OF_POINTS = tuple(f"xb_modelled_with_dispatch_{end}" for end in ("us_a", "us_b", "ratio"))
OF_TOTALS = tuple(name.replace("xb_", "xb_total_") for name in OF_POINTS)


def fields(pair: Pair) -> tuple[float | None, float | None, float | None]:
    """It has a ratio only where the kernels' own times have one."""
    a, b = pair.with_dispatch
    return a, b, b / a if a and b and pair.ratio else None


def in_words(pair: Pair, unit: str = "") -> str:
    """Empty if neither side has such a time."""
    a, b, ratio = fields(pair)
    return f"{number(a)} -> {number(b)}{unit}" + (f" (B/A {ratio:.3f})" if ratio else "") if a or b else ""


def has_a_column(comparison: Comparison) -> bool:
    """A table has it for regions, and for points of several launches."""
    sides = (result for pair in comparison.pairs for result in (pair.a, pair.b) if result and result.with_dispatch)
    return any(result.has_several_launches or comparison.by == REGION for result in sides)
