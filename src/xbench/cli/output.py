"""What `--format json` prints."""

import json
import math
from collections.abc import Mapping
from datetime import datetime
from typing import Any


def print_json(value: Any) -> None:
    print(json.dumps(as_json(value), indent=1, default=str), flush=True)


def as_json(value: Any) -> Any:
    """JSON has no NaN, no infinity and no time."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value.isoformat() if isinstance(value, datetime) else value
