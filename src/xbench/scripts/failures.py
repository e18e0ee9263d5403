"""How an exception of the user's code reads, in a row and on the terminal."""

import os
import sys
import traceback
from pathlib import Path

from xbench.errors import Invalid, Mismatch, Skip
from xbench.inputs.watcher import is_users
from xbench.paths import PACKAGE, shown


def verdict(error: BaseException) -> tuple[str, str]:
    """The status and the message of a script or a test that raised this."""
    if isinstance(error, Skip):
        return Skip.status, str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
    place = f"{shown(Path(os.path.abspath(frames[-1].filename)))}:{frames[-1].lineno}: " if frames else ""
    detail = str(error).strip() or (frames[-1].line if frames else "")
    kind = next(kind for kind in type(error).__mro__ if not kind.__module__.startswith("xbench"))
    status = Mismatch.status if isinstance(error, AssertionError) else Invalid.status
    return status, f"{place}{kind.__name__}: {detail}"


def print_traceback(error: Exception) -> None:
    """Without the frames of xbench, above the script and below it."""
    report = traceback.TracebackException.from_exception(error)
    own = (each for each in report.stack if not each.filename.startswith(f"{PACKAGE}/"))
    report.stack[:] = [each for each in own if not each.filename.endswith("/contextlib.py")]
    print("".join(report.format()), end="", file=sys.stderr)
