"""An experiment's sections with its parameters' names: all that can be checked before any formula runs."""

import builtins
import threading
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from cachetools import LRUCache, cached

from xbench.errors import ExperimentError, suggest
from xbench.experiment.formulas import find_formulas, has_formula, is_formula, names_in
from xbench.experiment.names import FORMULA_NAMES, RESERVED_PREFIX, RUN_OPTIONS, SECTIONS
from xbench.experiment.schema.sections import Sections
from xbench.experiment.schema.validation import validated
from xbench.results.columns import COLUMNS


class Definition:
    def __init__(
        self, sections: Mapping[str, Any], parameters: Mapping[str, Any], main: "Definition | None" = None
    ) -> None:
        """With `main`, this is its baseline."""
        # Before the schema, which would see a formula that YAML split as a stray key.
        self.formulas = list(find_formulas({**parameters, **sections}, ""))
        self.sections = validated(Sections, dict(sections))
        self._given = sections, parameters
        self.kinds = _namespace(self.sections, parameters)

        # Names whose value is worked out when first used, each with its key.
        self.derived: dict[str, tuple[str, Any]] = {
            **{name: (name, value) for name, value in parameters.items() if has_formula(value)},
            **{name: (f"let.{name}", value) for name, value in self.sections.let.items()},
        }
        if main:
            self.derived |= {name: (f"baseline.{name}", value) for name, value in self.sections.baseline.items()}
            for name in main.relative_to_the_point:
                del self.derived[name]
        uses = {name: names_in(value) for name, (_, value) in self.derived.items()}
        uses |= {name: names_in([m.value, m.when]) for name, m in self.sections.metrics.items()}
        self.reach = _closure(uses, self.kinds)

        self._check_names_exist()
        for name in self.sections.baseline:
            if self.kinds.get(name) not in ("a parameter", "a `let` entry"):
                known = [*parameters, *self.sections.let]
                raise ExperimentError("baseline", f"'{name}' is no parameter or `let` entry.{suggest(name, known)}")

    @cached_property
    def baseline(self) -> "Definition":
        return Definition(*self._given, main=self)

    @cached_property
    def relative_to_the_point(self) -> list[str]:
        """The baseline's names whose formulas use the point's own value of that name."""
        return [name for name, value in self.sections.baseline.items() if name in self.reached_by(value)]

    def reached_by(self, value: Any) -> frozenset[str]:
        """The names that a value's formulas use, directly or through others."""
        names = names_in(value)
        return names.union(*(self.reach.get(name, ()) for name in names))

    def _check_names_exist(self) -> None:
        known = {*self.kinds, *FORMULA_NAMES}
        for where, formula in self.formulas:
            for name in sorted(formula.names - known):
                if not hasattr(builtins, name):
                    raise ExperimentError(where, f"there is no '{name}' for a formula to use.{suggest(name, known)}")


def _outline(sections: Mapping[str, Any], parameters: Mapping[str, Any]) -> str:
    """As text, since 1 == 1.0 == True."""
    return repr((sections, {name: value if has_formula(value) else None for name, value in parameters.items()}))


@cached(LRUCache(64), key=_outline, lock=threading.Lock())
def definition_of(sections: Mapping[str, Any], parameters: Mapping[str, Any]) -> Definition:
    """Most points of a sweep have the same one, which saves checking everything again."""
    return Definition(sections, parameters)


def _namespace(sections: Sections, parameters: Mapping[str, Any]) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for prefix, kind, names in (
        ("", "a parameter", parameters),
        ("let.", "a `let` entry", sections.let),
        ("tensors.", "a tensor", sections.tensors),
        ("metrics.", "a metric", sections.metrics),
    ):
        for name in names:
            is_column = kind in ("a parameter", "a metric")
            if name in kinds:
                raise ExperimentError(prefix + name, f"'{name}' is both {kinds[name]} and {kind}. Rename one.")
            if name.startswith(RESERVED_PREFIX) or (is_column and name in (*COLUMNS, *RUN_OPTIONS, *SECTIONS)):
                raise ExperimentError(prefix + name, f"the name '{name}' is reserved by xbench. Rename it.")
            if "." in name or is_formula(name):
                raise ExperimentError(prefix + name, "a name holds only letters, digits and underscores.")
            kinds[name] = kind
    return kinds


def _closure(uses: Mapping[str, frozenset[str]], kinds: Mapping[str, str]) -> dict[str, frozenset[str]]:
    reach: dict[str, frozenset[str]] = {}

    def visit(name: str, path: list[str]) -> frozenset[str]:
        if name in path:
            where = {"a `let` entry": "let.", "a metric": "metrics."}.get(kinds[name], "") + name
            raise ExperimentError(
                where, f"the formula refers to itself: {' -> '.join([*path[path.index(name) :], name])}."
            )
        if name in uses and name not in reach:
            reach[name] = uses[name].union(*(visit(used, [*path, name]) for used in sorted(uses[name])))
        return reach.get(name, frozenset())

    for name in uses:
        visit(name, [])
    return reach
