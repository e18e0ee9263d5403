"""The keys under `device.`: which device to open, and how."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


class DeviceSettings(BaseModel):
    """The files in conf/device/ say what each key means."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["auto", "ttnn", "sim", "emu"] = "auto"

    id: Annotated[tuple[NonNegativeInt, ...], BeforeValidator(_listed), Field(min_length=1)] = (0,)
    dispatch: Literal["auto", "eth", "worker"] = "auto"
    l1_small_size: NonNegativeInt = 32 * 1024
    trace_region_size: NonNegativeInt = 32 * 1024 * 1024
    path: str | None = None

    reset: str | None = None
    reset_timeout: PositiveFloat = 120
    max_resets: NonNegativeInt = 3

    timing: Literal["auto", "stamps", "trace"] = "auto"
    tt_metal: str | None = None
    chip: Literal["p150", "p100", "n150", "n300"] = "p150"
    grid: tuple[PositiveInt, PositiveInt] | None = None
    model: str | None = None
    workers: Annotated[PositiveInt, Field(le=256)] = 1  # unless it is given, a sweep takes as many as there is room for
    threads: Annotated[PositiveInt, Field(le=256)] | None = None
    unchecked: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()

    def with_absolute_paths(self) -> "DeviceSettings":
        """Workers and Slurm's jobs run in other folders."""
        paths = {key: getattr(self, key) for key in ("path", "model", "tt_metal")}
        named = {key: path for key, path in paths.items() if path and path not in ("auto", "pinned", "none")}
        return self.model_copy(update={key: str(Path(path).expanduser().absolute()) for key, path in named.items()})
