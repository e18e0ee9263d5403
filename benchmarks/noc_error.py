"""How far modelled times are from silicon.

Each row is one launch of the noc experiment on the emulator. The rows that take longest to emulate are left out by
default; `--work inf` runs them too.
"""

import argparse
import sys

import numpy as np
import rivals
import silicon
from plots import save_picture

from xbench.calibration.accuracy import Accuracy
from xbench.calibration.replay import Replays

QUICK_WORK = 40_000
ISSUERS = ("one", "many")
# Rivals differ in one of these. The last is how a number of bytes is cut into calls.
CHOICES = {"noc": ["noc", "risc"], "mechanism": ["mechanism"], "stateful": ["stateful"], "size of a call": []}


def pattern(row):
    if row.memory != "l1":
        return f"DRAM {row.op}"
    return f"L1 {row.op}" if row.mechanism == "unicast" else "linked multicast" if row.linked else "multicast"


def errors(rows):
    if rows.empty:
        return "0 | - | -"
    error = Accuracy.of(rows.modelled.to_numpy(), rows.cycles.to_numpy())
    return f"{error.rows} | {error.median:.1%} | {error.tail:.1%}"


def print_errors(rows):
    print("| Issuers | Pattern | Rows | Median | 90th | Held-out rows | Median | 90th |\n|" + "---|" * 8)
    for issuers in ISSUERS:
        some = rows[rows.issuers == issuers]
        for name, part in [*some.groupby("kind"), ("**all**", some)]:
            print(f"| {issuers} | {name} | {errors(part)} | {errors(part[part.held_out])} |")


def as_rivals(rows, card):
    """Each row once for each choice."""
    for choice, columns in CHOICES.items():
        fixed = [name for name in silicon.CONFIGURATION if name not in columns]
        for row in rows.itertuples():
            family = " ".join([f"{choice}:", *(str(getattr(row, name)) for name in fixed)])
            job = f"{row.transactions} x {row.bytes}" if columns else str(row.transactions * row.bytes)
            yield rivals.Timing(rivals.TRANSFERS, card, family, job, row.modelled, row.cycles, row.held_out)


def plot(rows, path):
    import plotly.express as px

    rows = rows.assign(ratio=rows.modelled / rows.cycles, rows=np.where(rows.held_out, "held out", "not held out"))
    figure = px.scatter(
        rows.sort_values("kind"),
        x="cycles",
        y="ratio",
        color="kind",
        facet_col="issuers",
        facet_row="rows",
        category_orders={"issuers": list(ISSUERS), "rows": ["not held out", "held out"]},
        labels={"cycles": "cycles on silicon", "ratio": "modelled / measured", "kind": ""},
        log_x=True,
        log_y=True,
        opacity=0.65,
        render_mode="svg",
        template="plotly_white",
        title="Modelled against measured time, with one issuer and with many",
    )
    figure.update_traces(marker_size=4).update_layout(legend_itemsizing="constant").update_xaxes(dtick=1)
    figure.update_yaxes(tickvals=[0.25, 0.5, 0.7, 1, 1.4, 2, 4])
    save_picture(figure, path, height=650)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    silicon.add_arguments(parser)
    parser.add_argument(
        "--work",
        type=float,
        default=QUICK_WORK,
        help="leave out rows with more than this, which is about their calls plus their pieces of 32 flits",
    )
    parser.add_argument("--plot", metavar="PNG", help="draw the errors; needs playwright and Chromium")
    parser.add_argument("--save", metavar="CSV", help="write the rows with their modelled cycles")
    rivals.add_argument(parser)
    options = parser.parse_args()

    chip, every = silicon.load(options)
    rows = every[every.work <= options.work]
    print(f"Running {len(rows)} of {len(every)} rows on {chip.version}.", file=sys.stderr)
    rows = rows.assign(
        modelled=Replays(chip, rows).cycles(chip, rows),
        issuers=np.where(rows.n_issuers == 1, *ISSUERS),
        kind=[pattern(row) for row in rows.itertuples()],
    )
    if options.save:
        rows.to_csv(options.save, index=False)
    if options.rivals:
        rivals.save(options.rivals, as_rivals(rows, chip.arch.name))
    print_errors(rows)
    if options.plot:
        plot(rows, options.plot)


if __name__ == "__main__":
    main()
