"""A look-alike of ttnn over the emulator. It is `ttnn` only in the process of a script that xbench runs."""

from xbench.scripts.lookalike.namespace import installed, over
from xbench.scripts.lookalike.session import Session

__all__ = ["Session", "installed", "over"]
