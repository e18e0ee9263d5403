"""Things that people write in YAML, which it reads as something else without a word."""

import re
import warnings
from collections.abc import Iterator

import yaml

from xbench.errors import UserError

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_INT, _FLOAT = "tag:yaml.org,2002:int", "tag:yaml.org,2002:float"


def check_for_traps(text: str, file: str) -> None:
    for node in _nodes(yaml.compose(text, _LOADER), set()):
        if isinstance(node, yaml.ScalarNode) and node.tag in (_INT, _FLOAT):
            _check_number(node, file)
        elif isinstance(node, yaml.MappingNode) and node.flow_style:
            _check_flow_mapping(node, file)


def _nodes(node: yaml.Node | None, seen: set[int]) -> Iterator[yaml.Node]:
    if node is None or id(node) in seen:
        return
    seen.add(id(node))
    yield node
    if isinstance(node, yaml.CollectionNode):
        for item in node.value:
            yield from _nodes(item[1] if isinstance(node, yaml.MappingNode) else item, seen)


def _check_number(node: yaml.ScalarNode, file: str) -> None:
    is_octal = node.tag == _INT and re.fullmatch(r"[-+]?0+[1-7][0-7_]+", node.value)
    if is_octal or ":" in node.value:
        raise UserError(
            f"{file}:{node.start_mark.line + 1}: YAML reads {node.value} in base {8 if is_octal else 60}. "
            "Write a plain decimal number, or put text in quotes."
        )


def _check_flow_mapping(node: yaml.MappingNode, file: str) -> None:
    """In {FAST=1}, {FAST:1} and {FAST}, the whole is a key whose value is null."""
    for key, value in node.value:
        if not (isinstance(key, yaml.ScalarNode) and isinstance(value, yaml.ScalarNode)):
            continue
        if value.value.startswith("=") and any(value.value.count(a) != value.value.count(b) for a, b in ("()", "[]")):
            return  # a formula that YAML split at a comma, which has a message of its own
        if value.value or value.style:
            continue
        place = f"{file}:{key.start_mark.line + 1}"
        if match := re.fullmatch(r"([\w.]+)\s*[=:](?!=)\s*(.+)", key.value):
            raise UserError(
                f"{place}: YAML reads `{key.value}` as a key with no value. Write `{match[1]}: {match[2]}`."
            )
        warnings.warn(f"{place}: `{key.value}` has no value, so it is left out. Give it one, or null.", stacklevel=1)
