"""Working out formulas. Scopes nest (point, launch, core), and a `let` entry is worked out once in the innermost
one that it depends on."""

import builtins
import traceback
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

from xbench.errors import ExperimentError, Invalid, PointFailure, UserError
from xbench.experiment.definition import Definition
from xbench.experiment.formulas import is_formula, parse
from xbench.experiment.names import FORMULA_NAMES

T = TypeVar("T")
FOLDER_ADVICE = 'Host code runs in another folder, so name a file from its own: Path(__file__).parent / "bias.txt"'


class Unavailable(Exception):
    """A formula needs what this run does not have, such as a time on a simulator. It is not the formula's fault."""


class Lazy:
    """A binding that is made when a formula first uses it."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self.make = make


class _OutOfPlace(Exception):
    pass


class Scope(dict[str, Any]):
    """It is the globals of the formulas that it runs: a name that is missing is looked up, then kept."""

    def __init__(
        self, definition: Definition, bindings: Mapping[str, Any], seed: tuple[int, ...], parent: "Scope | None" = None
    ) -> None:
        super().__init__(__builtins__=builtins)
        self.definition = definition
        self.bindings = bindings
        self.seed = seed
        self.parent = parent
        self.root: Scope = self if parent is None else parent.root
        self.has_drawn = False  # on the root: whether any formula has used random numbers yet

    def within(
        self, provided: Mapping[str, Any], own: Mapping[str, Any] | None = None, salt: int | None = None
    ) -> "Scope":
        """An inner scope. The user's names shadow those that xbench has `provided`; `own` binds the user's."""
        bindings = {name: value for name, value in provided.items() if name not in self.definition.kinds}
        return Scope(
            self.definition, {**bindings, **(own or {})}, self.seed if salt is None else (*self.seed, salt), self
        )

    def __missing__(self, name: str) -> Any:
        derived = self.definition.derived.get(name)
        if name in self.bindings:
            value = self.bindings[name]
            value = value.make() if isinstance(value, Lazy) else value
        elif derived and (self.parent is None or self._changes(name)):
            value = self.evaluate(derived[1], derived[0])
        elif self.parent is not None:
            value = self.parent[name]
        elif name in self.definition.kinds:
            raise _OutOfPlace(f"'{name}' is {self.definition.kinds[name]}, which only other metrics can use")
        elif name in FORMULA_NAMES:
            raise _OutOfPlace(f"'{name}' has a value only in {FORMULA_NAMES[name]}")
        else:
            raise KeyError(name)  # Python then tries its builtins
        self[name] = value
        return value

    def _changes(self, name: str) -> bool:
        return not self.definition.reach[name].isdisjoint(self.bindings)

    def evaluate(self, value: Any, where: str) -> Any:
        if is_formula(value):
            return self._run(value, where)
        if isinstance(value, list):
            return [self.evaluate(item, f"{where}[{index}]") for index, item in enumerate(value)]
        if isinstance(value, dict):
            return {key: self.evaluate(item, f"{where}.{key}") for key, item in value.items()}
        return value

    def read(self, value: Any, where: str, reader: Callable[[Any], T]) -> T:
        result = self.evaluate(value, where)
        try:
            return reader(result)
        except ValueError as error:
            raise ExperimentError(where, str(error)) from None
        except Invalid as error:
            raise Invalid(f"{where}: {error}") from None

    def generator(self, where: str) -> Any:
        """Seeded by the key, so that its numbers depend neither on other keys nor on the order of evaluation."""
        import numpy as np

        self.root.has_drawn = True
        return np.random.default_rng([*self.seed, zlib.crc32(where.encode())])

    def _run(self, text: str, where: str) -> Any:
        formula = parse(text, where)
        names = self
        if "rng" in formula.names and "rng" not in self.definition.kinds:
            names = self.within({})
            names["rng"] = self.generator(where)
        try:
            return FunctionType(formula.code, names)()
        except (PointFailure, UserError, Unavailable, MemoryError):
            raise
        except _OutOfPlace as error:
            raise ExperimentError(where, f"{error}.") from None
        except (Exception, SystemExit) as error:
            texts = [
                f"{name} is text, {v!r}" for name in sorted(formula.names) if _is_number_like(v := names.get(name))
            ]
            hint = f". {texts[0]}: write a plain number, without quotes or a unit." if texts else ""
            raise ExperimentError(where, f"the formula `{text}` failed: {explained(error)}{hint}") from error


def _is_number_like(value: Any) -> bool:
    return isinstance(value, str) and value.strip().lstrip("+-")[:1].isdigit()


def explained(error: BaseException) -> str:
    """The exception, and the line of the user's own Python that led to it."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "kernels" in Path(frame.filename).parts]
    place = f" ({Path(frames[-1].filename).name}:{frames[-1].lineno})" if frames else ""
    if isinstance(error, FileNotFoundError) and not Path(str(error.filename)).is_absolute():
        place += f". {FOLDER_ADVICE}"
    return f"{type(error).__name__}: {error}{place}"
