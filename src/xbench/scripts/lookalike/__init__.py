"""A look-alike of ttnn over the emulator. It is `ttnn` only in the process of a script that xbench runs."""

from xbench.scripts.lookalike.namespace import installed
from xbench.scripts.lookalike.op import run_op
from xbench.scripts.lookalike.session import Session

__all__ = ["Session", "installed", "run_op"]
