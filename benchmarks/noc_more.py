"""The model against a card's timings of increments, inline writes, interleaved pages, and reading while writing."""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

import xbench
from xbench.calibration.accuracy import Accuracy
from xbench.emu.model.chip import CHIPS
from xbench.emu.model.file import model_text

COLUMNS = {
    "Transaction Size (bytes)": "size",
    "Number of Transactions": "calls",
    "RISC-V Processor": "processor",
    "NoC Index": "noc",
    "Posted writes": "posted",
    "Stateful": "stateful",
    "Grid Dimensions": "grid",
    "Latency (cycles)": "measured",
}
SIZES = (64, 512, 2048, 8192)  # each is a kernel to compile
MOST_BYTES = 32 * 2**20


def families(folder):
    """Each family's name, and its measured cycles with their points."""

    def rows(name):
        return pd.read_csv(folder / f"{name}.csv").rename(columns=COLUMNS)

    def sized(name, **point):
        some = rows(name).query(f"size in {SIZES} and calls >= 16")
        return [(row, {"bytes": row.size, "calls": row.calls, **point}) for row in some.itertuples()]

    for place, x in (("adjacent", 0), ("non_adjacent", 1)):
        some = rows(f"atomic_semaphore_{place}_bandwidth_sweep").query("size == 2").itertuples()
        yield "increments, each awaited", [(row, {"calls": row.calls, "noc": row.noc, "peer_x": x}) for row in some]
    for row in rows("inline_direct_write_performance_comparison").itertuples():
        words = ["posted" if row.posted else "", "stateful" if row.stateful else "", "inline"]
        yield "inline writes", [(row, {"program": "_".join(filter(None, words)), "calls": row.calls})]
    yield "reading while writing", sized("core_bidirectional_packet_sizes_same_kernel", program="both")
    apart = sized("core_bidirectional_packet_sizes_different_kernels", program="writes")
    yield "reading while writing", [(row, point) for row, point in apart if row.processor == "riscv_0"]
    for op, noc in (("read", 1), ("write", 0)):
        for memory in ("dram", "l1"):
            some = sized(f"{memory}_interleaved_page_{op}_numbers", program=f"{op}_pages", memory=memory, noc=noc)
            yield f"pages in {memory.upper()}, one core", some
        for row, point in sized(f"multi_interleaved_{op}_grid_sweep_sizes", program=f"{op}_pages", noc=1 - noc):
            cols, grid_rows = map(int, row.grid.split("x"))
            if cols * grid_rows * row.size * row.calls <= MOST_BYTES:
                yield f"pages in DRAM, {row.grid} cores", [(row, point | {"cols": cols, "rows": grid_rows})]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the CSV files, as Tenstorrent publishes them")
    parser.add_argument("--save", metavar="CSV", help="write the rows with their modelled cycles")
    parser.add_argument("--fused-bank", type=int, help="the DRAM bank that the card lacked (default: a p100's last)")
    options = parser.parse_args()
    found = [(family, row.measured, point) for family, some in families(options.folder) for row, point in some]
    names, measured, points = zip(*found, strict=True)
    with tempfile.TemporaryDirectory() as outputs:
        model = Path(outputs, "model.yaml")
        model.write_text(model_text(replace(CHIPS["p100"], fused_bank=options.fused_bank), {}))
        # Stateful inline writes to L1 can hang a Blackhole, and were measured all the same.
        words = ("-m", "device=emu", f"device.model={model}", "device.unchecked=all")
        workspace = Path(__file__).with_suffix("")
        rows = xbench.run("more", *words, workspace=workspace, outputs=outputs, sweep={"cases": list(points)})
    assert set(rows.status) == {"ok"}, set(rows.message)
    rows = rows.sort_values("xb_index").assign(family=names, measured=measured)
    if options.save:
        rows[["family", "program", "bytes", "calls", "measured", "cycles"]].to_csv(options.save, index=False)
    print("| Program | Rows | Median | 90th |\n|---|---|---|---|")
    for family, some in rows.groupby("family", sort=False):
        error = Accuracy.of(some.cycles.to_numpy(float), some.measured.to_numpy(float))
        print(f"| {family} | {error.rows} | {error.median:.1%} | {error.tail:.1%} |")


if __name__ == "__main__":
    main()
