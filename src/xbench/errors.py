"""What can go wrong, by who has to act: the user, the machine's owner, or nobody but the one point."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any


class UserError(Exception):
    """Bad usage or configuration. The command line prints the message, with no traceback."""

    exit_status = 2


class ExperimentError(UserError):
    """A mistake in an experiment, at one key."""

    def __init__(self, where: str, problem: str) -> None:
        super().__init__(f"{where}: {problem}" if where else problem)
        self.where = where


class NoDevice(UserError):
    """The device that was asked for cannot be used."""

    exit_status = 3


class PointFailure(Exception):
    """Ends one point with a status and a reason. The sweep goes on."""

    status: str


class Skip(PointFailure):
    """Raise this from a host function to skip the point, with a reason."""

    status = "skipped"


class Invalid(PointFailure):
    """The point's program cannot be built for this device."""

    status = "invalid"


class Refused(Invalid):
    """ttnn refuses it too. Its words come first, since scripts match on them."""

    def __init__(self, of_ttnn: str, explanation: str) -> None:
        super().__init__(of_ttnn, explanation)
        self.explanation = explanation

    def __str__(self) -> str:
        return "\n".join(self.args)


class CompileError(PointFailure):
    """A kernel does not compile, or uses something that the device lacks."""

    status = "compile_error"


class Unsupported(CompileError):
    """A kernel has started, and reached what the emulator cannot run."""


class Mismatch(PointFailure):
    """A check failed. `arrays` holds the actual and the expected values of each that did."""

    status = "mismatch"

    def __init__(self, message: str, arrays: Mapping[str, tuple[Any, Any]] | None = None) -> None:
        super().__init__(message)
        self.arrays = arrays or {}


class Fault(PointFailure):
    """A kernel did something illegal."""

    status = "fault"


class Hang(PointFailure):
    """The kernels can never finish."""

    status = "hang"


class DeviceTimeout(Hang):
    """ttnn gave up waiting for the device, and runs nothing more in this process."""


class MachineFailure(PointFailure):
    """This machine let the point down, as a full disk or a missing compiler does. It says nothing of the kernel."""

    status = "not_run"


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence, with a space before it, that offers the nearest known name; empty if none is near."""
    by_lower_case = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
