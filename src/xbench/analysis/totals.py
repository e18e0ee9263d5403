"""A script's rows as comparisons need them: keyed by all that makes them one point's, and with their totals."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from xbench.analysis.programs import read_identity
from xbench.analysis.rows import FAILURES, StoredRow
from xbench.analysis.text import listing, stem
from xbench.digests import digest_of
from xbench.inputs.record import read_inputs

# Beside a row's parameters, these say which point it is of.
SCRIPT, REGION, INPUTS = "xb_script", "xb_region", "xb_inputs"
PROGRAM, TOTAL = "program", "total"


def conditions(row: StoredRow) -> dict[str, str]:
    """A host file's data is part of the experiment, as its YAML is. A script's is what it is given to work on."""
    return read_inputs(row.xb_inputs).conditions(with_data=bool(row.xb_script))


def with_totals(exp: str, rows: list[StoredRow]) -> list[StoredRow]:
    """`rows` are one round's, in order of time."""
    if not any(row.xb_script or '"environment"' in (row.xb_inputs or "") for row in rows):
        return rows
    keyed: list[StoredRow] = []
    runs: dict[object, list[tuple[StoredRow, dict[str, Any]]]] = defaultdict(list)
    seen: dict[str, list[dict[str, str]]] = defaultdict(list)
    for row in reversed(rows):
        params, own = json.loads(row.xb_params or "{}"), conditions(row)
        if row.xb_script and stem(row.xb_script) == exp:
            params[SCRIPT] = row.xb_script
        subject = json.dumps({name: value for name, value in params.items() if name != PROGRAM or not row.xb_script})
        if row.status in FAILURES:  # it may have ended before it had read all that a later run did
            own = next((later for later in seen[subject] if own.items() <= later.items()), own)
        if own not in seen[subject]:
            seen[subject].append(own)
        params |= {INPUTS: digest_of(own)[:8]} if own else {}
        keyed.append(row._replace(xb_params=json.dumps(params | ({REGION: row.xb_region} if row.xb_region else {}))))
        if row.xb_launches is not None and row.xb_script:
            runs[row.run_id, row.xb_index, subject].insert(0, (keyed[-1], params))
    totals = (total for run in reversed(runs.values()) for total in _totals([row for row, _ in run], run[0][1]))
    return [*reversed(keyed), *totals]


def _with_dispatch(row: StoredRow, region: str | None) -> float | None:
    return row.xb_region_modelled_with_dispatch_us if region else row.xb_run_modelled_with_dispatch_us


def _totals(rows: Sequence[StoredRow], params: dict[str, Any]) -> Iterator[StoredRow]:
    """Of one run of a script, and of each region that it names."""
    untimed: dict[str, list[str]] = json.loads(rows[0].xb_untimed or "{}")
    for region in dict.fromkeys([None, *(row.xb_region for row in rows), *filter(None, untimed)]):
        own = [row for row in rows if region in (None, row.xb_region)]
        lacking = [name for where, names in untimed.items() if region in (None, where) for name in names]
        lacking += [str(row.xb_name) for row in own if not row.has_time]
        if len(rows) < (rows[0].xb_rows or 0) or len({row.timing for row in own}) > 1:
            lacking = lacking or ["a program whose row is lost, or has another timing method,"]
        times = [row.all_launches_us for row in own]
        total = None if lacking else math.fsum(times)
        launches = sum(row.xb_launches or 0 for row in own)
        is_ok = rows[0].status == "ok"
        yield rows[0]._replace(
            xb_params=json.dumps(params | {PROGRAM: TOTAL, REGION: region}),
            message=f"{listing(list(dict.fromkeys(lacking)))} has no time" if is_ok and lacking else rows[0].message,
            verified=", ".join({str(row.verified) for row in own}) if all(row.verified for row in own) else "",
            total_us=total,
            time_us=total,
            timing=own[0].timing if own else None,
            noise=math.hypot(*(time * row.noise for time, row in zip(times, own, strict=True))) / (total or math.nan),
            # What it ends with stands for its output. Stock ops that come after that are not seen.
            output_digest=own[-1].output_digest if own and not untimed else None,
            xb_name=repr(read_identity(str(own[-1].xb_identity)).shapes[-1:]) if own else None,
            xb_launches=launches,
            xb_modelled_with_dispatch_us=_with_dispatch(own[0], region) if total else None,
            xb_dispatched_programs=launches,
            xb_region=region,
            xb_op=next((row.xb_op for row in own if row.xb_op), None),
            xb_program=None,
            xb_sum_us=None,
            metrics=(),
            values=(),
            is_total=True,
        )
