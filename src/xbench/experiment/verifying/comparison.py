"""Comparing two arrays, and saying how they differ. NaN never passes, since it is also what unwritten memory holds."""

from dataclasses import dataclass

import numpy as np

from xbench.hardware.arrays import BLOCK_POISON, POISON_WORD, is_float


@dataclass(frozen=True)
class Criteria:
    """All that are given must hold. With none, values must be equal."""

    atol: float | None = None
    rtol: float | None = None
    ulp: float | None = None
    pcc: float | None = None


@dataclass(frozen=True)
class Difference:
    wrong: np.ndarray  # a mask, of the shape of `actual`
    message: str


def compare(
    actual: np.ndarray, expect: np.ndarray, criteria: Criteria, part: np.ndarray | None = None
) -> Difference | None:
    """The arrays have one shape. `part` masks the values that count."""
    with np.errstate(all="ignore"):
        got, wanted = _comparable(actual), _comparable(expect)
        wrong, limit = _outside_tolerance(got, wanted, actual.dtype, criteria)
        counted = np.ones(actual.shape, bool) if part is None else part
        wrong = np.asarray(wrong & counted)
        summary = f"{np.count_nonzero(wrong):,} of {np.count_nonzero(counted):,} values differ{limit}"
        if not wrong.any() and criteria.pcc is not None:
            finite = counted & np.isfinite(wanted)
            if (pcc := correlation(got[finite], wanted[finite])) < criteria.pcc:
                wrong = np.asarray((got != wanted) & counted)
                summary = (
                    f"PCC is {pcc:.6f}, below {criteria.pcc}; "
                    f"{np.count_nonzero(wrong):,} of {np.count_nonzero(counted):,} values differ"
                )
    if not wrong.any():
        return None
    first = np.unravel_index(np.argmax(wrong), wrong.shape)
    place = f"first at [{', '.join(map(str, first))}]: " if first else ""
    unwritten = " (never written)" if _is_poison(actual[first]) else ""
    values = f"got {_shown(actual[first], actual.dtype)}{unwritten}, expected {_shown(expect[first], actual.dtype)}"
    return Difference(wrong, f"{summary}; {place}{values}")


def correlation(got: np.ndarray, wanted: np.ndarray) -> float:
    """Pearson's. A constant array has none, so it counts as 1 if the two are equal and as 0 if not."""
    if np.array_equal(got, wanted):
        return 1.0
    x, y = (array.astype(np.float64) - array.mean(dtype=np.float64) for array in (got, wanted))
    scale = np.linalg.norm(x) * np.linalg.norm(y)
    return float(x @ y / scale) if np.ptp(x) and np.ptp(y) and np.isfinite(scale) else 0.0


def unit_in_last_place(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The gap between numbers of that type, at each value."""
    if not is_float(dtype):
        return np.ones(values.shape)
    from ml_dtypes import finfo

    kind = finfo(dtype)
    _, exponent = np.frexp(np.maximum(np.abs(values), float(kind.smallest_normal)))
    return np.ldexp(1.0, exponent - 1 - kind.nmant)


def _comparable(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float64) if is_float(array.dtype) else array


def _outside_tolerance(
    got: np.ndarray, wanted: np.ndarray, dtype: np.dtype, criteria: Criteria
) -> tuple[np.ndarray, str]:
    unequal = got != wanted
    if criteria == Criteria():
        return unequal, ""
    got, wanted = got.astype(np.float64), wanted.astype(np.float64)
    error = np.abs(got - wanted)
    # The poison of bfloat8_b is finite, and PCC alone would not see a tensor that is wrong in proportion.
    wrong = ~np.isfinite(error) | (got == BLOCK_POISON)
    limits = []
    if criteria.atol is not None or criteria.rtol is not None:
        wrong |= error > (criteria.atol or 0) + (criteria.rtol or 0) * np.abs(wanted)
        limits.append(
            " + ".join(
                f"{name} {v:g}" for name, v in (("atol", criteria.atol), ("rtol", criteria.rtol)) if v is not None
            )
        )
    if criteria.ulp is not None:
        wrong |= error > criteria.ulp * unit_in_last_place(wanted, dtype)
        limits.append(f"{criteria.ulp:g} ULP")
    return wrong & unequal, f" by more than {' or '.join(limits)}" if limits else ""


def _is_poison(value: np.generic) -> bool:
    raw = np.asarray(value).tobytes()
    return (len(raw) > 1 and POISON_WORD.to_bytes(4, "little").startswith(raw)) or bool(float(value) == BLOCK_POISON)


def _shown(value: np.generic, dtype: np.dtype) -> str:
    number = float(value) if is_float(value.dtype) else value.item()
    if isinstance(number, float):
        return f"{number:.9g}"
    return f"{number} ({number:#x})" if dtype.kind == "u" and number > 9 else str(number)
