"""The totals of scripts, tests and imported files, and the tables of where they go."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from xbench.analysis.breakdown import Breakdown, breakdown, by_launcher
from xbench.analysis.rows import MODELLED, StoredRow
from xbench.analysis.text import label
from xbench.analysis.totals import REGION, with_totals
from xbench.tables import figure, print_table
from xbench.terminal import printable

NOT_MEASURED = "Times are modelled by the emulator, not measured on a card."
SHOWN_PARTS = 15
# With more scripts or tests than this in a run, only profiled ones get tables.
FEW_LAUNCHERS = 3


def print_totals(rows: Sequence[Mapping[str, Any]], keys: Sequence[str], with_regions: bool = True) -> None:
    """`keys` are the parameters that tell the scripts apart. One that made a single launch has no need of a total."""
    stored = [StoredRow(*(row.get(name) for name in StoredRow._fields))._replace(noise=0) for row in rows]  # type: ignore[arg-type]
    for total in (row for row in with_totals(rows[0]["exp"], stored) if row.is_total and row.status == "ok"):
        if with_regions if total.xb_region else total.xb_launches != 1 or total.message:
            print(printable(_in_words(total, keys)))
    launchers = by_launcher(stored)
    for own in launchers:
        if len(launchers) <= FEW_LAUNCHERS or own[0].xb_timeline_file:
            about = label(json.loads(own[0].xb_params or "{}"), keys)
            for table in breakdown(own):
                _print_breakdown(table, about, own[0].timing == MODELLED)


def _in_words(total: StoredRow, keys: Sequence[str]) -> str:
    about = label(json.loads(total.xb_params or ""), [*keys, *[REGION] * bool(total.xb_region)])
    launches = f"{total.xb_launches:,} launch" + "es" * (total.xb_launches != 1)
    time = f"{figure(total.total_us)} {'modelled ' * (total.timing == MODELLED)}us in {launches}"
    if period := total.xb_modelled_with_dispatch_us:
        time += f". Modelled with dispatch in a trace: {figure(period)} us"
    return f"Total{' of ' * bool(about)}{about}: {f'none, as {total.message}' if total.message else time}."


def _print_breakdown(table: Breakdown, about: str, is_modelled: bool) -> None:
    if len(table.parts) < 2:
        return
    whole = "the total" if table.is_whole else "the time of the launches that have one"
    print(printable(f"\nWhere {whole}{' of ' * bool(about)}{about} goes, by {table.by}:"))
    headers = (table.by, "launches", "time (us, modelled)" if is_modelled else "time (us)", "share")
    parts = table.largest(SHOWN_PARTS)
    cells = ((name, f"{launches:,}", figure(us), f"{us / table.total_us:.1%}") for name, launches, us in parts)
    print_table(headers, cells, left=[0])
