"""How far modelled times are from silicon, and how often the model picks silicon's winner.

Each row is one launch of the noc experiment on the emulator, with its checks. The rows that take longest to emulate
are left out by default; `--work inf` runs them too, in about 20 minutes.
"""

import argparse
import shutil
import sys

import numpy as np
import pandas as pd
import silicon

QUICK_WORK = 10_000
SEPARATED = 1.1  # silicon has a winner when one way takes this many times as long
MIN_AGREEMENT = 0.95
TRANSFER = ["suite", "op", "memory", "stateful", "bytes", "transactions", *silicon.RECTANGLES]


def pattern(row):
    if row.memory != "l1":
        return f"DRAM {row.op}"
    return f"L1 {row.op}" if row.mechanism == "unicast" else "linked multicast" if row.linked else "multicast"


def errors(rows):
    error = abs(rows.modelled / rows.cycles - 1)
    return f"{len(rows)} | {error.median():.1%} | {error.quantile(0.9):.1%}" if len(rows) else "0 | - | -"


def print_errors(rows):
    print("| Issuers | Pattern | Rows | Median | 90th | Held-out rows | Median | 90th |\n|" + "---|" * 8)
    for issuers, (median, tail) in silicon.TARGETS.items():
        some = rows[rows.issuers == issuers]
        for name, part in [*some.groupby("kind"), (f"**all** (target {median:.0%}, {tail:.0%})", some)]:
            print(f"| {issuers.split()[0]} | {name} | {errors(part)} | {errors(part[part.held_out])} |")


def contests(rows):
    """Pairs of rows that do one transfer in two ways, and that silicon separates. The first is its winner."""
    pairs = rows.merge(rows, on=TRANSFER, suffixes=("", "_2"))
    pairs = pairs[pairs.cycles_2 > SEPARATED * pairs.cycles]
    pairs = pairs[(pairs.noc == pairs.noc_2) != (pairs.mechanism == pairs.mechanism_2)]
    has_unicast = (pairs.mechanism == "unicast") | (pairs.mechanism_2 == "unicast")
    choice = np.select([pairs.noc != pairs.noc_2, has_unicast], ["which NoC", "unicast or multicast"], "linked or not")
    return pd.DataFrame(
        {"choice": choice, "agrees": pairs.modelled < pairs.modelled_2, "held_out": pairs.held_out | pairs.held_out_2}
    )


def print_winners(pairs):
    print("\n| Choice | Pairs | Same winner | Pairs with a held-out row | Same winner |\n|" + "---|" * 5)
    for name, part in [*pairs.groupby("choice"), (f"**all** (target {MIN_AGREEMENT:.0%})", pairs)]:
        shares = (f"{len(some)} | {some.agrees.mean():.1%}" for some in (part, part[part.held_out]))
        print(f"| {name} | {' | '.join(shares)} |")


def plot(rows, path):
    import plotly.express as px
    from playwright.sync_api import sync_playwright

    rows = rows.assign(ratio=rows.modelled / rows.cycles, rows=np.where(rows.held_out, "held out", "not held out"))
    figure = px.scatter(
        rows.sort_values("kind"),
        x="cycles",
        y="ratio",
        color="kind",
        facet_col="issuers",
        facet_row="rows",
        category_orders={"issuers": list(silicon.TARGETS), "rows": ["not held out", "held out"]},
        labels={"cycles": "cycles on silicon", "ratio": "modelled / measured", "kind": ""},
        log_x=True,
        log_y=True,
        opacity=0.65,
        render_mode="svg",
        template="plotly_white",
        title="Modelled against measured time. The bands are the targets for the 90th percentile",
    )
    for column, (_, tail) in enumerate(silicon.TARGETS.values(), 1):
        figure.add_hrect(1 - tail, 1 + tail, col=column, fillcolor="grey", opacity=0.15, line_width=0, layer="below")
    figure.update_traces(marker_size=4).update_layout(legend_itemsizing="constant").update_xaxes(dtick=1)
    figure.update_yaxes(tickvals=[0.25, 0.5, 0.7, 1, 1.4, 2, 4])
    figure.for_each_annotation(lambda label: label.update(text=label.text.partition("=")[2]))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 1100, "height": 650}
        )
        page.set_content(figure.to_html())
        page.wait_for_selector(".point")
        page.screenshot(path=path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", help="the measurements")
    parser.add_argument(
        "--work",
        type=float,
        default=QUICK_WORK,
        help="leave out rows with more than this, which is about their calls plus their 2 KiB pieces",
    )
    parser.add_argument("--plot", metavar="PNG", help="draw the errors; needs playwright and Chromium")
    parser.add_argument("--save", metavar="CSV", help="write the rows with their modelled cycles")
    options = parser.parse_args()

    every = silicon.load(options.csv)
    rows = every[every.work <= options.work]
    print(f"Running {len(rows)} of {len(every)} rows on {silicon.CHIP.info().version}.", file=sys.stderr)
    device = silicon.emulator()
    rows = rows.assign(
        modelled=[silicon.Replay(row).cycles(device, check=True) for row in rows.itertuples()],
        kind=[pattern(row) for row in rows.itertuples()],
    )
    if options.save:
        rows.to_csv(options.save, index=False)
    print_errors(rows)
    print_winners(contests(rows))
    if options.plot:
        plot(rows, options.plot)


if __name__ == "__main__":
    main()
