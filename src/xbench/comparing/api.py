"""`xbench.compare`. Importing this file imports nothing heavy."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def compare(
    exp: str,
    a: Any = None,
    b: Any = None,
    *,
    outputs: str | os.PathLike[str] = "outputs",
    by: str | None = None,
    round: str | None = None,
    device: str | None = None,
    chip: str | None = None,
    ignore: str | Sequence[str] = (),
    baseline: str | Sequence[str] = (),
    force: bool = False,
    min_change: float | None = None,
    min_change_us: float | None = None,
    confidence: float | None = None,
    drift: float | None = None,
) -> pd.DataFrame:
    """Round `b` against round `a`, by default the last two on one device: a row for each point.

    With `by`, `a` and `b` are two values of that parameter within `round`. `ignore` names parameters to leave out
    when matching points. `force` compares across devices, dispatch modes and timing methods. A verdict needs a
    change above `min_change` (0.02) and `min_change_us` (30 cycles) that is significant at `confidence` (0.99), given
    `drift` (0.01) between runs. The frame's `attrs` hold `geometric_mean`, `best_against_best`, `summary` and `notes`.

    `baseline`, such as "depth=2" or "best", picks one point of `a` to set against all of `b`.

    `xb_trusted` is false where a modelled verdict rests on a gap that a card may not show.
    """
    import pandas as pd

    from xbench.analysis import with_dispatch
    from xbench.analysis.selection import Setup
    from xbench.analysis.statistics import Thresholds
    from xbench.analysis.summary import conclusions, heading, records
    from xbench.comparing.question import Request, answer

    limits = {"min_change": min_change, "min_change_us": min_change_us, "confidence": confidence, "drift": drift}
    request = Request(
        Path(outputs),
        exp,
        a,
        b,
        by,
        None if round is None else str(round),
        Setup(device, chip),
        [ignore] if isinstance(ignore, str) else ignore,
        force,
        Thresholds(**{name: value for name, value in limits.items() if value is not None}),
        [baseline] if isinstance(baseline, str) else baseline,
    )
    comparison = answer(request).comparison
    header, rows = records(comparison)
    floats = ("ratio", "ratio_low", "ratio_high", "total_us_a", "total_us_b", "xb_model_right", "xb_total_model_right")
    flags = ("bit_identical", "verified_a", "verified_b", "xb_trusted", "xb_total_trusted")
    types = dict.fromkeys(floats + with_dispatch.OF_POINTS + with_dispatch.OF_TOTALS, "float64")
    types |= dict.fromkeys(flags, "boolean")
    frame = pd.DataFrame(rows, columns=header).astype({name: types[name] for name in header if name in types})
    frame.attrs = {
        "geometric_mean": comparison.geometric_mean,
        "best_against_best": [
            {"a": dict(pair.a.params), "b": dict(pair.b.params), "ratio": pair.ratio, "verdict": pair.verdict}
            for pair in comparison.bests
            if pair.a and pair.b
        ],
        "summary": heading(exp, comparison) + conclusions(comparison),
        "notes": comparison.notes,
    }
    return frame
