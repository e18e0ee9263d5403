"""Failure messages of bcast2, which name cores instead of rows of the report."""

import numpy as np

LISTED_CORES = 8


def silent_cores(silent: np.ndarray, cols: int) -> str:
    return "no report from " + _listed([_core(number, cols) for number in np.flatnonzero(silent).tolist()])


def wrong_words(counts: np.ndarray, cols: int) -> str:
    return "wrong words: " + _listed(
        [f"{counts[number]} on {_core(number, cols)}" for number in np.flatnonzero(counts).tolist()]
    )


def _core(number: int, cols: int) -> str:
    return f"core ({number % cols}, {number // cols})"


def _listed(items: list[str]) -> str:
    more = len(items) - LISTED_CORES
    return ", ".join(items[:LISTED_CORES]) + (f" and {more} more cores" if more > 0 else "")
