"""The keys under `device.`: which device to open, and how."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _key(default: Any, description: str) -> Any:
    return Field(default, description=description)


class DeviceSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["auto", "ttnn", "sim", "emu"] = _key("auto", "What `device=` sets.")

    id: Annotated[tuple[NonNegativeInt, ...], BeforeValidator(_listed), Field(min_length=1)] = _key(
        (0,), "On a card, the chip's number, or a list for one worker each. If left out, it is the first visible chip."
    )
    dispatch: Literal["auto", "eth", "worker"] = _key(
        "auto", "Or `eth` or `worker`: how programs reach a card's cores."
    )
    l1_small_size: NonNegativeInt = _key(32 * 1024, "ttnn's argument of that name, in bytes.")
    trace_region_size: NonNegativeInt = _key(32 * 1024 * 1024, "ttnn's argument of that name, in bytes.")
    path: str | None = _key(None, "For `sim`, ttsim's library or wolfpine's folder. By default `TT_METAL_SIMULATOR`.")

    reset: str | None = _key(
        None,
        "The command that resets a hung card, or empty for none. By default `tt-smi -r {address}`; `{id}` works too.",
    )
    reset_timeout: PositiveFloat = _key(120, "Seconds for that command.")
    max_resets: NonNegativeInt = _key(3, "For each chip in one run. After that, its points are `not_run`.")

    timing: Literal["auto", "stamps", "trace"] = _key("auto", "Or `stamps` or `trace`: how a card times a launch.")
    tt_metal: str | None = _key(None, "Whose headers the emulator builds with: `auto`, `pinned` or a folder.")
    chip: Literal["p150", "p100", "n150", "n300"] = _key("p150", "Which chip the emulator is.")
    grid: tuple[PositiveInt, PositiveInt] | None = _key(
        None, "`[columns, rows]`, if your card's differ from that chip's."
    )
    model: str | None = _key(None, "A file from `xbench calibrate`, in place of `chip`.")
    workers: Annotated[PositiveInt, Field(le=256)] = _key(
        1, "How many points the emulator runs at once. If left out, a sweep takes as many as there is room for."
    )
    threads: Annotated[PositiveInt, Field(le=256)] | None = _key(
        None, "The host's threads for one launch: by default one for each core, up to 8. No result depends on it."
    )
    unchecked: Annotated[tuple[str, ...], BeforeValidator(_listed)] = _key((), "Checks to switch off, or `all`.")

    def with_absolute_paths(self) -> "DeviceSettings":
        """Workers and Slurm's jobs run in other folders."""
        paths = {key: getattr(self, key) for key in ("path", "model", "tt_metal")}
        named = {key: path for key, path in paths.items() if path and path not in ("auto", "pinned", "none")}
        return self.model_copy(update={key: str(Path(path).expanduser().absolute()) for key, path in named.items()})
