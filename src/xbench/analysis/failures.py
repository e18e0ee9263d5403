"""When a later pass clears a point's failure: only on the same inputs, and checking at least as much."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from xbench.analysis.rows import FAILURES, StoredRow

# These come before anything is launched, so any pass has got past them.
BEFORE_LAUNCH = ("invalid", "compile_error")
# Among a pass's options: the failures that it is not known to have looked for.
UNKNOWN = "unknown"


class Scrutiny(NamedTuple):
    """How closely a run looked at a point, and what it found."""

    status: str
    is_verified: bool
    options: str | None

    def disproves(self, failure: "Scrutiny") -> bool:
        """Whether this pass, given the same seed, would have met that failure of another round."""
        if self.status != "ok" or (failure.status == "mismatch" and not self.is_verified):
            return False
        return _checks_as_much(json.loads(self.options or "{}"), json.loads(failure.options or "{}"))


def scrutiny(row: StoredRow) -> Scrutiny:
    return Scrutiny(row.status, bool(row.verified), row.xb_options)


def is_fixed(failure: StoredRow, passes: Sequence[StoredRow]) -> bool:
    """`passes` are of a later round."""
    return failure.status in BEFORE_LAUNCH or any(
        row.seed == failure.seed and scrutiny(row).disproves(scrutiny(failure)) for row in passes
    )


def standing_failure(rows: Sequence[StoredRow]) -> StoredRow | None:
    """The latest failure among one point's rows, in order of time, that no later row clears."""
    for index in reversed(range(len(rows))):
        if rows[index].status in FAILURES and not any(clears(later, rows[index]) for later in rows[index + 1 :]):
            return rows[index]
    return None


def clears(later: StoredRow, failure: StoredRow) -> bool:
    """Within one round."""
    if later.status != "ok" or later.seed != failure.seed:
        return False
    if later.xb_settings and later.xb_settings == failure.xb_settings:
        return True
    if failure.status == "mismatch" and not later.verified:
        return False
    now = json.loads(later.xb_options or "{}")
    if failure.status in now.get(UNKNOWN, ()) and failure.status not in BEFORE_LAUNCH:
        return False
    return _checks_as_much(now, json.loads(failure.xb_options or "{}"))


def _checks_as_much(now: dict[str, Any], then: dict[str, Any]) -> bool:
    """Each holds the options that are not the defaults."""
    return (
        all(now.get(switch, True) or not then.get(switch, True) for switch in ("verify", "time"))
        and (now.get("preflight") or not then.get("preflight"))
        and _unchecked(now) <= _unchecked(then)
        and (now.get("run.shake") or 0) >= (then.get("run.shake") or 0)
        and then.get("run.shake_seed") in (None, now.get("run.shake_seed"))
    )


def _unchecked(options: dict[str, Any]) -> set[str]:
    names = options.get("device.unchecked") or ()
    return {names} if isinstance(names, str) else set(names)
