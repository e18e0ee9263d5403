"""Sets the modelled cycles of tt-metal's vector functions beside a card's.

python benchmarks/vector_times.py VECTOR_CSV [--tt-metal FOLDER]
"""

import argparse
import csv
import statistics
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from tests.emu.compute.programs import open_emulator  # noqa: E402
from tests.emu.vector.bench import API, Bench, includes, tile_cycles, timed  # noqa: E402
from tests.emu.vector.wheel import CASES  # noqa: E402

CLOCK_GHZ = 1.35
PRELUDE = (
    API
    + includes("binary_max_min copy_dest_values eltwise_binary_sfpu")
    + includes(
        """activations binop_with_scalar clamp comp elu erf_erfc erfinv exp fill gelu hardtanh identity log1p negative
        recip relu rounding rsqrt softplus sqrt trigonometry""",
        "api/compute/eltwise_unary/",
    )
)


def measure(tt_metal: str, names: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        device = open_emulator(Path(scratch), tt_metal=tt_metal)
        bench = Bench(device, Path(scratch), "bfloat16", {name: timed(CASES[name].code) for name in names}, PRELUDE)
        return {name: tile_cycles(bench, name) for name in names}


def against_card(tt_metal: str, table: Path) -> None:
    rows = [row | {"case": row["op"].replace(" approx", "_fast")} for row in csv.DictReader(table.open())]
    rows = [row for row in rows if row["case"] in CASES]
    cycles = measure(tt_metal, sorted({row["case"] for row in rows}))
    errors: dict[str, list[float]] = {}
    for row in rows:
        card = float(row["value"]) * (CLOCK_GHZ if row["unit"].startswith("ns") else 1)
        error = cycles[row["case"]] / card - 1
        errors.setdefault(row["method"], []).append(abs(error))
        print(f"{row['op']:15} {card:6.0f} {cycles[row['case']]:6.0f} {error:+7.1%}  {row['method']}")
    for method, sizes in errors.items():
        print(f"{method}: {len(sizes)} rows, median {statistics.median(sizes):.1%}, worst {max(sizes):.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--tt-metal", default="pinned", metavar="FOLDER")
    arguments = parser.parse_args()
    against_card(arguments.tt_metal, arguments.table)
