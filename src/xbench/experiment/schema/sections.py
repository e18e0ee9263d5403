"""The sections of an experiment file. Almost any value may be a formula; one that is written out is checked here."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator, model_validator

from xbench.experiment.formulas import is_formula
from xbench.experiment.schema import forms, values
from xbench.experiment.schema.validation import MissingKey, Strict, without_nulls
from xbench.hardware.dtypes import DTYPES

_REQUIRED: Any = ...
_DTYPES = ", ".join(f"`{name}`" for name in DTYPES)


def _key(default: Any, description: str) -> Any:
    return Field(default, description=description)


def _when() -> Any:
    return _key(True, "The entry is left out where this is false.")


def _cores() -> Any:
    return _key(None, "A list of cores, a `rect`, the `first` few, or a formula on `core`. By default the grid.")


def _semaphores(value: Any) -> Any:
    """A count or a formula stays as it is. A list's bare numbers are initial values; a mapping's keys only document."""
    value = list(value.values()) if isinstance(value, dict) else value
    if isinstance(value, list):
        return [Semaphore.model_validate(item if isinstance(item, dict) else {"initial": item}) for item in value]
    return value if is_formula(value) else values.integer(value)


class Shard(Strict):
    strategy: forms.Strategy = _key(_REQUIRED, "Which way the tensor is cut: `height`, `width` or `block`.")
    shape: forms.Pair = _key(_REQUIRED, "A shard's `[height, width]`, in values.")
    orientation: forms.Orientation = _key("row_major", "Or `col_major`: the order in which cores get shards.")
    cores: forms.Cores = _key(None, "The cores that hold shards, or in DRAM the banks' numbers. By default all.")


class Tensor(Strict):
    shape: forms.Integers = _key(_REQUIRED, "A list of sizes.")
    dtype: forms.DType = _key(_REQUIRED, f"One of {_DTYPES}. Block formats need tiles.")
    layout: forms.Layout = _key("row_major", "Or `tile`: whether a page is a row or a tile.")
    tile: forms.Tile = _key(
        [32, 32],
        "`[height, width]`, or `{height, width, transpose}`. From 1x16 to 32x32, in powers of two.",
    )
    memory: forms.Memory = _key(None, "By default `dram`, or `l1` if it has a shard.")
    init: forms.Init = _key(
        None, "`random`, `zeros` or a formula. Without it the tensor is an output. Random floats are standard normal."
    )
    shard: Shard | None = _key(None, "Without it, pages are interleaved over the banks.")
    guard: forms.Integer = _key(0, "Adds this many words before and after it in each bank, which must stay intact.")
    unchanged: forms.Truth = _key(False, "Checks that the launch leaves it as it was.")
    when: forms.Truth = _when()


class CircularBuffer(Strict):
    index: forms.Integer = _key(_REQUIRED, "The number that kernels know it by.")
    pages: forms.Integer = _key(None, "How many pages it holds. Needed unless it shares a buffer.")
    page_bytes: forms.Integer = _key(None, "By default one tile.")
    dtype: forms.DType = _key(None, "Needed unless it has a tensor or shares a buffer.")
    tile: forms.Tile = _key(None, "As for a tensor.")
    face_geometry: forms.Pair = _key(None, "`[rows in a face, faces in a page]`, where `tile` does not say it.")
    tensor: forms.Text = _key(
        None, "A tensor, sharded in L1, whose memory it uses. The other keys default to the tensor's."
    )
    offset: forms.Integer = _key(0, "How many bytes into the tensor's shard it starts.")
    shares: forms.Text = _key(None, "Another CB. This one is a second index of its buffer, perhaps of another `dtype`.")
    cores: forms.Cores = _cores()
    step: forms.Step = _key(None, "The one step that has this CB. By default all have it.")
    when: forms.Truth = _when()


class Semaphore(Strict):
    id: forms.Integer = _key(None, "By default its place in the list.")
    initial: forms.Word = _key(0, "Its value when a launch starts.")
    cores: forms.Cores = _cores()


class Kernel(Strict):
    source: forms.Text = _key(None, "Its file, relative to `kernels/` or absolute.")
    code: forms.Text = _key(None, "Its text, in place of `source`.")
    op: forms.Text = _key(None, "A function of the host file that calls ttnn, in place of a kernel.")
    config: forms.KernelConfig = _key(None, "`reader`, `writer`, `compute`, or a mapping of settings.")
    opt_level: forms.OptLevel = _key(None, "`O0` to `O3`, `Os`, `Oz` or `Ofast`. By default tt-metal's own.")
    cores: forms.Cores = _cores()
    defines: forms.Defines = _key(
        {}, "Macros. False or null leaves one out, since kernels use `#ifdef`, and true is 1."
    )
    flags: forms.Flags = _key([], "Names, each defined as 1.")
    compile_args: forms.Args = _key([], "Compile-time args. Nested lists are spliced flat.")
    named_args: forms.NamedArgs = _key({}, "Named compile-time args.")
    common_args: forms.Args = _key([], "Runtime args that all cores share.")
    runtime_args: forms.Args = _key([], "Each core's runtime args; formulas here see `core`.")
    include_paths: forms.Texts = _key([], "Folders, relative to `kernels/` or absolute.")
    step: forms.Step = _key(0, "Steps launch in the order of their numbers, over the same tensors.")
    when: forms.Truth = _when()

    @model_validator(mode="after")
    def _is_one_kind(self) -> "Kernel":
        kinds = [key for key in ("source", "code", "op") if getattr(self, key) is not None]
        if len(kinds) > 1:
            raise ValueError(f"has both `{kinds[0]}` and `{kinds[1]}`. To drop an inherited one, set it to null.")
        if self.op is not None and (unused := sorted(self.model_fields_set - {"op", "step", "when"})):
            raise ValueError(f"is an op, which has no use for `{unused[0]}`.")
        if self.op is None and (not kinds or self.config is None):
            raise MissingKey("config" if kinds else "source")
        return self


class Script(Strict):
    path: forms.Text = _key(_REQUIRED, "A Python script that calls ttnn, relative to kernels/ or absolute.")
    args: Any = _key([], "Its command line: a list, or text that is split as a shell would.")


class Check(Strict):
    actual: forms.Data = _key(_REQUIRED, "What the launch gave, such as `=out.data`.")
    expect: forms.Data = _key(_REQUIRED, "What it should be. It is broadcast to the shape of `actual`.")
    atol: forms.Tolerance = _key(None, "The error is at most `atol + rtol * abs(expect)`.")
    rtol: forms.Tolerance = _key(None, "The relative part of that tolerance.")
    ulp: forms.Tolerance = _key(None, "The error is at most this many steps of the type of `actual`.")
    pcc: forms.Correlation = _key(
        None, "Pearson's correlation is at least this. It does not see a wrong scale or offset."
    )
    part: forms.Data = _key(None, "A mask, or an index such as `=np.s_[8:]`. Only those values count.")
    when: forms.Truth = _when()
    explain: Any = _key(None, "Text to add to a failure. A formula here sees `actual`, `expect` and `wrong`.")


class Metric(Strict):
    value: forms.Number = _key(_REQUIRED, "A formula, which may use `time_us`, `counters` and other metrics.")
    unit: str = _key("", "Shown beside its name.")
    better: Literal["higher", "lower"] | None = _key(None, "Which way is better: `higher` or `lower`.")
    when: forms.Truth = _when()


class Timer(Strict):
    cycles: forms.Data = _key(_REQUIRED, "A formula over a tensor in which the kernel left its own time.")


class Sections(Strict):
    host: str | None = _key(
        None, "A Python file, relative to `kernels/`. Its functions may return numpy arrays or torch tensors."
    )
    let: dict[str, Any] = _key({}, "Named formulas, each worked out when it is first used.")
    require: dict[str, forms.Truth] = _key({}, "`reason: formula`. A false one skips the point with that reason.")
    grid: forms.Grid = _key(None, "`[cols, rows]`, or `{first: n}` for the device's first n cores.")
    tensors: dict[str, Tensor] = _key({}, "Tensors by name.")
    cbs: dict[str, CircularBuffer] = _key({}, "Circular buffers by name.")
    semaphores: Annotated[Any, AfterValidator(_semaphores)] = _key(
        0, "How many; or a list of their initial values, or of `{initial, cores, id}`."
    )
    kernels: dict[str, Kernel] = _key({}, "Kernels by name.")
    script: Script | None = _key(
        None, "`{path, args}` of a ttnn script, in place of `kernels`. The path is relative to `kernels/`."
    )
    checks: dict[str, Check] = _key({}, "Comparisons that a point must pass to get a time.")
    repeats: forms.Positive = _key(1, "How many checked launches, each with fresh random data.")
    metrics: dict[str, Metric] = _key({}, "Columns that are worked out for each point that passes.")
    baseline: dict[str, Any] = _key(
        {}, "Values for parameters or `let` entries. The time of that second program is subtracted."
    )
    timer: Timer | None = _key(None, "For kernels that time themselves.")

    @field_validator("tensors", "cbs", "kernels", "checks", "metrics", "require", mode="before")
    @classmethod
    def _null_removes_an_inherited_entry(cls, value: Any) -> Any:
        return without_nulls(value)

    @model_validator(mode="after")
    def _describes_something_to_run(self) -> "Sections":
        if self.script and self.kernels:
            raise ValueError("A file has either `script` or `kernels`.")
        if self.script is None:
            for key in ("grid", "kernels"):
                if getattr(self, key) in (None, {}):
                    raise MissingKey(key)
        for name, kernel in self.kernels.items():
            if kernel.op is not None and self.host is None:
                raise ValueError(f"kernels.{name}.op names a function, so the experiment needs a `host` file.")
        steps = {kernel.step for kernel in self.kernels.values()}
        for name, cb in self.cbs.items():
            if cb.step is not None and cb.step not in steps and not any(map(is_formula, [cb.step, *steps])):
                raise ValueError(f"cbs.{name}.step: no kernel has step {cb.step}.")
        return self
