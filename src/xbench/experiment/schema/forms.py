"""The forms that a key's value can have: the reader that checks it, and what editors are told of it."""

from typing import Annotated, Any, get_args

from pydantic import AfterValidator, WithJsonSchema

from xbench.errors import PointFailure
from xbench.experiment.formulas import has_formula
from xbench.experiment.schema import values
from xbench.experiment.schema.cores import core_set_form, grid_form
from xbench.experiment.schema.kernel_config import COMPUTE_KEYS, MOVER_KEYS, kernel_config
from xbench.hardware import program
from xbench.hardware.dtypes import DTYPES

_FORMULA = {"type": "string", "pattern": r"^=|\$\{"}


def _read_by(reader: values.Reader) -> AfterValidator:
    def check(value: Any) -> Any:
        try:
            if not has_formula(value):
                reader(value)
        except PointFailure:
            pass  # it becomes the point's row
        return value

    return AfterValidator(check)


def _written_as(*forms: str | dict[str, Any]) -> WithJsonSchema:
    """Each form is a JSON Schema, or the name of a JSON type. A formula, or null for the default, is always allowed."""
    written = [{"type": form} if isinstance(form, str) else form for form in forms]
    return WithJsonSchema({"anyOf": [*written, _FORMULA, {"type": "null"}]})


def _words(*names: str) -> WithJsonSchema:
    return _written_as({"enum": list(names)})


def _mapping(*keys: str) -> dict[str, Any]:
    return {"type": "object", "properties": {key: {} for key in keys}, "additionalProperties": False}


def _init(value: Any) -> None:
    if isinstance(value, str):
        values.one_of(["random", "zeros"])(value)


def _not_text(value: Any) -> None:
    if isinstance(value, str):
        raise ValueError(f"is the text {value!r}. A formula starts with `=`.")


_CONFIGS = {"enum": ["reader", "writer", "compute"]}, _mapping(*MOVER_KEYS), _mapping(*COMPUTE_KEYS)

Integer = Annotated[Any, _read_by(values.integer), _written_as("integer")]
Positive = Annotated[Any, _read_by(values.positive), _written_as("integer")]
Step = Annotated[Any, _read_by(values.natural), _written_as("integer")]
Word = Annotated[Any, _read_by(values.word), _written_as("integer", "boolean")]
Number = Annotated[Any, _read_by(values.number), _written_as("number")]
Tolerance = Annotated[Any, _read_by(values.tolerance), _written_as("number")]
Correlation = Annotated[Any, _read_by(values.correlation), _written_as("number")]
Truth = Annotated[Any, _read_by(values.truth), _written_as("boolean", "integer")]
Text = Annotated[Any, _read_by(values.text), _written_as("string")]
Texts = Annotated[Any, _read_by(values.texts), _written_as("array")]
Integers = Annotated[Any, _read_by(values.integers), _written_as("array")]
Pair = Annotated[Any, _read_by(values.pair), _written_as({"type": "array", "minItems": 2, "maxItems": 2})]
Data = Annotated[Any, _read_by(_not_text), _written_as("number", "boolean", "array")]
Init = Annotated[Any, _read_by(_init), _written_as({"enum": ["random", "zeros"]}, "number", "array")]
DType = Annotated[Any, _read_by(values.dtype), _words(*DTYPES)]
Layout = Annotated[Any, _read_by(values.layout), _words(*values.LAYOUTS)]
Memory = Annotated[Any, _read_by(values.memory), _words(*values.MEMORIES)]
Strategy = Annotated[Any, _read_by(values.strategy), _words(*values.STRATEGIES)]
Orientation = Annotated[Any, _read_by(values.orientation), _words(*values.ORIENTATIONS)]
OptLevel = Annotated[Any, _read_by(values.opt_level), _words(*get_args(program.OptLevel))]
Tile = Annotated[Any, _read_by(values.tile), _written_as("array", _mapping("height", "width", "transpose"))]
Grid = Annotated[Any, _read_by(grid_form), _written_as("array", _mapping("first"))]
Cores = Annotated[Any, _read_by(core_set_form), _written_as("array", _mapping("first", "rect"))]
KernelConfig = Annotated[Any, _read_by(kernel_config), _written_as(*_CONFIGS)]
Args = Annotated[Any, _read_by(values.words), _written_as("array", "object", "integer")]
NamedArgs = Annotated[Any, _read_by(values.named_words), _written_as("object")]
Defines = Annotated[Any, _read_by(values.defines), _written_as("object")]
Flags = Annotated[Any, _read_by(values.flags), _written_as("array")]
