"""Chooses the verb, and turns a user's error into one message."""

import errno
import gc
import importlib
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable

from xbench.errors import UserError, suggest
from xbench.terminal import say

VERBS = (
    "list",
    "show",
    "doctor",
    "compare",
    "report",
    "rerun",
    "rounds",
    "import",
    "export",
    "script",
    "new",
    "schema",
    "selftest",
    "calibrate",
)
# Most of what a command makes lives to its end: modules, and rows.
OBJECTS_BETWEEN_COLLECTIONS = 100_000
INTERRUPTED = 128 + signal.SIGINT
PIPE_CLOSED = 128 + signal.SIGPIPE


def main(argv: list[str] | None = None) -> int:
    # numpy's threads would spin for 0.1 s after it loads and after each product, on cores that are wanted.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    return guarded(lambda: _dispatch(sys.argv[1:] if argv is None else argv))


def guarded(command: Callable[[], int]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # As standard error does, where the terminal lacks a character.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
    try:
        status = command()
        sys.stdout.flush()
        return status
    except UserError as error:
        say(f"error: {error}")
        return error.exit_status
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        # Or Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EPIPE:
            return PIPE_CLOSED
        say(f"error: Cannot write {error.filename or 'the output'}: {error.strerror}.")
        return UserError.exit_status


def _dispatch(argv: list[str]) -> int:
    verb = "run"
    for index, word in enumerate(argv):
        is_a_flags_value = index > 0 and argv[index - 1] in ("--config-dir", "-cd", "--cfg", "-c", "--format")
        if not is_a_flags_value and not word.startswith("-"):
            if word in VERBS:
                verb, argv = word, argv[:index] + argv[index + 1 :]
            elif "=" not in word and not word.startswith("~"):
                hint = suggest(word, VERBS) or f" To run an experiment, write +exp={word}."
                raise UserError(f"There is no command '{word}'.{hint}")
            break
    return importlib.import_module(f"xbench.cli.{verb}").main(argv)
