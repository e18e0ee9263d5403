"""The few changes to a tree's headers that the emulator needs. The compiler reads changed copies in their place."""

from typing import NamedTuple


class Edit(NamedTuple):
    file: str  # a glob below the tree's root, in which {arch} is wormhole_b0 or blackhole
    pattern: str  # a regex, in which ^ and $ match at each line. All its matches are replaced.
    replacement: str  # as for re.sub. It may not have more lines than what it replaces.
    required: bool = True  # a tree in which it matches nothing is refused
