"""What `xbench rounds` says of each round."""

from collections import Counter
from pathlib import Path
from typing import Any

from xbench.analysis.rows import FAILURES
from xbench.results.catalog import Catalog, named
from xbench.results.encoding import to_rows
from xbench.results.sorting import Round

_COLUMNS = ("status", "note", "device", "started_at")


def describe_rounds(outputs: Path, exp: str | None, dropped: bool) -> list[dict[str, Any]]:
    """A record for each round that is kept, or for each that is dropped, oldest first."""
    catalog = Catalog(outputs)
    if dropped:
        rounds = [round for round in catalog.dropped if exp is None or exp in round.origins]
    else:
        rounds = catalog.rounds if exp is None else catalog.rounds_of(exp)
    among = catalog.dropped if dropped else catalog.rounds
    return [_record(round, len(named(round.name, among)) > 1, exp) for round in rounds]


def _record(round: Round, has_namesake: bool, exp: str | None) -> dict[str, Any]:
    origins = {origin: origin.round for name, own in round.origins.items() if exp in (None, name) for origin in own}
    tables = {part: table for part in round.parts if (table := part.read(_COLUMNS, origins))}
    rows = [row for table in tables.values() for row in to_rows(table, _COLUMNS)]
    statuses = Counter(row["status"] for row in rows)
    return {
        "name": round.full_name if has_namesake else round.name,
        "id": round.id,
        "started_at": min((row["started_at"].isoformat() for row in rows if row["started_at"]), default=""),
        "note": "; ".join(dict.fromkeys(row["note"] for row in rows if row["note"])),
        "experiments": sorted({str(origin.exp) for origin in origins}),
        "devices": sorted({row["device"] for row in rows if row["device"]}),
        "runs": list(dict.fromkeys(origin.run_id for origin in origins)),
        "rows": len(rows),
        "ok": statuses["ok"],
        "failed": sum(statuses[status] for status in FAILURES),
        "files": [str(part.path) for part in tables],
    }
