"""Comparing two arrays, and saying how they differ. NaN never passes, since it is also what unwritten memory holds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xbench.hardware.arrays import BLOCK_POISON, POISON_WORD, is_float

# Arrays are widened to float64 in pieces of this many values, which keeps memory small and in the cache.
PIECE = 1 << 15


@dataclass(frozen=True)
class Criteria:
    """All that are given must hold. With none, values must be equal."""

    atol: float | None = None
    rtol: float | None = None
    ulp: float | None = None
    pcc: float | None = None

    def describe_limits(self) -> str:
        parts = [f"{name} {v:g}" for name, v in (("atol", self.atol), ("rtol", self.rtol)) if v is not None]
        limits = [" + ".join(parts)] if parts else []
        if self.ulp is not None:
            limits.append(f"{self.ulp:g} ULP")
        return f" by more than {' or '.join(limits)}" if limits else ""


@dataclass(frozen=True)
class Difference:
    wrong: np.ndarray  # a mask, of the shape of `actual`
    message: str


def compare(
    actual: np.ndarray,
    expect: np.ndarray,
    criteria: Criteria,
    part: np.ndarray | None = None,
    unwritten: np.ndarray | None = None,
) -> Difference | None:
    """The arrays have one shape. `part` masks the values that count; those that `unwritten` masks are wrong."""
    counted = np.broadcast_to(True, actual.shape) if part is None else part
    with np.errstate(all="ignore"):
        pieces = _pieces(actual, expect, counted)
        wrong = np.concatenate([_is_outside(got, wanted, actual.dtype, criteria) & own for got, wanted, own in pieces])
        wrong = wrong.reshape(actual.shape)
        if unwritten is not None:
            wrong |= unwritten & counted
        start, limits = "", criteria.describe_limits()
        if not wrong.any():
            if criteria.pcc is None or (pcc := correlation(actual, expect, counted)) >= criteria.pcc:
                return None
            wrong = np.asarray((_comparable(actual) != _comparable(expect)) & counted)
            start, limits = f"PCC is {pcc:.6f}, below {criteria.pcc}; ", ""
    summary = f"{start}{np.count_nonzero(wrong):,} of {np.count_nonzero(counted):,} values differ{limits}"
    first = np.unravel_index(np.argmax(wrong), wrong.shape)
    place = f"first at [{', '.join(map(str, first))}]: " if first else ""
    got = _shown(actual[first], actual.dtype)
    if _is_poison(actual[first]) or (unwritten is not None and unwritten[first]):
        got += " (never written)"
        note = ". It comes from the poison that memory is filled with before a launch"
    elif unwritten is not None and (count := np.count_nonzero(unwritten & counted)):
        note = f"; {count:,} of them come from poison, and were never written"
    else:
        note = ""
    return Difference(wrong, f"{summary}; {place}got {got}, expected {_shown(expect[first], actual.dtype)}{note}")


def correlation(actual: np.ndarray, expect: np.ndarray, counted: np.ndarray) -> float:
    """Pearson's, where `expect` is finite. A constant array has none: it counts as 1 if the two are equal, else 0."""

    def pairs() -> Iterator[np.ndarray]:
        for got, wanted, own in _pieces(actual, expect, counted):
            pair = np.array([got, wanted], np.float64)
            keep = own & np.isfinite(wanted)
            if keep.any():
                yield pair if keep.all() else pair[:, keep]

    count, total, low, high, is_equal = 0, np.zeros(2), np.full(2, np.inf), np.full(2, -np.inf), True
    for pair in pairs():
        count, total = count + pair.shape[1], total + pair.sum(axis=1)
        low, high = np.minimum(low, pair.min(axis=1)), np.maximum(high, pair.max(axis=1))
        is_equal = is_equal and np.array_equal(*pair)
    if is_equal:
        return 1.0
    centred = (pair - (total / count)[:, None] for pair in pairs())
    # Not `@`, whose threads would cost more than they save on pieces this small.
    (xx, xy), (_, yy) = sum((np.einsum("in,jn->ij", pair, pair) for pair in centred), np.zeros((2, 2)))
    scale = np.sqrt(xx) * np.sqrt(yy)
    return float(xy / scale) if (low < high).all() and np.isfinite(scale) else 0.0


def unit_in_last_place(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The gap between numbers of that type, at each value."""
    if not is_float(dtype):
        return np.ones(values.shape)
    from ml_dtypes import finfo

    kind = finfo(dtype)
    _, exponent = np.frexp(np.maximum(np.abs(values), float(kind.smallest_normal)))
    return np.ldexp(1.0, exponent - 1 - kind.nmant)


def _pieces(*arrays: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    for piece in np.nditer(arrays, ["external_loop", "buffered"], order="C", buffersize=PIECE):
        yield tuple(map(_comparable, piece))


def _comparable(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float64) if is_float(array.dtype) else array


def _is_outside(got: np.ndarray, wanted: np.ndarray, dtype: np.dtype, criteria: Criteria) -> np.ndarray:
    unequal: np.ndarray = got != wanted
    if criteria == Criteria():
        return unequal
    got, wanted = np.asarray(got, np.float64), np.asarray(wanted, np.float64)
    error = np.abs(got - wanted)
    # The poison of block formats is finite, and PCC alone would not see a tensor that is wrong in proportion.
    wrong = ~np.isfinite(error) | (got == BLOCK_POISON)
    if criteria.atol is not None or criteria.rtol is not None:
        wrong |= error > (criteria.atol or 0) + (criteria.rtol or 0) * np.abs(wanted)
    if criteria.ulp is not None:
        wrong |= error > criteria.ulp * unit_in_last_place(wanted, dtype)
    return np.asarray(wrong & unequal)


def _is_poison(value: np.generic) -> bool:
    """An output's own, or what was copied from a CB. One byte could be anything."""
    raw, word = np.asarray(value).tobytes(), POISON_WORD.to_bytes(4, "little")
    return raw in (word, word[:2], word[2:]) or bool(float(value) == BLOCK_POISON)


def _shown(value: np.generic, dtype: np.dtype) -> str:
    number = float(value) if is_float(value.dtype) else value.item()
    if isinstance(number, float):
        return f"{number:.9g}"
    return f"{number} ({number:#x})" if dtype.kind == "u" and number > 9 else str(number)
