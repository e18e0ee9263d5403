"""Short hashes. Stored rows hold them, so what they give for some parts must never change."""

import hashlib
from pathlib import Path

# 64 bits: no collision among any number of edits that people can make.
DIGEST_LENGTH = 16
_PIECE_BYTES = 1 << 22


def digest_of(*parts: object) -> str:
    """Of the parts as text, since 1 == 1.0 == True."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="backslashreplace")).hexdigest()[:DIGEST_LENGTH]


def content_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_hash(path: Path) -> str | None:
    """`content_hash` of a file of any size. None if it cannot be read."""
    hashed = hashlib.sha256()
    try:
        with path.open("rb") as file:
            while piece := file.read(_PIECE_BYTES):
                hashed.update(piece)
    except OSError:
        return None
    return hashed.hexdigest()
