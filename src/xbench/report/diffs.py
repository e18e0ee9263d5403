"""What changed in the sources from one round to another."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from xbench.analysis.rows import StoredRow
from xbench.errors import UserError
from xbench.results.snapshots import read_snapshot

CONTEXT_LINES = 3
# Of each file's diff, in the page. The counts of added and removed lines are always whole.
MAX_LINES = 2000
# difflib's time grows with the square of the length.
MAX_FILE_LINES = 20_000


class Sources:
    """The store's snapshots, each read once."""

    def __init__(self, outputs: Path) -> None:
        self._outputs = outputs
        self._snapshots: dict[str, dict[str, bytes]] = {}

    def changes(self, a: Sequence[StoredRow], b: Sequence[StoredRow]) -> dict[str, Any]:
        try:
            return {"files": diff(self._of(a), self._of(b))}
        except UserError as error:
            return {"files": [], "problem": str(error).replace(f"{self._outputs}/snapshots/", "")}

    def _of(self, attempts: Iterable[StoredRow]) -> dict[str, bytes]:
        digests = [digest for digest in dict.fromkeys(row.source_digest for row in attempts) if digest]
        if not digests:
            raise UserError("No sources were recorded for one of the rounds.")
        files: dict[str, bytes] = {}
        for digest in digests:
            if digest not in self._snapshots:
                self._snapshots[digest] = read_snapshot(self._outputs, digest)
            files |= self._snapshots[digest]
        return files


def diff(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> list[dict[str, Any]]:
    """The files that differ, kernels first. Each line is [mark, old number, new number, text]."""
    origins = {name: name for name in (*before, *after)}
    gone, added = ([name for name in one if name not in other] for one, other in ((before, after), (after, before)))
    # reader_v2.cpp in place of reader_v1.cpp reads best as an edit.
    if len(gone) == len(added) == 1 and PurePosixPath(gone[0]).suffix == PurePosixPath(added[0]).suffix:
        origins[added[0]] = origins.pop(gone[0])
    return [
        {"name": name if origin == name else f"{origin} → {name}", **_lines(before.get(origin), after.get(name))}
        for name, origin in sorted(origins.items(), key=lambda names: (names[0].endswith(".yaml"), names[0]))
        if origin != name or before.get(name) != after.get(name)
    ]


def _lines(before: bytes | None, after: bytes | None) -> dict[str, Any]:
    old, new = ([line.decode(errors="replace") for line in (text or b"").splitlines()] for text in (before, after))
    if max(len(old), len(new)) > MAX_FILE_LINES:
        return {"added": 0, "removed": 0, "lines": [["@", None, None, "changed; too long to compare"]]}
    lines: list[list[Any]] = []
    for hunk in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_LINES):
        if lines:
            lines.append(["@", None, None, ""])
        for action, old_start, old_end, new_start, new_end in hunk:
            if action == "equal":
                lines += [[" ", n + 1, n + 1 + new_start - old_start, old[n]] for n in range(old_start, old_end)]
            else:
                lines += [["-", n + 1, None, old[n]] for n in range(old_start, old_end)]
                lines += [["+", None, n + 1, new[n]] for n in range(new_start, new_end)]
    marks = [line[0] for line in lines]
    if len(lines) > MAX_LINES:
        lines[MAX_LINES:] = [["@", None, None, f"and {len(lines) - MAX_LINES} more lines"]]
    return {"added": marks.count("+"), "removed": marks.count("-"), "lines": lines}
