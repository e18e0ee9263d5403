"""The keys under `device.`: which device to open, and how."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


class DeviceSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["auto", "ttnn", "sim", "emu"] = Field(default="auto", description="What `device=` sets.")

    id: Annotated[tuple[NonNegativeInt, ...], BeforeValidator(_listed), Field(min_length=1)] = Field(
        default=(0,),
        description="On a card, the chip's number, or a list for one worker each. "
        "If left out, it is the first visible chip.",
    )
    dispatch: Literal["auto", "eth", "worker"] = Field(
        default="auto", description="Or `eth` or `worker`: how programs reach a card's cores."
    )
    l1_small_size: NonNegativeInt = Field(default=32 * 1024, description="ttnn's argument of that name, in bytes.")
    trace_region_size: NonNegativeInt = Field(
        default=32 * 1024 * 1024, description="ttnn's argument of that name, in bytes."
    )
    path: str | None = Field(
        default=None, description="For `sim`, ttsim's library or wolfpine's folder. By default `TT_METAL_SIMULATOR`."
    )

    reset: str | None = Field(
        default=None,
        description="The command that resets a hung card, or empty for none. "
        "By default `tt-smi -r {address}`; `{id}` works too.",
    )
    reset_timeout: PositiveFloat = Field(default=120, description="Seconds for that command.")
    max_resets: NonNegativeInt = Field(
        default=3, description="For each chip in one run. After that, its points are `not_run`."
    )

    timing: Literal["auto", "stamps", "trace"] = Field(
        default="auto", description="Or `stamps` or `trace`: how a card times a launch."
    )
    tt_metal: str | None = Field(
        default=None, description="Whose headers the emulator builds with: `auto`, `pinned` or a folder."
    )
    chip: Literal["p150", "p100", "n150", "n300"] = Field(default="p150", description="Which chip the emulator is.")
    grid: tuple[PositiveInt, PositiveInt] | None = Field(
        default=None, description="`[columns, rows]`, if your card's differ from that chip's."
    )
    model: str | None = Field(default=None, description="A file from `xbench calibrate`, in place of `chip`.")
    workers: Annotated[PositiveInt, Field(le=256)] = Field(
        default=1,
        description="How many points the emulator runs at once. "
        "If left out, a sweep takes as many as there is room for.",
    )
    threads: Annotated[PositiveInt, Field(le=256)] | None = Field(
        default=None,
        description="The host's threads for one launch: by default one for each core, up to 8. "
        "No result depends on it.",
    )
    unchecked: Annotated[tuple[str, ...], BeforeValidator(_listed)] = Field(
        default=(), description="Checks to switch off, or `all`."
    )

    def with_absolute_paths(self) -> "DeviceSettings":
        """Workers and Slurm's jobs run in other folders."""
        paths = {key: getattr(self, key) for key in ("path", "model", "tt_metal")}
        named = {key: path for key, path in paths.items() if path and path not in ("auto", "pinned", "none")}
        return self.model_copy(update={key: str(Path(path).expanduser().absolute()) for key, path in named.items()})
