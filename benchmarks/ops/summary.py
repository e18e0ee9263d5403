"""How far modelled times are from the cards', and what the checks found."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.ops.results import Result
from benchmarks.ops.rows import Row
from benchmarks.plots import save_picture
from xbench.calibration.accuracy import Accuracy

SIDES = ("fitted", "held out")


def modelled_times(rows: list[Row], results: Mapping[str, Result]) -> Iterator[tuple[Row, float]]:
    """Of the rows that ran as the card's program, and whose measured time may be seen."""
    for row in rows:
        if row.measured_ns and (result := results.get(row.key)) and result.is_comparable and result.launches:
            yield row, result.modelled_ns(row)


def compared(rows: list[Row], results: Mapping[str, Result]) -> pd.DataFrame:
    table = [
        (SIDES[row.is_held_out], row.source, row.chip, row.size, ns, row.measured_ns)
        for row, ns in modelled_times(rows, results)
    ]
    return pd.DataFrame(table, columns=["side", "source", "chip", "size", "modelled", "measured"])


def errors(table: pd.DataFrame) -> str:
    lines = ["| Side | Source | Chip | Size | Rows | Median | 90th | Median, signed |", "|" + "---|" * 8]
    for group, part in table.groupby(["side", "source", "chip", "size"]):
        modelled, measured = part.modelled.to_numpy(), part.measured.to_numpy()
        error, signed = Accuracy.of(modelled, measured), np.median(modelled / measured - 1)
        lines.append(f"| {' | '.join(group)} | {error.rows} | {error.median:.1%} | {error.tail:.1%} | {signed:+.1%} |")
    return "\n".join(lines)


def headline(table: pd.DataFrame) -> str:
    """Held-out rows first. The models' ops count together, and the eltwise ops of each date, chip and size apart."""
    is_eltwise, is_later = table.source.str.startswith("eltwise"), table.source.str.endswith("later")
    eltwise = "Eltwise ops, " + table["size"] + ", " + table.chip + np.where(is_later, ", later in 2026", "")
    lines = ["| Stock ops | Held-out rows | Median | 90th | Fitted rows | Median | 90th |", "|" + "---|" * 7]
    for name, part in table.groupby(np.where(is_eltwise, eltwise, "Ops of real models, p150")):
        sides = [part[part.side == side] for side in reversed(SIDES)]
        if all(len(side) for side in sides):
            found = (Accuracy.of(side.modelled.to_numpy(), side.measured.to_numpy()) for side in sides)
            lines.append(f"| {name} | {' | '.join(f'{it.rows} | {it.median:.1%} | {it.tail:.1%}' for it in found)} |")
    return "\n".join(lines)


def coverage(rows: list[Row], results: Mapping[str, Result]) -> str:
    def fate(result: Result | None) -> str:
        if result is None or result.differences:
            return "another program" if result else "not run"
        return "only recorded" if result.status == "ok" and not result.launches else result.status

    fates = Counter(fate(results.get(row.key)) for row in rows)
    text = f"Of {len(rows)} rows: {', '.join(f'{count} {name}' for name, count in fates.most_common())}."
    chips = {row.key: row.chip for row in rows}
    checked = [result for key, result in results.items() if result.is_checked and key in chips]
    programs = {(chips[result.key], each.identity): each.findings for result in checked for each in result.launches}
    if programs:
        silent, stopped = sum(not each for each in programs.values()), sum(map(_was_stopped, checked))
        text += f"\nWith the checks on, {len(programs)} distinct programs finished and {silent} of them were silent."
        text += f" {stopped} more did not build or finish."
    return text


def _was_stopped(result: Result) -> bool:
    return result.status not in ("ok", "refused")


def plot(table: pd.DataFrame, path: Path) -> None:
    import plotly.express as px

    table = table.assign(modelled=table.modelled / 1e3, measured=table.measured / 1e3)
    figure = px.scatter(
        table.assign(kind=table.source + ", " + table.chip).sort_values(["side", "kind"]),
        x="measured",
        y="modelled",
        color="kind",
        facet_col="side",
        labels={"measured": "us on a card", "modelled": "modelled us", "kind": ""},
        log_x=True,
        log_y=True,
        opacity=0.65,
        render_mode="svg",
        template="plotly_white",
        title="Modelled against measured time of ttnn's own ops",
    )
    ends = [table.measured.min(), table.measured.max()]
    line = {"color": "grey", "width": 1}
    figure.update_traces(marker_size=5).update_layout(legend_itemsizing="constant")
    figure.add_scatter(x=ends, y=ends, mode="lines", line=line, showlegend=False, row="all", col="all")
    figure.update_xaxes(dtick=1).update_yaxes(dtick=1)
    save_picture(figure, path, height=600)
