"""What a process read on behalf of the user's code, with the content that it got."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from xbench.digests import content_hash, digest_of


class Read(NamedTuple):
    kind: Literal["named", "module", "data"]  # a named file is a kernel, or the script itself
    hash: str | None  # None if it was absent
    content: bytes | None = None  # if a copy may be kept

    @classmethod
    def of(cls, kind: Literal["named", "module", "data"], content: bytes) -> "Read":
        return cls(kind, content_hash(content), content)


@dataclass
class Reads:
    files: dict[Path, Read] = field(default_factory=dict)
    folders: dict[Path, str | None] = field(default_factory=dict)
    variables: set[str] = field(default_factory=set)
    generated: dict[str, bytes] = field(default_factory=dict)  # kernels that no file of the user's holds, by name
    headers: dict[str, str | None] = field(default_factory=dict)
    arguments: str = ""
    lacks: str = ""
    overwrites: str = ""  # a file of today's that a stored round tried to write

    def add(self, other: "Reads") -> None:
        for name, theirs in vars(other).items():
            ours = getattr(self, name)
            setattr(self, name, (theirs or ours) if isinstance(ours, str) else ours | theirs)


def listing_hash(folder: Path) -> str | None:
    return digest_of(*sorted(set(os.listdir(folder)) - {"__pycache__"})) if os.path.isdir(folder) else None
