"""How an exception of the user's code reads, in a row and on the terminal."""

import os
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path

from xbench.devices.ttnn.failures import BACKTRACE
from xbench.errors import CompileError, Invalid, Mismatch, PointFailure, Skip, Unsupported
from xbench.findings import LAUNCHED, quoted
from xbench.inputs.watcher import is_users
from xbench.paths import PACKAGE, shown

# A launch is often in a helper, and its caller says which launch it was.
MAX_CALLERS = 3


def verdict(error: BaseException) -> tuple[str, str]:
    """The status and the message of a script or a test that raised this."""
    if isinstance(error, Skip):
        return Skip.status, str(error)
    if cause := _reported(error):
        return cause.status, f"{cause}{launched_from(traceback.extract_tb(error.__traceback__))}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
    place = f"{_place(frames[-1])}: " if frames else ""
    detail = BACKTRACE.split(str(error))[0].strip() or (frames[-1].line if frames else "")
    kind = next(kind for kind in type(error).__mro__ if not kind.__module__.startswith("xbench"))
    status = Mismatch.status if isinstance(error, AssertionError) else Invalid.status
    return status, f"{place}{kind.__name__}: {detail}"


def is_reported(error: BaseException) -> bool:
    """Whether it is a finding or a refusal, raised as ttnn would raise it. Its row then says all."""
    return _reported(error) is not None


def _reported(error: BaseException) -> PointFailure | None:
    if isinstance(error, PointFailure):
        return error
    cause = error.__context__ if error.__suppress_context__ and not error.__cause__ else None
    return cause if isinstance(cause, PointFailure) and isinstance(error, RuntimeError) else None


def is_refusal(failure: PointFailure) -> bool:
    """Whether ttnn would raise before anything ran, so that a script may catch that and go on."""
    return isinstance(failure, Invalid | CompileError) and not isinstance(failure, Unsupported)


def let_go(failure: BaseException) -> str:
    """Its text. Its frames are dropped, or a script that caught it would find their tensors still on the device."""
    failure.__traceback__ = failure.__context__ = failure.__cause__ = None
    return str(failure)


def refusal_note(refusal: object) -> str:
    return f"A launch was refused, and has no row: {refusal}"


def launched_from(stack: Iterable[traceback.FrameSummary]) -> str:
    """The user's innermost lines, to go after a finding."""
    frames = [frame for frame in stack if is_users(frame.filename)][::-1][:MAX_CALLERS]
    lines = quoted((_place(frame), frame.line or "") for frame in frames)
    return lines and f"\n  {LAUNCHED}{lines}"


def print_traceback(error: Exception) -> None:
    """Without the frames of xbench, above the script and below it."""
    report = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = report
    while link:
        own = (each for each in link.stack if not each.filename.startswith(f"{PACKAGE}/"))
        link.stack[:] = [each for each in own if not each.filename.endswith("/contextlib.py")]
        link = link.__cause__ or link.__context__
    print("".join(report.format()), end="", file=sys.stderr)


def _place(frame: traceback.FrameSummary) -> str:
    return f"{shown(Path(os.path.abspath(frame.filename)))}:{frame.lineno}"
