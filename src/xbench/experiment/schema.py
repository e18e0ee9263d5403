"""The sections of an experiment file. Almost any value may be a formula; one that is written out is checked here."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator

from xbench.errors import PointFailure
from xbench.experiment import values
from xbench.experiment.formulas.parsing import has_formula, is_formula
from xbench.experiment.planning.cores import core_set_form, grid_form
from xbench.experiment.planning.kernel_config import kernel_config
from xbench.experiment.validation import Strict, without_nulls


def _read_by(reader: values.Reader) -> AfterValidator:
    def check(value: Any) -> Any:
        try:
            if not has_formula(value):
                reader(value)
        except PointFailure:
            pass  # it becomes the point's row
        return value

    return AfterValidator(check)


def _init(value: Any) -> None:
    if isinstance(value, str):
        values.one_of(["random", "zeros"])(value)


def _not_text(value: Any) -> None:
    if isinstance(value, str):
        raise ValueError(f"is the text {value!r}. A formula starts with `=`.")


def _semaphores(value: Any) -> Any:
    """A count or a formula stays as it is. A list's bare numbers are initial values; a mapping's keys only document."""
    value = list(value.values()) if isinstance(value, dict) else value
    if isinstance(value, list):
        return [Semaphore.model_validate(item if isinstance(item, dict) else {"initial": item}) for item in value]
    return value if is_formula(value) else values.integer(value)


Integer = Annotated[Any, _read_by(values.integer)]
Truth = Annotated[Any, _read_by(values.truth)]
Text = Annotated[Any, _read_by(values.text)]
Args = Annotated[Any, _read_by(values.words)]
DType = Annotated[Any, _read_by(values.dtype)]
Cores = Annotated[Any, _read_by(core_set_form)]
Tolerance = Annotated[Any, _read_by(values.tolerance)]
Data = Annotated[Any, _read_by(_not_text)]


class Shard(Strict):
    strategy: Annotated[Any, _read_by(values.strategy)]
    shape: Annotated[Any, _read_by(values.pair)]
    orientation: Annotated[Any, _read_by(values.orientation)] = "row_major"
    cores: Cores = None


class Tensor(Strict):
    shape: Annotated[Any, _read_by(values.integers)]
    dtype: DType
    layout: Annotated[Any, _read_by(values.layout)] = "row_major"
    memory: Annotated[Any, _read_by(values.memory)] = None
    init: Annotated[Any, _read_by(_init)] = None
    shard: Shard | None = None
    guard: Integer = 0
    unchanged: Truth = False
    when: Truth = True


class CircularBuffer(Strict):
    index: Integer
    pages: Integer
    page_bytes: Integer = None
    dtype: DType = None
    tensor: Text = None
    cores: Cores = None
    when: Truth = True


class Semaphore(Strict):
    initial: Annotated[Any, _read_by(values.word)] = 0
    cores: Cores = None


class Kernel(Strict):
    source: Text
    config: Annotated[Any, _read_by(kernel_config)]
    cores: Cores = None
    defines: Annotated[Any, _read_by(values.defines)] = Field(default_factory=dict)
    flags: Annotated[Any, _read_by(values.flags)] = Field(default_factory=list)
    compile_args: Args = Field(default_factory=list)
    named_args: Annotated[Any, _read_by(values.named_words)] = Field(default_factory=dict)
    common_args: Args = Field(default_factory=list)
    runtime_args: Args = Field(default_factory=list)
    include_paths: Annotated[Any, _read_by(values.texts)] = Field(default_factory=list)
    when: Truth = True


class Check(Strict):
    actual: Data
    expect: Data
    atol: Tolerance = None
    rtol: Tolerance = None
    ulp: Tolerance = None
    pcc: Annotated[Any, _read_by(values.correlation)] = None
    part: Data = None
    when: Truth = True
    explain: Any = None


class Metric(Strict):
    value: Annotated[Any, _read_by(values.number)]
    unit: str = ""
    better: Literal["higher", "lower"] | None = None
    when: Truth = True


class Timer(Strict):
    cycles: Data


class Sections(Strict):
    host: str | None = None
    let: dict[str, Any] = Field(default_factory=dict)
    require: dict[str, Truth] = Field(default_factory=dict)
    grid: Annotated[Any, _read_by(grid_form)]
    tensors: dict[str, Tensor] = Field(default_factory=dict)
    cbs: dict[str, CircularBuffer] = Field(default_factory=dict)
    semaphores: Annotated[Any, AfterValidator(_semaphores)] = 0
    kernels: Annotated[dict[str, Kernel], Field(min_length=1)]
    checks: dict[str, Check] = Field(default_factory=dict)
    repeats: Annotated[Any, _read_by(values.positive)] = 1
    metrics: dict[str, Metric] = Field(default_factory=dict)
    baseline: dict[str, Any] = Field(default_factory=dict)
    timer: Timer | None = None

    @field_validator("tensors", "cbs", "kernels", "checks", "metrics", "require", mode="before")
    @classmethod
    def _null_removes_an_inherited_entry(cls, value: Any) -> Any:
        return without_nulls(value)
