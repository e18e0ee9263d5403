"""What earlier releases stored, as today's. It is converted as it is read, and no other module knows the old forms.

0.1 kept no manifests, named a row's round only by its name, and listed all rounds in one file. 0.2 did not learn what
a point read, nor record what a script's programs were.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

from xbench.analysis.failures import UNKNOWN
from xbench.analysis.rows import FAILURES, StoredRow
from xbench.inputs.names import snapshot_name
from xbench.inputs.record import Inputs
from xbench.results.files import STAMP, warn
from xbench.results.ledger import DAMAGE, VARIANT, read_content

SHARED_LEDGER = "rounds.json"
# What `inputs_of` needs of a row.
OLD_INPUTS = ("xb_build", "xb_depends_on", "xb_script")
# 0.1 did not store the emulator's chip, and had only these.
_CHIPS_BY_GRID = {"12x10": "p150", "11x10": "p100"}
_NO_HEADERS = '"device.tt_metal": "none"'
_LIST_OF_FILES = re.compile(r"the list of files that (.*?) includes(?: with (.*))?", re.S)


def round_files(files: Mapping[str, str]) -> dict[str, str]:
    """0.2 had sentences among a round's files."""
    lists = {name: _LIST_OF_FILES.fullmatch(name) for name in files}
    renamed = {name: f"{snapshot_name(m[1])}{VARIANT}{m[2] or ''}" for name, m in lists.items() if m}
    return {renamed.get(name, name): hashed for name, hashed in files.items()}


def inputs_of(row: Mapping[str, Any]) -> str:
    """What a script read is unknown, so `resume=1` runs it again."""
    unknown = "a module from outside the snapshot" if row["xb_depends_on"] else ""
    return Inputs("" if row["xb_script"] else row["xb_build"] or "", lacks=unknown, is_whole=False).to_json()


def shared_ledger(outputs: Path) -> dict[str, tuple[str, dict[str, str]]]:
    """For each round of 0.1 by its name, the stamp of when it opened, and its files."""
    path = outputs / SHARED_LEDGER
    try:
        return {
            known["name"]: (f"{datetime.fromisoformat(known['created_at']):{STAMP}}", dict(known["files"]))
            for known in (read_content(path)["rounds"] if path.exists() else ())
        }
    except DAMAGE as error:
        warn(
            f"{path} is damaged or unreadable ({error}). Its rounds are taken in the order of their first rows, "
            "and it can be removed."
        )
        return {}


def stored_rows(outputs: Path, rows: Sequence[StoredRow]) -> list[StoredRow]:
    reads_environment = cache(partial(_reads_environment, outputs))
    return [_with_headers(row) if row.xb_build else _of_first_release(row, reads_environment) for row in rows]


def _with_headers(row: StoredRow) -> StoredRow:
    """0.2 could build with no tt-metal. Commands are made from a row's options, and must still run."""
    if _NO_HEADERS not in (options := row.xb_options or ""):
        return row
    return row._replace(xb_options=options.replace(_NO_HEADERS, '"device.tt_metal": "pinned"'))


def _of_first_release(row: StoredRow, reads_environment: Callable[[str | None], bool]) -> StoredRow:
    # It left `${oc.env:...}` in its snapshots, so no two of such runs are known to be one build.
    if reads_environment(row.source_digest):
        row = row._replace(xb_build=row.run_id)
    # It stored a hash of the emulator's files in place of a declared version.
    if row.device == "emu" and re.fullmatch("model-[0-9a-f]{12}", row.device_version or ""):
        row = row._replace(xb_chip=_CHIPS_BY_GRID.get(row.device_grid or ""), device_version="model-1")
    # It stored no options. A failure is taken to come from the defaults. A pass shows whether it was checked and
    # timed, but not whether the check that found a fault was on.
    if row.xb_options is None and row.status == "ok":
        is_thorough = bool(row.verified) and (row.timing != "none" or row.device == "sim")
        row = row._replace(
            xb_options=json.dumps({UNKNOWN: ["fault"] * (row.device == "emu") if is_thorough else FAILURES})
        )
    return row


def _reads_environment(outputs: Path, digest: str | None) -> bool:
    with suppress(OSError):
        experiments = outputs / "snapshots" / str(digest) / "experiments"
        return any(b"${oc.env" in path.read_bytes() for path in experiments.rglob("*.yaml"))
    return False
