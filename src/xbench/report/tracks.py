"""The page's data. A track is one experiment's rounds on one device; the scripts in assets/ draw it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from pathlib import Path
from statistics import fmean
from typing import Any

from xbench.analysis.comparison import MODELLED, Comparison, compare_sides
from xbench.analysis.results import Key, Result, collect, hashable
from xbench.analysis.rows import Metric, StoredRow
from xbench.analysis.selection import MODELLED_DEVICE, Setup, Side, setups, side, sides
from xbench.analysis.statistics import Drift, Thresholds, margin, pool_drift
from xbench.analysis.summary import best_points, nature, speed_up
from xbench.analysis.text import show
from xbench.report.chips import Chips
from xbench.report.diffs import Sources
from xbench.results.history import History

TOTAL = Metric("total_us", "µs", "lower", True)
NET = Metric("time_us", "µs", "lower", True)
# A compiler's errors can run to megabytes. The rows keep all of it.
MAX_MESSAGE = 4000


def _short(value: float | None) -> float | None:
    if value is None or not math.isfinite(value):
        return None
    return round(value) if 1e5 <= abs(value) < 1e15 else float(f"{value:.5g}")


def tracks(history: History, outputs: Path, thresholds: Thresholds, ignore: Sequence[str]) -> Iterator[dict[str, Any]]:
    history.fetch(history.rounds)
    rounds = {name: rows for name in history.rounds if (rows := history.attempts(name))}
    ran_on = {name: setups(rows) for name, rows in rounds.items()}
    everywhere = setups([row for rows in rounds.values() for row in rows])
    sources = Sources(outputs)
    # A new version of the model continues the track, though no comparison crosses it.
    for setup in dict.fromkeys(setup._replace(model=None) for setup in everywhere):
        own = {
            name: side(name, rows, setup).attempts
            for name, rows in rounds.items()
            if any(not found.differences(setup) for found in ran_on[name])
        }
        yield _Track(history, sources, Chips(outputs), thresholds, ignore).describe(setup, own)


class _Track:
    def __init__(
        self, history: History, sources: Sources, chips: Chips, thresholds: Thresholds, ignore: Sequence[str]
    ) -> None:
        self._history = history
        self._sources = sources
        self._chips = chips
        self._thresholds = thresholds
        self._ignore = ignore
        # Rounds name points and messages by number, since most recur.
        self._points: dict[Key, tuple[int, dict[str, Any]]] = {}
        self._texts: dict[str, int] = {"": 0}

    def describe(self, setup: Setup, rounds: dict[str, list[StoredRow]]) -> dict[str, Any]:
        names = list(rounds)
        shown = {name: side(f"round {name}", rows, setups(rows)[0]) for name, rows in rounds.items()}
        points = {name: collect(shown[name].attempts) for name in names}
        worked = [any(point.status == "ok" for point in points[name]) for name in names]
        described = []
        for index in reversed(range(len(names))):  # the latest get the chip drawings
            name = names[index]
            described.append(self._round(name, shown[name], points[name]))
            if index:
                # A round in which nothing worked, as after a typo, would cut the history in two.
                earlier = next((before for before in reversed(range(index)) if worked[before]), index - 1)
                last = names[earlier]
                a, b = shown[last], shown[name]
                known: tuple[list[Result], list[Result]] | None = (points[last], points[name])
                if a.setup != b.setup:  # perhaps they also ran on one version of the model
                    (a, b), known = sides([a.name, b.name], [rounds[last], rounds[name]], None), None
                comparison = compare_sides(a, b, self._thresholds, ignore=self._ignore, points=known)
                described[-1]["step"] = self._step(comparison) | {
                    "earlier": earlier,
                    "overlay": bool(known) and not comparison.obstacles,
                }
        parameters = list(dict.fromkeys(name for _, params in self._points.values() for name in params))
        values: list[dict[Any, tuple[int, str]]] = [{} for _ in parameters]
        coded = [
            [
                seen.setdefault(hashable(params[name]), (len(seen), show(params[name])))[0] if name in params else -1
                for name, seen in zip(parameters, values, strict=True)
            ]
            for _, params in self._points.values()
        ]
        return {
            "exp": self._history.exp,
            "device": setup.device or "unknown",
            "setup": setup.describe(),
            "modelled": setup.device == MODELLED_DEVICE or any("modelled" in r["times"] for r in described),
            "parameters": parameters,
            "values": [[text for _, text in seen.values()] for seen in values],
            "points": coded,
            "texts": list(self._texts),
            "layouts": self._chips.layouts,
            "rounds": described[::-1],
        }

    def _point(self, point: Result | None) -> int | None:
        return self._points.setdefault(point.key, (len(self._points), point.params))[0] if point else None

    def _text(self, text: str | None) -> int:
        text = text or ""
        if len(text) > MAX_MESSAGE:
            text = f"{text[: MAX_MESSAGE // 2]}\n[...]\n{text[-MAX_MESSAGE // 2 :]}"
        return self._texts.setdefault(text, len(self._texts))

    def _round(self, name: str, shown: Side, points: list[Result]) -> dict[str, Any]:
        good = [point for point in points if point.status == "ok"]
        drift = pool_drift(([point.time] for point in good if point.time), self._thresholds.drift)
        quantities: dict[str, dict[str, Any]] = {}
        for index, point in enumerate(good):
            for metric, value, error in self._readings(point, drift):
                if metric.name not in quantities:
                    quantities[metric.name] = metric._asdict() | {"readings": [None] * len(good)}
                quantities[metric.name]["readings"][index] = (_short(value), _short(error))
        notes = [self._history.notes.get(name), *(row.note for row in shown.attempts)]
        moment = datetime.fromtimestamp(shown.attempts[0].started_at / 1e6, timezone.utc)
        return {
            "name": name,
            "note": "; ".join(dict.fromkeys(filter(None, notes))),
            "date": f"{moment:%Y-%m-%d %H:%M}",
            "model": shown.setup.model,
            "times": nature({point.timing for point in good}),
            "count": len(points),
            "statuses": Counter(point.status for point in points),
            "verified": sum(point.verified for point in points),
            "best": [[b.quantity, _short(b.value), b.unit, self._point(b.point)] for b in best_points(points)],
            "ok": [self._point(point) for point in good],
            "quantities": list(quantities.values()),
            "others": [[self._point(p), p.status, self._text(p.rows[-1].message)] for p in points if p.status != "ok"],
            "warnings": [[self._point(p), self._text(p.rows[-1].xb_notes)] for p in points if p.rows[-1].xb_notes],
            "profiles": [profile for point in good if (profile := self._profile(point))],
        }

    def _readings(self, point: Result, drift: Drift) -> Iterator[tuple[Metric, float, float]]:
        """Each quantity, its value, and the half width of its error bar."""
        error = 0.0  # of the time that metrics use, as a share of it
        if point.time and point.timing:
            total = point.time.time
            if point.timing != MODELLED:
                error = margin((point.time,), drift, self._thresholds)
            yield TOTAL, total, error * total
            rows = point.timed[point.timing]
            if nets := [row.time_us for row in rows if row.baseline_us is not None and row.time_us is not None]:
                net = fmean(nets)
                # The baseline's error is taken as the same share of it, and as independent, which errs wide.
                absolute = error * math.hypot(total, total - net)
                yield NET, net, absolute
                error = absolute / abs(net) if net else math.inf
        for metric, value, reach in point.metrics:
            yield metric, value, abs(value) * error if metric.timed else reach

    def _profile(self, point: Result) -> list[Any] | None:
        profiled = [row for row in point.rows if row.xb_bound or row.xb_chip_file]
        if not profiled:
            return None
        row = profiled[-1]
        drawing = self._chips.drawing(row.xb_chip_file) if row.xb_chip_file else "No link loads were stored."
        return [
            self._point(point),
            self._text(row.xb_bound),
            self._text(drawing) if isinstance(drawing, str) else drawing,
        ]

    def _step(self, comparison: Comparison) -> dict[str, Any]:
        mean = comparison.geometric_mean
        identical = Counter(outcome.bit_identical for outcome in comparison.outcomes)
        return {
            "ratio": mean,
            "speedUp": speed_up(mean).replace("x ", "\N{MULTIPLICATION SIGN} ") if mean else None,
            "counts": comparison.counts,
            "identical": identical[True],
            "differing": identical[False],
            "obstacles": comparison.obstacles,
            "notes": comparison.notes,
            "diff": self._sources.changes(comparison.a.attempts, comparison.b.attempts),
            "outcomes": [
                [
                    self._point(o.a),
                    self._point(o.b),
                    o.verdict,
                    *map(_short, (o.time_a and o.time_a.time, o.time_b and o.time_b.time)),
                    *map(_short, (o.ratio, o.ratio_low, o.ratio_high)),
                    o.bit_identical,
                    bool(o.a and o.a.verified) + 2 * bool(o.b and o.b.verified),
                    self._text(o.message),
                ]
                for o in comparison.outcomes
            ],
        }
