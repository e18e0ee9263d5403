"""Config as plain nested dicts and lists, addressed by dotted keys. Changes copy only the path to the key."""

from collections.abc import Iterator
from typing import Any

from xbench.errors import UserError

KeyPath = tuple[str | int, ...]
MISSING: Any = type("Missing", (), {"__reduce__": lambda self: "MISSING", "__module__": __name__})()


def _child(node: Any, key: str) -> Any:
    if isinstance(node, dict):
        return node.get(key, MISSING)
    if isinstance(node, list) and key.isdecimal() and int(key) < len(node):
        return node[int(key)]
    return MISSING


def get(config: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        config = _child(config, key)
    return config


def with_value(config: Any, dotted: str, value: Any, above: str = "") -> Any:
    """The value MISSING removes the key."""
    key, _, rest = dotted.partition(".")
    child = _child(config, key)
    if config is MISSING or config is None:
        config = {}
    if not isinstance(config, dict) and child is MISSING:
        raise UserError(f"{above}{dotted}: {above[:-1]} is {config!r}, which has no '{key}'.")
    changed = config.copy()
    slot = key if isinstance(config, dict) else int(key)
    changed[slot] = with_value(child, rest, value, f"{above}{key}.") if rest else value
    if changed[slot] is MISSING:
        del changed[slot]
    return changed


def with_path(node: Any, path: KeyPath, value: Any) -> Any:
    """For a key that exists."""
    if not path:
        return value
    changed = node.copy()
    changed[path[0]] = with_path(node[path[0]], path[1:], value)
    return changed


def texts(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    """Each string, with its path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts(item, (*path, key))


def spelt(path: KeyPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).lstrip(".")
