"""Runs a script in this process as `python script.py` would."""

import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from xbench.digests import digest_of
from xbench.errors import Invalid, Mismatch
from xbench.paths import shown
from xbench.scripts.failures import is_reported, print_traceback, verdict
from xbench.scripts.recorder import Recorder
from xbench.scripts.run import ScriptRun

NO_LAUNCH = "launched no program, so there is nothing to time. xbench measures what ttnn.generic_op launches."


def run_script(script: Path, args: Sequence[str], recorder: Recorder) -> ScriptRun:
    watcher = recorder.watcher
    run = ScriptRun(script, columns={"xb_script": shown(script)}, reads=watcher.reads)
    run.reads.arguments = digest_of(*args)
    recorder.switch_to(run)
    sys.argv = [str(script), *args]
    sys.path.insert(0, str(script.resolve().parent))
    main = ModuleType("__main__")
    main.__file__ = str(script)
    sys.modules["xbench_worker"], sys.modules["__main__"] = sys.modules["__main__"], main
    with recorder.listening():
        try:
            exec(watcher.load(script), vars(main))
            _wait_for_threads()
        except SystemExit as leaving:
            if leaving.code in (None, 0):
                _wait_for_threads()
            else:
                if not isinstance(leaving.code, int):
                    print(leaving.code, file=sys.stderr)
                run.fail(Mismatch.status, f"the script exited with {leaving.code!r}")
        except Exception as error:
            if not is_reported(error):
                print_traceback(error)
            run.reads.lacks = error.name or "a module" if isinstance(error, ImportError) else ""
            run.fail(*verdict(error))
    if not run.rows:
        run.fail(Invalid.status, f"{shown(script)} {NO_LAUNCH}")
    return run


def _wait_for_threads() -> None:
    """As Python does before it exits, which also lets pools of threads finish their work."""
    threading._shutdown()  # type: ignore[attr-defined]
