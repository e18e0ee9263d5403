"""Runs a script in this process as `python script.py` would, and says how it ended."""

import contextlib
import os
import runpy
import sys
import traceback
from pathlib import Path

from xbench.errors import Invalid, Mismatch, Skip
from xbench.paths import shown
from xbench.scripts.recorder import Recorder

_PACKAGE = str(Path(__file__).parents[1])


def run_script(script: Path, args: tuple[str, ...], recorder: Recorder) -> int:
    sys.argv = [str(script), *args]
    sys.path[0] = str(script.resolve().parent)
    recorder.begin(script)
    try:
        runpy.run_path(str(script), run_name="__main__")
    except SystemExit as leaving:
        if leaving.code not in (None, 0):
            if not isinstance(leaving.code, int):
                print(leaving.code, file=sys.stderr)
            recorder.end(Mismatch.status, f"the script exited with {leaving.code!r}")
            return 1
    except Exception as error:
        if not isinstance(error, Skip):
            _print_traceback(error)
        recorder.end(*verdict(error))
        return 1
    recorder.end("ok")
    return 0


def verdict(error: BaseException) -> tuple[str, str]:
    """The status and the message of a script or a test that raised this."""
    if isinstance(error, Skip):
        return Skip.status, str(error)
    frames = _own_frames(error)
    place = f"{shown(Path(os.path.abspath(frames[-1].filename)))}:{frames[-1].lineno}: " if frames else ""
    detail = str(error).strip() or (frames[-1].line if frames else "")
    kind = next(kind for kind in type(error).__mro__ if not kind.__module__.startswith("xbench"))
    status = Mismatch.status if isinstance(error, AssertionError) else Invalid.status
    return status, f"{place}{kind.__name__}: {detail}"


def _own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    libraries = (_PACKAGE, "<", os.path.dirname(runpy.__file__))
    return [each for each in frames if not each.filename.startswith(libraries) and "site-packages" not in each.filename]


def _print_traceback(error: Exception) -> None:
    """Without the frames of xbench, above the script and below it."""
    report = traceback.TracebackException.from_exception(error)
    hidden = _PACKAGE, "<frozen runpy", runpy.__file__, contextlib.__file__
    report.stack[:] = [each for each in report.stack if not each.filename.startswith(hidden)]
    print("".join(report.format()), end="", file=sys.stderr)
