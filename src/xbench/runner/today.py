"""A point's stored inputs against what is there now."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path

from xbench.config.point import Point, Script
from xbench.digests import digest_of, file_hash
from xbench.emu.toolchain import tt_metal
from xbench.inputs.names import original
from xbench.inputs.reads import listing_hash
from xbench.inputs.record import Inputs
from xbench.scripts.files import tt_metal_trees


def variable_hash(name: str) -> str | None:
    return digest_of(name, os.environ[name]) if name in os.environ else None


def tree_of(point: Point) -> tt_metal.TtMetal:
    """With no ttnn installed, a script in a tt-metal checkout gets that checkout's headers."""
    place = point.work.path if isinstance(point.work, Script) else Path.cwd()
    return tt_metal.find(point.device.tt_metal, tt_metal_trees(place) if point.is_script else ())


class Today:
    def __init__(self, roots: Sequence[Path], point: Point) -> None:
        self._roots, self._tree = roots, tree_of(point)
        self.hash_of = cache(self._hash_of)

    def changes(self, inputs: Inputs) -> list[str]:
        """All that may make the point come out otherwise now."""
        folders = (name for name, then in inputs.folders.items() if listing_hash(original(name, self._roots)) != then)
        headers = (name for name, then in inputs.headers.items() if self.hash_of(name) != then)
        return [*self.lost(inputs, ()), *folders, *headers, *filter(None, [inputs.lacks])]

    def lost(self, inputs: Inputs, copied: Collection[str]) -> Iterator[str]:
        """The files and variables that are not as they were, and of which there is no copy."""
        files = (inputs.code | inputs.data).items()
        yield from (name for name, then in files if name not in copied and self.hash_of(name) != then)
        yield from (f"${name}" for name, then in inputs.environment.items() if variable_hash(name) != then)

    def _hash_of(self, name: str) -> str | None:
        if name.startswith(tt_metal.KEY_PREFIX):
            return self._tree.header_hash(name)
        return file_hash(original(name, self._roots))
