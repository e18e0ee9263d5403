"""What the verbs that read the store share."""

import argparse
import gc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from xbench.results.files import StoreWarning
from xbench.terminal import say

if TYPE_CHECKING:
    from xbench.analysis.statistics import Thresholds

LIMITS = ("min_change", "min_change_us", "confidence", "drift")


def fraction(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def parse_with_outputs(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    parser.add_argument(
        "--outputs", type=Path, default="outputs", metavar="DIR", help="where the results are; also outputs=DIR"
    )
    args = parser.parse_intermixed_args([f"--{arg}" if arg.startswith("outputs=") else arg for arg in argv])
    args.outputs = args.outputs.expanduser()
    return args


def parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """Adds the options of comparisons first."""
    parser.add_argument(
        "--ignore",
        type=lambda names: names.split(","),
        action="extend",
        default=[],
        metavar="NAME,...",
        help="parameters to leave out when matching points",
    )
    limits = parser.add_argument_group("what counts as a change (write 0.02 or 2%)")
    limits.add_argument("--min-change", type=fraction, metavar="X", help="the relative floor (2%%)")
    limits.add_argument("--min-change-us", type=float, metavar="US", help="the absolute floor (30 cycles)")
    limits.add_argument("--confidence", type=fraction, metavar="X", help="that no verdict is false (99%%)")
    limits.add_argument("--drift", type=fraction, metavar="X", help="the least drift assumed between runs (1%%)")
    return parse_with_outputs(parser, argv)


def thresholds(args: argparse.Namespace) -> "Thresholds":
    from xbench.analysis.statistics import Thresholds

    return Thresholds(**{name: getattr(args, name) for name in LIMITS if getattr(args, name) is not None})


@contextmanager
def reading_store() -> Iterator[list[warnings.WarningMessage]]:
    """Collects warnings, and prints each once at the end, also before an error."""
    gc.disable()  # rows make no cycles, and searching 100,000 of them for some takes a third of the time
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", StoreWarning)
        try:
            yield caught
        finally:
            gc.freeze()
            gc.enable()
            for message in dict.fromkeys(str(warning.message) for warning in caught):
                say(f"warning: {message}")
