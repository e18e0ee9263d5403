"""Reads an op's attributes, which the profiler writes as C++ prints them."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_WORDS = {"true": True, "false": False, "std::nullopt": None}
_CORE = r"(?:\(x=(\d+);y=(\d+)\)|(\d+)-(\d+))"


class Struct(NamedTuple):
    name: str
    fields: dict[str, Any]


class Core(NamedTuple):
    x: int
    y: int


class Rectangle(NamedTuple):
    first: Core
    last: Core


def parsed(value: Any) -> Any:
    """An enum becomes its member's name. What is already JSON stays as it is, and `type` names a struct."""
    if isinstance(value, dict):
        return Struct(value["type"], {name: each for name, each in value.items() if name != "type"})
    if not isinstance(value, str):
        return value
    text = value.strip()
    if text in _WORDS:
        return _WORDS[text]
    if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]?\d+)?", text):
        return json.loads(text)
    if core := re.fullmatch(_CORE, text):
        return Core(*(int(number) for number in core.groups() if number))
    if re.fullmatch(rf"\[{_CORE} - {_CORE}\]", text):
        return Rectangle(*map(parsed, text[1:-1].split(" - ")))
    if text[:1] in ("{", "["):
        return [parsed(each) for each in _items(text[1:-1])]
    if re.match(r"\w+=", text):
        return Struct("", _fields(text))
    if call := re.fullmatch(r"(\w+)(?:<[^>]*>)?\((.*)\)", text):
        name, inside = call.groups()
        if inside.startswith("["):
            return parsed(inside)
        fields = _fields(inside)
        return fields.get("base", Struct(name, fields))
    return text.rpartition("::")[2]


def _fields(text: str) -> dict[str, Any]:
    return {name: parsed(value) for name, _, value in (each.partition("=") for each in _items(text))}


def _items(text: str) -> Iterator[str]:
    depth = start = 0
    for position, letter in enumerate(f"{text};"):
        depth += (letter in "([{<") - (letter in ")]}>")
        if letter == ";" and not depth:
            if item := text[start:position].strip():
                yield item
            start = position + 1
