"""Tenstorrent's NoC measurements as timings of the noc experiment, for noc_fit.py and noc_error.py."""

import numpy as np
import pandas as pd

from xbench.emu.model.chip import CHIPS

RECTANGLES = [f"{end}_{side}" for end in ("issuer", "peer") for side in "xywh"]
# What is the same for all the sizes and counts of one measured configuration.
CONFIGURATION = ["suite", "pattern", "op", "memory", "mechanism", "noc", "risc", "stateful", "loopback", *RECTANGLES]


def add_arguments(parser):
    parser.add_argument("csv", help="the measurements")
    parser.add_argument("--chip", choices=CHIPS, help="default: n150 if the file's name has wormhole in it, else p100")


def load(options):
    """The chip that stands for the card, and the timings."""
    chip = CHIPS[options.chip or ("n150" if "wormhole" in options.csv.rpartition("/")[2] else "p100")]
    rows = pd.read_csv(options.csv).astype({"stateful": bool, "loopback": bool})
    # DRAM has no peers, but the experiment wants a rectangle.
    rows = rows.fillna({"peer_x": 0, "peer_y": 0, "peer_w": 1, "peer_h": 1}).astype(dict.fromkeys(RECTANGLES, int))
    # Every fourth configuration in sorted order stays out of the fit, with all its sizes.
    rows["held_out"] = rows.groupby(CONFIGURATION).ngroup() % 4 == 3
    # Roughly in proportion to the time that emulating a row takes: its packets, and their pieces of 32 flits.
    flits = rows.bytes / chip.arch.flit_bytes
    per_call = np.where(rows.mechanism == "unicast", 1 + flits / 32, (1 + rows.n_peers / 2) * np.ceil(flits / 256))
    rows["work"] = rows.n_issuers * rows.transactions_per_issuer * per_call
    return chip, rows
