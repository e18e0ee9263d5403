"""What `--format json` prints."""

import json
import math
from collections.abc import Mapping
from datetime import datetime
from typing import Any


def print_json(value: Any) -> None:
    print(json.dumps(_plain(value), indent=1, default=str), flush=True)


def _plain(value: Any) -> Any:
    """JSON has no NaN, no infinity and no time."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.isoformat() if isinstance(value, datetime) else value
