"""How often the model picks the card's winner of two rival programs, at each size of the modelled gap.

It reads the files that noc_error.py, compute_error.py and the ops benchmark save with --rivals. A pair falls in a band
by its modelled gap alone, since that is all that a user knows.
"""

import argparse
import math
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import beta

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks import rivals
from xbench.analysis.trust import TRUSTED, Band, Trust

EDGES = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, math.inf)
FAMILY = ["kind", "card", "family"]
CONFIDENCE = 0.9
# Whole programs have half the say in a band, but no family of them has more than this.
MOST_OF_ONE_FAMILY = 0.1
CURVE = Path(__file__).resolve().parents[1] / "src/xbench/emu/model/verdicts.py"


class Rate(NamedTuple):
    right: float
    low: float
    high: float


def pairs_of(timings):
    """Each pair once, with the model's winner first. Where its times are equal, the model picks none."""
    pairs = timings.merge(timings, on=[*FAMILY, "job"], suffixes=("", "_2")).query("modelled < modelled_2")
    return pairs[FAMILY].assign(
        gap=pairs.modelled_2 / pairs.modelled - 1,
        right=(1 + np.sign(pairs.measured_2 - pairs.measured)) / 2,  # a tie on the card is half right
        held_out=pairs.held_out | pairs.held_out_2,
    )


def rate(pairs):
    """Each family has one vote, however many pairs it has."""
    votes = pairs.groupby(FAMILY).right.mean()
    is_whole = votes.index.get_level_values("kind") != rivals.TRANSFERS
    whole, transfers = is_whole.sum(), (~is_whole).sum()
    share = min(0.5, whole * MOST_OF_ONE_FAMILY)
    weights = np.where(is_whole, share / max(whole, 1), (1 - share) / max(transfers, 1))
    right = float(np.average(votes, weights=weights))
    # Jeffreys's interval, with Kish's count of the equal votes that these unequal ones are worth.
    worth = weights.sum() ** 2 / (weights**2).sum()
    low, high = beta.interval(CONFIDENCE, right * worth + 0.5, (1 - right) * worth + 0.5)
    return Rate(right, min(low, right), max(high, right))


def within(pairs, start, end):
    return pairs[(start <= pairs.gap) & (pairs.gap < end)]


def rising_edges(pairs):
    """A larger gap is no less sure, so a band that is empty, or worse than the one before, is joined to that."""
    edges = list(EDGES)
    while len(edges) > 2:
        parts = [within(pairs, *ends) for ends in pairwise(edges)]
        flaws = (i for i, (a, b) in enumerate(pairwise(parts)) if a.empty or b.empty or rate(b).right < rate(a).right)
        if (flaw := next(flaws, None)) is None:
            break
        del edges[flaw + 1]
    return edges


def curve(pairs):
    """In whole percents, of which no sample can show 100."""
    bands = ((end, rate(within(pairs, start, end))) for start, end in pairwise(rising_edges(pairs)))
    return [Band(end, min(round(found.right, 2), 0.99)) for end, found in bands]


def source(model, bands):
    lines = "".join(f"        Band({'inf' if below == math.inf else below}, {right}),\n" for below, right in bands)
    return (
        '"""How often the model picks a card\'s winner. `benchmarks/model_verdicts.py --write` makes this file."""\n\n'
        "from math import inf\n\nfrom xbench.analysis.trust import Band, Trust\n\n"
        f'TRUST = Trust(\n    "{model}",\n    [\n{lines}    ],\n)\n'
    )


def print_table(pairs):
    def cell(some):
        return "-" if some.empty else f"{rate(some).right:.0%} of {len(some):,} in {some.groupby(FAMILY).ngroups}"

    kinds = sorted(set(pairs.kind))
    titles = ["Modelled gap", "Right", f"{CONFIDENCE:.0%} interval", *kinds, "with a held-out row"]
    print(f"| {' | '.join(titles)} |\n|" + "---|" * len(titles))
    for (start, end), band in zip(pairwise(rising_edges(pairs)), curve(pairs), strict=True):
        own = within(pairs, start, end)
        gaps, found = f"{start:.0%} to {end:.0%}" if end < math.inf else f"{start:.0%} or more", rate(own)
        parts = [*(own[own.kind == kind] for kind in kinds), own[own.held_out]]
        cells = [gaps, f"{band.right:.0%}", f"{found.low:.0%} to {found.high:.0%}", *map(cell, parts)]
        print(f"| {' | '.join(cells)} |")
    print('\n"90% of 40 in 5" is the rate over 40 pairs in 5 families.')


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="CSV")
    parser.add_argument("--write", action="store_true", help="make this the curve that xbench uses")
    options = parser.parse_args()
    timings = rivals.load(options.files)
    model, *others = sorted(set(timings.model))
    if others:
        sys.exit(f"The files are from several versions of the model: {model}, {', '.join(others)}.")
    if (pairs := pairs_of(timings)).empty:
        sys.exit("The files hold no rivals.")
    print_table(pairs)
    bands = curve(pairs)
    print(f"{model} is right less than {TRUSTED:.0%} of the time at gaps {Trust(model, bands).limit}.")
    if options.write:
        CURVE.write_text(source(model, bands))


if __name__ == "__main__":
    main()
