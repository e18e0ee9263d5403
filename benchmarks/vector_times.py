"""Sets the modelled cycles of tt-metal's vector functions beside a card's, or gives them to the built-in functions.

python benchmarks/vector_times.py TT_METAL --card VECTOR_CSV
python benchmarks/vector_times.py TT_METAL --built-in
"""

import argparse
import csv
import re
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
START_AND_END = 10  # of a call, apart from its faces
BUILT_IN_CYCLES = ROOT / "src/xbench/emu/include/xbench/vector/built_in_cycles.h"
PRELUDE = (
    API
    + includes("binary_max_min copy_dest_values eltwise_binary_sfpu")
    + includes(
        """activations binop_with_scalar clamp comp elu erf_erfc erfinv exp fill gelu hardtanh identity log1p negative
        recip relu rounding rsqrt softplus sqrt trigonometry""",
        "api/compute/eltwise_unary/",
    )
)


def measure(tt_metal: str, names: list[str], chip: str = "p150", dtype: str = "bfloat16") -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        device = open_emulator(Path(scratch), chip=chip, tt_metal=tt_metal)
        bench = Bench(device, Path(scratch), dtype, {name: timed(CASES[name].code) for name in names}, PRELUDE)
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


def built_in(tt_metal: str) -> None:
    text, entry = BUILT_IN_CYCLES.read_text(), re.compile(r"(\w+) = of\(.*\)")
    names = entry.findall(text)
    columns = [measure(tt_metal, names, chip, dtype) for chip in ("p150", "n150") for dtype in ("bfloat16", "uint32")]
    faces = {name: tuple(round((column[name] - START_AND_END) / 4) for column in columns) for name in names}
    BUILT_IN_CYCLES.write_text(entry.sub(lambda found: f"{found[1]} = of{faces[found[1]]}", text))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tt_metal")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--card", type=Path)
    what.add_argument("--built-in", action="store_true")
    arguments = parser.parse_args()
    built_in(arguments.tt_metal) if arguments.built_in else against_card(arguments.tt_metal, arguments.card)
