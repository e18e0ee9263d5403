"""Fills the manual's tables of keys, columns and chips from the code that defines them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from xbench.config.options import RunOptions
from xbench.devices.settings import DeviceSettings
from xbench.emu.model.chip import CHIPS, Chip
from xbench.emu.model.verdicts import TRUST
from xbench.experiment.schema import sections
from xbench.results.columns import COLUMNS

DOCS = Path(__file__).parents[1] / "docs"
PLACE = re.compile(r"(<!-- table: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
Rows = Iterable[Sequence[str]]

CHIP_FACTS: dict[str, Callable[[Chip], object]] = {
    "`arch` in rows": lambda chip: f"`{chip.arch.name}`",
    "Define in kernels": lambda chip: f"`{chip.arch.define}`",
    "Cores": lambda chip: f"{chip.cols}x{chip.rows}",
    "Clock, MHz": lambda chip: f"{chip.arch.clock_mhz:,.0f}",
    "DRAM banks": lambda chip: chip.banks,
    "DRAM's peak, GB/s": lambda chip: f"{chip.banks * chip.arch.bank_gbps:.0f}",
    "DRAM alignment, bytes": lambda chip: chip.arch.dram_alignment,
    "Largest packet, bytes": lambda chip: f"{chip.arch.packet_bytes:,}",
    "L1, KiB": lambda chip: f"{chip.arch.l1_bytes // 1024:,}",
    "CBs start at": lambda chip: f"{chip.arch.cb_base:#x}",
    "CB indices": lambda chip: chip.arch.max_cbs,
    "A kernel's coordinates for core (0, 0)": lambda chip: (chip.arch.noc_x[0], chip.arch.noc_y[0]),
}


def _shown(default: Any) -> str:
    if default in (None, "", [], (), {}):
        return ""
    return f"`{default if isinstance(default, str) else json.dumps(default).removesuffix('.0')}`"


def _keys(model: type[BaseModel], prefix: str = "") -> Iterator[Sequence[str]]:
    for name, field in model.model_fields.items():
        default = field.get_default(call_default_factory=True)
        if isinstance(default, BaseModel):
            yield from _keys(type(default), f"{prefix}{name}.")
        elif name != "when":  # which the page explains once
            yield f"`{prefix}{name}`", "required" if field.is_required() else _shown(default), field.description or ""


def _of_keys(model: type[BaseModel], prefix: str = "") -> Rows:
    return [("Key", "Default", "Meaning"), *_keys(model, prefix)]


def _verdict_rates() -> Rows:
    edges = [f"{band.below:.0%}" for band in TRUST.bands[:-1]]
    gaps = [f"under {edges[0]}", *map("{} to {}".format, edges, edges[1:]), f"over {edges[-1]}"]
    return [("Modelled gap", *gaps), ("Right", *(f"{band.right:.0%}" for band in TRUST.bands))]


TABLES: dict[str, Rows] = {
    "run options": _of_keys(RunOptions),
    "device keys": _of_keys(DeviceSettings, "device."),
    "sections": _of_keys(sections.Sections),
    "tensor keys": _of_keys(sections.Tensor),
    "shard keys": _of_keys(sections.Shard),
    "cb keys": _of_keys(sections.CircularBuffer),
    "kernel keys": _of_keys(sections.Kernel),
    "check keys": _of_keys(sections.Check),
    "metric keys": _of_keys(sections.Metric),
    "columns": [("Column", "Type", "Meaning"), *((f"`{name}`", *column) for name, column in COLUMNS.items())],
    "chips": [
        ("", *(f"`{name}`" for name in CHIPS)),
        *((label, *(str(fact(chip)) for chip in CHIPS.values())) for label, fact in CHIP_FACTS.items()),
    ],
    "verdict rates": _verdict_rates(),
}


def _markdown(rows: Rows) -> str:
    header, *body = rows
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *body))


def filled(page: str) -> str:
    return PLACE.sub(lambda place: f"{place[1]}\n{_markdown(TABLES[place[2]])}\n{place[3]}", page)


if __name__ == "__main__":
    for path in DOCS.rglob("*.md"):
        path.write_text(filled(path.read_text()))
