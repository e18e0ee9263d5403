"""Validating config with pydantic, and saying in one line what is wrong."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from xbench.errors import ExperimentError, suggest

Model = TypeVar("Model", bound=BaseModel)


class MissingKey(ValueError):
    """For a key that is needed only beside others."""


def without_nulls(value: Any) -> Any:
    return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


def check_keys(model: type[BaseModel], value: Any) -> None:
    for key in value if isinstance(value, dict) else ():
        if key not in model.model_fields:
            known = list(model.model_fields)
            raise ValueError(f"has no key '{key}'.{suggest(str(key), known) or ' Its keys are ' + ', '.join(known)}")


class Strict(BaseModel):
    """Refuses a key that it does not know. A key left empty takes its default."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, value: Any) -> Any:
        check_keys(cls, value)
        return without_nulls(value)


def validated(model: type[Model], value: Any, where: str = "") -> Model:
    try:
        check_keys(model, value)
        return model.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, [where, *first["loc"]])).strip(".")
        if first["type"] == "missing":
            raise ExperimentError(key, "is missing.") from None
        if first["type"] == "value_error":
            if isinstance(missing := first["ctx"]["error"], MissingKey):
                raise ExperimentError(f"{key}.{missing}".lstrip("."), "is missing.") from None
            raise ExperimentError(key, str(first["ctx"]["error"])) from None
        wanted = "must be a mapping" if first["type"] in ("model_type", "dict_type") else first["msg"]
        raise ExperimentError(key, f"{wanted.replace('Input should', 'must')}, not {first['input']!r}.") from None
    except ValueError as error:
        raise ExperimentError(where, str(error)) from None
