"""A JSON Schema of experiment files, by which editors complete and check them."""

import json
from typing import Any

from xbench.config.options import RunOptions
from xbench.experiment.names import SWEEP
from xbench.experiment.schema.sections import Sections

_INTERPOLATION = {"type": "string", "pattern": r"\$\{"}
_NOT_MODELLED = {
    "defaults": {"type": "array", "description": "Hydra's list of the files that this one inherits from."},
    SWEEP: {"type": ["object", "null"], "description": "The axes that -m sweeps: each parameter with its values."},
    "device": {"type": ["string", "object"], "description": "auto, ttnn, sim or emu, or the device's settings."},
}


def experiment_schema() -> str:
    sections, options = Sections.model_json_schema(), RunOptions.model_json_schema()
    for name in ("launcher", "search"):  # these may also be just a name
        options["properties"][name] = _or(options["properties"][name], {"type": "string"})
    for name in ("round", "note"):
        options["properties"][name] = _or(options["properties"][name], {"type": "integer"})
    models = sections["$defs"] | options["$defs"]
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An xbench experiment",
        "description": "Any top-level key that is not listed is a parameter.",
        "type": "object",
        "properties": _open_to_inheritance(sections["properties"] | options["properties"]) | _NOT_MODELLED,
        "$defs": {name: _closed(model) for name, model in models.items()},
    }
    return json.dumps(schema, indent=1) + "\n"


def _closed(model: dict[str, Any]) -> dict[str, Any]:
    """No key is required, since a file may inherit any. Null removes an inherited entry."""
    properties = _open_to_inheritance(model["properties"])
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": False}


def _open_to_inheritance(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: _or(form, {"type": "null"}, _INTERPOLATION) for name, form in properties.items()}


def _or(form: dict[str, Any], *others: dict[str, Any]) -> dict[str, Any]:
    about = {key: form[key] for key in ("description", "default") if key in form}
    own = {key: value for key, value in form.items() if key not in (*about, "title")}
    forms = own.get("anyOf", [own])
    return about | {"anyOf": [*forms, *(other for other in others if other not in forms)]}
