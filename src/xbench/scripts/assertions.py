"""Sees the user's assertions pass and fail: `assert`, and calls such as `np.testing.assert_allclose`."""

import ast
import builtins
from collections.abc import Callable
from types import TracebackType

_NAME = "__xbench_assertion__"


class Assertions(ast.NodeTransformer):
    def __init__(self, on_end: Callable[[BaseException | None], None]) -> None:
        self._on_end = on_end
        setattr(builtins, _NAME, self)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._on_end(error)

    def visit_Assert(self, node: ast.stmt) -> ast.stmt:
        watched = ast.With([ast.withitem(ast.Name(_NAME, ast.Load()))], [node])
        return ast.fix_missing_locations(ast.copy_location(watched, node))

    def visit_Expr(self, node: ast.Expr | ast.Assign | ast.Return) -> ast.stmt:
        called = node.value.func if isinstance(node.value, ast.Call) else None
        name = getattr(called, "attr", None) or getattr(called, "id", "")
        return self.visit_Assert(node) if name.lstrip("_").startswith("assert") else node

    visit_Assign = visit_Return = visit_Expr
