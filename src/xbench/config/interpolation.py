"""Resolving `${...}` for each point. OmegaConf is slow, so it sees only the keys that change and those that use it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from omegaconf import Container, DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from xbench.config import tree
from xbench.config.composition import first_line
from xbench.errors import ExperimentError


class Interpolator:
    def __init__(self, config: Mapping[str, Any], environment: Mapping[str, str | None]) -> None:
        self._by_key = {key: _interpolated(key, value) for key, value in config.items()}
        self._held: dict[str, Any] = {}
        self._omega: DictConfig | None = None
        self._base, self._environment = config, environment

    def __reduce__(self) -> tuple[Any, ...]:
        return Interpolator, (self._base, self._environment)

    def resolve(self, config: dict[str, Any]) -> dict[str, Any]:
        """`config` is the one given at the start, with some values changed."""
        paths = [
            path
            for key, value in config.items()
            for path in (self._by_key[key] if value is self._base.get(key, tree.MISSING) else _interpolated(key, value))
        ]
        if not paths:
            return config
        where = ""
        try:
            with _in_environment(self._environment):
                omega = self._holding(config)
                for path in paths:
                    where, node = ".".join(map(str, path)), omega
                    for key in path:
                        node = node[key]
                    value = OmegaConf.to_container(node, resolve=True) if isinstance(node, Container) else node
                    config = tree.with_path(config, path, value)
        except OmegaConfBaseException as error:
            raise ExperimentError(where or str(error.full_key), first_line(error)) from None
        return config

    def _holding(self, config: Mapping[str, Any]) -> DictConfig:
        if self._omega is None or self._held.keys() != config.keys():
            self._omega, self._held = OmegaConf.create({}), {}
        for key, value in config.items():
            if self._held.get(key, tree.MISSING) is not value:
                self._omega[key] = self._held[key] = value
        return self._omega


def _interpolated(key: str, value: Any) -> list[tree.KeyPath]:
    return [path for path, text in tree.texts(value, (key,)) if "${" in text]


@contextmanager
def _in_environment(variables: Mapping[str, str | None]) -> Iterator[None]:
    def put(values: Mapping[str, str | None]) -> None:
        for name, value in values.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value

    before = {name: os.environ.get(name) for name in variables}
    put(variables)
    try:
        yield
    finally:
        put(before)
