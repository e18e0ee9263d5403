"""The file that `xbench calibrate` writes and `device.model` names: one card's chip, with its own costs."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from xbench.emu.model.chip import Chip
from xbench.emu.model.costs import FITTED, MOST, least
from xbench.emu.model.old_files import OLD_VERSION, upgraded
from xbench.emu.model.version import MODEL_VERSION
from xbench.errors import UserError, suggest
from xbench.hardware.arch import ARCHS
from xbench.paths import shown


class _Contents(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str
    arch: str
    cols: int
    rows: int
    dram_banks: int
    fused: tuple[int, ...]
    fused_bank: int | None = None
    costs: dict[str, Annotated[float, Field(allow_inf_nan=False)]]
    fit: Any = None  # for the reader: what was measured, and how well it fits


def model_text(chip: Chip, fit: Mapping[str, Any]) -> str:
    contents = {
        "model": MODEL_VERSION,
        "arch": chip.arch.name,
        "cols": chip.cols,
        "rows": chip.rows,
        "dram_banks": chip.banks,
        "fused": list(chip.fused),
        "fused_bank": chip.fused_bank,
        "costs": {name: chip.costs[name] for name in FITTED},
        "fit": dict(fit),
    }
    return "# Written by `xbench calibrate`, for device.model.\n" + yaml.safe_dump(contents, sort_keys=False)


def read_model(path: Path) -> Chip:
    from omegaconf._utils import get_yaml_loader  # which refuses a key that is given twice

    try:
        return _chip(_Contents.model_validate(yaml.load(path.read_bytes(), get_yaml_loader())))
    except OSError as error:
        problem = f"{error.strerror}. `xbench calibrate` writes such a file"
    except yaml.YAMLError as error:
        problem = f"it is not YAML: {' '.join(str(error).split())}"
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        problem = f"{key}: {first['msg']}" if key else "it is not a file that `xbench calibrate` wrote"
    except ValueError as error:
        problem = str(error).removesuffix(".")
    raise UserError(f"device.model: {shown(path)}: {problem}{'' if problem.endswith('?') else '.'}")


def _chip(contents: _Contents) -> Chip:
    if contents.model not in (MODEL_VERSION, OLD_VERSION):
        raise ValueError(
            f"its costs are for {contents.model}, and this is {MODEL_VERSION}. Run `xbench calibrate` again"
        )
    if contents.arch not in ARCHS:
        raise ValueError(f"arch must be {' or '.join(ARCHS)}, not '{contents.arch}'")
    given, notes = contents.costs, []
    if contents.model == OLD_VERSION:
        given, note = upgraded(contents.arch, given)
        notes.append(note)
    for name, value in given.items():
        if name not in FITTED:
            raise ValueError(f"there is no cost '{name}'.{suggest(name, FITTED)}")
        if not least(name) <= value <= MOST:
            raise ValueError(f"costs.{name} must be from {least(name)} to {MOST}, not {value:g}")
    layout = (contents.cols, contents.rows, contents.dram_banks, tuple(sorted(contents.fused)), contents.fused_bank)
    chip = Chip(ARCHS[contents.arch], *layout, given, notes=tuple(notes))
    # Only what changes a time counts, so a comment, another order or another name keeps the version.
    costs = [float(chip.costs[name]) for name in FITTED]
    identity = json.dumps([contents.arch, layout, costs])
    return replace(chip, version=f"{MODEL_VERSION}+{hashlib.sha256(identity.encode()).hexdigest()[:8]}")
