"""How far modelled times are from measured ones."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from xbench.calibration.fit import LONE


class Accuracy(NamedTuple):
    """Of |modelled / measured - 1|."""

    rows: int
    median: float
    tail: float  # the 90th percentile

    @classmethod
    def of(cls, modelled: np.ndarray, measured: np.ndarray) -> "Accuracy":
        return cls(len(measured), *np.quantile(abs(modelled / measured - 1), [0.5, 0.9]).tolist())


def accuracy_by_group(timings: pd.DataFrame, modelled: np.ndarray) -> dict[str, Accuracy]:
    lone, held_out = np.asarray(timings.eval(LONE), bool), timings["held_out"].to_numpy(bool)
    groups = {
        "one issuer, fitted": lone & ~held_out,
        "one issuer, held out": lone & held_out,
        "many issuers, fitted": ~lone & ~held_out,
        "many issuers, held out": ~lone & held_out,
    }
    return _of_each({name: rows for name, rows in groups.items() if rows.any()}, timings, modelled)


def accuracy_of_launches(timings: pd.DataFrame, modelled: np.ndarray) -> dict[str, Accuracy]:
    held_out = timings["held_out"].to_numpy(bool)
    return _of_each({"whole launches, fitted": ~held_out, "whole launches, held out": held_out}, timings, modelled)


def _of_each(groups: dict[str, np.ndarray], timings: pd.DataFrame, modelled: np.ndarray) -> dict[str, Accuracy]:
    measured = timings["cycles"].to_numpy(float)
    return {name: Accuracy.of(modelled[rows], measured[rows]) for name, rows in groups.items()}
