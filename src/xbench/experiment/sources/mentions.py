"""The files that a Python module may read, going by its text."""

import ast
import glob
import re
from collections.abc import Iterator
from typing import NamedTuple

from xbench.errors import ExperimentError

_JOINING_CALLS = ("join", "Path", "joinpath", "with_name")


class Mention(NamedTuple):
    path: str  # absolute, or relative to the module's folder
    is_glob: bool = False


def parse_python(content: bytes, name: str) -> ast.Module:
    try:
        return ast.parse(content)
    except (SyntaxError, ValueError) as error:
        raise ExperimentError(f"{name}:{getattr(error, 'lineno', 1)}", f"{error.args[0]}.") from None


def mentioned_files(module: ast.Module) -> set[Mention]:
    found: set[Mention] = set()
    inner: set[ast.AST] = set()
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            found.update(mention for alias in node.names for mention in _modules(alias.name))
        elif isinstance(node, ast.ImportFrom):
            found.update(mention for name in (node.module, *(a.name for a in node.names)) for mention in _modules(name))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            found.add(Mention(node.value))
        elif node not in inner and (pattern := "/".join(_path_parts(node))).strip("*./"):
            inner.update(ast.walk(node))
            if not pattern.startswith("/"):
                found.update([Mention(pattern, is_glob=True), Mention(f"{pattern}/**/*", is_glob=True)])
    return found


def _modules(name: str | None) -> Iterator[Mention]:
    if name and name != "*":
        package = name.partition(".")[0]
        yield from (Mention(f"{package}.py"), Mention(f"{package}/**/*.py", is_glob=True))


def _path_parts(node: ast.AST) -> list[str]:
    """The globs that `HERE / "data" / f"bias_{n}.txt"` and its kin join to their first folder."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        return [*_path_parts(node.left), _glob(node.right)]
    if isinstance(node, ast.Call):
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
        if name in _JOINING_CALLS and node.args:
            is_method = name in ("joinpath", "with_name")
            folder = node.func.value if is_method and isinstance(node.func, ast.Attribute) else node.args[0]
            return [*_path_parts(folder), *map(_glob, node.args if is_method else node.args[1:])]
    if isinstance(node, ast.Attribute) and node.attr == "parent" and getattr(node.value, "attr", None) == "parent":
        return [*_path_parts(node.value), ".."]
    return []


def _glob(node: ast.AST) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return glob.escape(node.value)
    if isinstance(node, ast.JoinedStr):
        pieces = [_glob(piece) for piece in node.values]
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        pieces = [_glob(node.left), _glob(node.right)]
    else:
        return "*"
    return re.sub(r"\*+", "*", "".join(pieces))
