"""An experiment's sections with its parameters' names: all that can be checked before any formula runs."""

import builtins
import difflib
import re
from collections.abc import Mapping
from typing import Any

from xbench.config.tree import interpolations
from xbench.errors import ExperimentError, suggest
from xbench.experiment.formulas.parsing import find_formulas, has_formula, is_formula, names_in
from xbench.experiment.names import FORMULA_NAMES, RESERVED_PREFIX, RUN_OPTIONS, SECTIONS, SWEEP, is_parameter
from xbench.experiment.schema import Sections
from xbench.experiment.validation import validated
from xbench.results.columns import COLUMNS

# How alike an unread parameter and a reserved key must be to count as a misspelling: `semaphore`, but not `cols`.
MISSPELLING_SIMILARITY = 0.85


class Definition:
    def __init__(self, sections: Mapping[str, Any], parameters: Mapping[str, Any]) -> None:
        # Before the schema, which would see a formula that YAML split as a stray key.
        self.formulas = list(find_formulas({**parameters, **sections}, ""))
        self.sections = validated(Sections, dict(sections))
        self._given = _outline(sections, parameters)
        self.kinds = _namespace(self.sections, parameters)

        # Names whose value is worked out when first used, each with its key.
        self.derived: dict[str, tuple[str, Any]] = {
            **{name: (name, value) for name, value in parameters.items() if has_formula(value)},
            **{name: (f"let.{name}", value) for name, value in self.sections.let.items()},
        }
        uses = {name: names_in(value) for name, (_, value) in self.derived.items()}
        uses |= {name: names_in([m.value, m.when]) for name, m in self.sections.metrics.items()}
        self.reach = _closure(uses, self.kinds)

        self._check_names_exist()
        for name in self.sections.baseline:
            if self.kinds.get(name) not in ("a parameter", "a `let` entry"):
                known = [*parameters, *self.sections.let]
                raise ExperimentError("baseline", f"'{name}' is no parameter or `let` entry.{suggest(name, known)}")

    def describes(self, sections: Mapping[str, Any], parameters: Mapping[str, Any]) -> bool:
        """Whether it can serve another point, which saves checking everything again."""
        return _outline(sections, parameters) == self._given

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


def check_parameters_are_meant(config: Mapping[str, Any]) -> None:
    """Any unknown top-level key is a parameter, so a misspelt section would otherwise pass in silence."""
    read = {name for _, formula in find_formulas(dict(config), "") for name in formula.names}
    read |= {word for _, text in interpolations(dict(config)) for word in re.findall(r"\$\{[^}\w]*(\w+)", text)}
    reserved = [*SECTIONS, SWEEP, *RUN_OPTIONS]
    for name, value in config.items():
        if not is_parameter(name) or name in read:
            continue
        if isinstance(value, dict) or difflib.get_close_matches(name.lower(), reserved, cutoff=MISSPELLING_SIMILARITY):
            hint = suggest(name, reserved) or f" The sections are {', '.join([*SECTIONS, SWEEP])}."
            raise ExperimentError(name, f"this is no section, and no formula reads it as a parameter.{hint}")


def _outline(sections: Mapping[str, Any], parameters: Mapping[str, Any]) -> str:
    # As text, since 1 == 1.0 == True.
    return repr((sections, {name: value if has_formula(value) else None for name, value in parameters.items()}))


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
