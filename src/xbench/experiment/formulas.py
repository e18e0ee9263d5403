"""Formulas: strings that start with `=` and hold a Python expression."""

import ast
import dis
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any, TypeGuard

from xbench.errors import ExperimentError
from xbench.inputs.watcher import FORMULA_FILE

QUOTING_ADVICE = "Inside [] or {}, YAML splits an unquoted formula at a comma or a bracket: put quotes around it."


@dataclass(frozen=True)
class Formula:
    code: CodeType  # of a function without arguments, so that comprehensions see every name and `:=` leaks none
    names: frozenset[str]
    host_names: frozenset[str]


def is_formula(value: Any) -> TypeGuard[str]:
    return isinstance(value, str) and value.startswith("=")


def parse(text: str, where: str) -> Formula:
    try:
        return _compiled(text)
    except (SyntaxError, ValueError) as error:
        unbalanced = any(text.count(left) != text.count(right) for left, right in ("()", "[]", "{}"))
        reason = f"is unbalanced. {QUOTING_ADVICE}" if unbalanced else f"is not a Python expression: {error.args[0]}."
        raise ExperimentError(where, f"the formula `{text}` {reason}") from None


def find_formulas(value: Any, where: str) -> Iterator[tuple[str, Formula]]:
    """Every formula in a value, with its key."""
    if is_formula(value):
        yield where, parse(value, where)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from find_formulas(item, f"{where}.{key}" if where else str(key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from find_formulas(item, f"{where}[{index}]")


def names_in(value: Any, where: str = "") -> frozenset[str]:
    return frozenset().union(*(formula.names for _, formula in find_formulas(value, where)))


def has_formula(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(has_formula, value.values() if isinstance(value, dict) else value))
    return is_formula(value)


@lru_cache(maxsize=4096)
def _compiled(text: str) -> Formula:
    if not text[1:].strip():
        raise SyntaxError("it is empty")
    tree = ast.parse(f"lambda: (\n{text[1:]}\n)", mode="eval")
    code = next(c for c in compile(tree, FORMULA_FILE, "eval").co_consts if isinstance(c, CodeType))
    host_names = frozenset(
        node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "host"
    )
    return Formula(code, frozenset(_global_names(code)), host_names)


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
