"""The page's data on one round of one experiment, on one setup."""

import math
import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any

from xbench.analysis.breakdown import breakdown, by_launcher
from xbench.analysis.comparison import derived
from xbench.analysis.notes import circumstances, left_out
from xbench.analysis.results import Result, parameters, varying
from xbench.analysis.rows import MODELLED, Metric, StoredRow
from xbench.analysis.selection import MODELLED_DEVICE, Setup, Side
from xbench.analysis.statistics import Drift, Thresholds, errors, margin, pool_drift
from xbench.analysis.summary import nature
from xbench.analysis.text import label
from xbench.analysis.totals import PROGRAM, REGION
from xbench.analysis.trust import Trust
from xbench.comparing.question import rerun_options
from xbench.comparing.shortlist import ON_A_CARD, Contest, naming
from xbench.config.overrides import as_override_text
from xbench.emu.model.verdicts import TRUST
from xbench.report.profiles import Profiles
from xbench.report.vocabulary import Vocabulary
from xbench.results.history import History

TOTAL = Metric("total_us", "µs", "lower", True)
NET = Metric("time_us", "µs", "lower", True)
WITH_DISPATCH = Metric("xb_modelled_with_dispatch_us", "µs", "lower", True)


def _finite(value: float | None) -> float | None:
    """A value goes to the page with all its digits, so that it is rounded once, to what `compare` prints."""
    return value if value is not None and math.isfinite(value) else None


def _rounded(value: float, digits: int) -> float | None:
    return _finite(float(f"{value:.{digits}g}"))


def describe_side(
    history: History, side: Side, thresholds: Thresholds, words: Vocabulary, profiles: Profiles, chip: str | None
) -> dict[str, Any]:
    """`chip` is given if the round was modelled on several."""
    trust = TRUST.of(side.setup.model)
    good = [result for result in side.results if result.status == "ok"]
    drift = pool_drift(([result.time] for result in good if result.time), thresholds.drift)
    quantities: dict[str, dict[str, Any]] = {}
    has_several = any(result.has_several_launches for result in good)
    for index, result in enumerate(good):
        period = [(WITH_DISPATCH, result.with_dispatch, 0.0)] if has_several and result.with_dispatch else []
        for metric, value, error in (*_readings(result, drift, thresholds), *period):
            if metric.name not in quantities:
                quantities[metric.name] = metric._asdict() | {"readings": [None] * len(good)}
            quantities[metric.name]["readings"][index] = (_finite(value), _rounded(error, 2))
    profiled = {result: row for result in good for row in result.rows if row.xb_bound or row.xb_timeline_file}
    saved = {
        result: profiles.link(result.rows[-1].xb_mismatch_file) for result in side.results if result.status != "ok"
    }
    return {
        "model": side.setup.model,
        "times": nature({result.timing for result in good}),
        "runs": sorted({words.identities[row.run_id] for row in side.rows}),
        "circumstances": {kind: values for kind, values in circumstances(side).items() if values},
        "notes": list(left_out(side)),
        "best": [[name, _finite(r.best.value), words.point(r.best.point)] for name, r in side.rankings.items()],
        "ties": _ties(side, trust, words, chip) if trust else {},
        "isRated": bool(trust),
        "derived": sorted(derived(side)),
        "rerun": rerun_options(side),
        "results": [_result(history, side.setup, result, words) for result in side.results],
        "totals": [_result(history, side.setup, total, words) for total in side.totals],
        "arrays": {words.point(result): link for result, link in saved.items() if link},
        "quantities": list(quantities.values()),
        "shares": list(_shares(good)),
        "profiles": [{"point": words.point(result), **profiles.describe(row)} for result, row in profiled.items()],
    }


def _shares(good: Sequence[Result]) -> Iterator[dict[str, Any]]:
    launchers = by_launcher(result.rows[-1] for result in good)
    firsts = [Result(rows[:1]) for rows in launchers]
    apart = [name for name in varying(firsts) if name not in (PROGRAM, REGION)]
    for rows, first in zip(launchers, firsts, strict=True):
        by_op, by_region = breakdown(rows)
        tables = [by_op, by_region] if len(by_region.parts) > 1 else [by_op]
        if len(rows) > 1 and by_op.parts:
            yield {
                "about": label(first.params, apart),
                "total": by_op.total_us,
                "isWhole": by_op.is_whole,
                "tables": [[table.by.title(), table.parts] for table in tables],
            }


def _ties(side: Side, trust: Trust, words: Vocabulary, chip: str | None) -> dict[str, Any]:
    """By quantity: the points that are tied with the best, and what makes `xbench rerun` take them to a card."""
    is_scripts = any(row.xb_script for row in side.rows)  # which run with all their programs
    return {
        name: {
            "points": [[words.point(point), trust.beside(value, ranking.best.value)] for value, point in tied],
            "rerun": [*([] if is_scripts else Contest(name, chip).options(1 + len(tied))), ON_A_CARD],
        }
        for name, ranking in side.rankings.items()
        if (tied := ranking.tied(trust))
    }


def _result(history: History, setup: Setup, result: Result, words: Vocabulary) -> list[Any]:
    last = result.rows[-1]
    return [
        words.point(result),
        words.texts[result.status],
        int(result.verified),
        words.message(result.message),
        words.message(last.xb_notes),
        words.texts[last.xb_command or _command(history.outputs, history.exp, setup, last.xb_params, last.seed)],
        words.work(last),
        [_row(row, words) for row in result.rows],
    ]


def _row(row: StoredRow, words: Vocabulary) -> list[Any]:
    same = words.identities
    identity = [same[row.run_id], same[row.seed], same[row.output_digest or None], words.scrutiny(row)]
    if not row.has_time:
        return identity
    return [*identity, words.texts[row.timing], row.total_us, _rounded(row.noise, 5)]


@lru_cache(maxsize=1 << 12)
def _command(outputs: Path, exp: str, setup: Setup, xb_params: str | None, seed: int | None) -> str:
    """For a row that holds none. `++` sets a key whether or not the experiment has it."""
    params = parameters(xb_params)[0]
    words = [f"~{key}" if value == "~" else f"++{key}={as_override_text(value)}" for key, value in params.items()]
    chip = setup.chip if setup.device == MODELLED_DEVICE else None
    options = {"seed": seed or None, "device": setup.device, "device.chip": chip}
    words += [f"{key}={value}" for key, value in options.items() if value]
    return shlex.join(["xbench", f"+exp={exp}", *words, *naming(outputs)])


def _readings(result: Result, drift: Drift, thresholds: Thresholds) -> Iterator[tuple[Metric, float, float]]:
    """Each quantity, its value, and the half width of its error bar."""
    error = 0.0  # of the time that metrics use, as a share of it
    if result.time and result.timing:
        total = result.time.time
        if result.timing != MODELLED:
            error = margin(errors([result.time], drift, thresholds), thresholds.confidence)
        yield TOTAL, total, error * total
        rows = result.timed[result.timing]
        if nets := [row.time_us for row in rows if row.baseline_us is not None and row.time_us is not None]:
            net = fmean(nets)
            # The baseline's error is taken as the same share of it, and as independent, which errs wide.
            absolute = error * math.hypot(total, total - net)
            yield NET, net, absolute
            error = absolute / abs(net) if net else math.inf
    for metric, value, reach in result.metrics:
        yield metric, value, abs(value) * error if metric.timed and not metric.is_step else reach
