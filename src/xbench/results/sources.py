"""The sources of one side of a comparison, for its diff."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from xbench.analysis.results import Result, varying
from xbench.analysis.text import label
from xbench.digests import content_hash
from xbench.errors import UserError
from xbench.inputs.names import is_code
from xbench.results.snapshots import read_snapshot


def shown_files(outputs: Path, digest: str) -> dict[str, bytes]:
    """A snapshot's source code. Data and the values of variables become a hash, which reads as a binary file."""
    files = read_snapshot(outputs, digest)
    return {name: text if is_code(name) else b"\0" + content_hash(text).encode() for name, text in files.items()}


def read_sources(outputs: Path, results: Sequence[Result]) -> dict[str, bytes]:
    """The files that these points were built from.

    One that differs between points, as a script's inline code may, is there in each version, named for its first point.
    """
    first_users: dict[str | None, Result] = {}
    for result in results:
        first_users.setdefault(result.rows[-1].source_digest, result)
    versions: dict[str, dict[bytes, Result]] = defaultdict(dict)
    for digest, result in first_users.items():
        for name, content in shown_files(outputs, digest).items() if digest else ():
            versions[name].setdefault(content, result)
    if not versions:
        raise UserError("No sources were recorded.")
    axes = varying(results)
    return {
        f"{name} ({label(result.params, axes)})" if len(own) > 1 else name: content
        for name, own in versions.items()
        for content, result in own.items()
    }
