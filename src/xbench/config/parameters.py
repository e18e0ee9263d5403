"""Giving a parameter's value the type of its default, so that `1` and `true`, or `2` and `2.0`, are one point."""

import math
from typing import Any

from xbench.experiment.formulas import is_formula


def is_dynamic(value: Any) -> bool:
    """Whether its type is known only once it has been worked out."""
    return is_formula(value) or (isinstance(value, str) and "${" in value)


def typed_like(value: Any, default: Any) -> Any:
    """Raises ValueError with what the value must be. A default that is null or dynamic allows anything."""
    if default is None or is_dynamic(default) or is_dynamic(value):
        return value
    if isinstance(default, list | dict):
        if type(value) is not type(default):
            raise ValueError("a list" if isinstance(default, list) else "a mapping")
        return value
    if value is None:
        return None
    if isinstance(default, str):
        if isinstance(value, list | dict):
            raise ValueError("text")
        return str(value).lower() if isinstance(value, bool) else str(value)
    if isinstance(default, bool):
        if isinstance(value, str) or value not in (0, 1):
            raise ValueError("true or false (or 1 or 0)")
        return bool(value)
    if not isinstance(value, int | float) or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError("a whole number" if isinstance(default, int) else "a number")
    if isinstance(default, float):
        return float(value)
    if value != int(value):
        raise ValueError(f"a whole number (write the default as {default}.0 to allow fractions)")
    return int(value)
