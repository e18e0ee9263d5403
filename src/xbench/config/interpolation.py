"""Resolving `${...}` for each point. OmegaConf is slow, so it sees only the keys that change and those that use it."""

from collections.abc import Mapping
from typing import Any

from omegaconf import Container, DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from xbench.config import tree
from xbench.config.composition import first_line
from xbench.errors import ExperimentError


class Interpolator:
    def __init__(self, config: Mapping[str, Any]) -> None:
        self._by_key = {key: [path for path, _ in tree.interpolations(value, (key,))] for key, value in config.items()}
        self._held: dict[str, Any] = {}
        self._omega: DictConfig | None = None
        self._base = config

    def __reduce__(self) -> tuple[Any, ...]:
        return Interpolator, (self._base,)

    def resolve(self, config: dict[str, Any]) -> dict[str, Any]:
        """`config` is the one given at the start, with some values changed."""
        paths = [
            path
            for key, value in config.items()
            for path in (
                self._by_key[key]
                if value is self._base.get(key, tree.MISSING)
                else dict(tree.interpolations(value, (key,)))
            )
        ]
        if not paths:
            return config
        where = ""
        try:
            omega = self._holding(config)
            for path in paths:
                where, node = ".".join(map(str, path)), omega
                for key in path:
                    node = node[key]
                value = OmegaConf.to_container(node, resolve=True) if isinstance(node, Container) else node
                config = _with_value(config, path, value)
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


def _with_value(node: Any, path: tuple[str | int, ...], value: Any) -> Any:
    if not path:
        return value
    changed = node.copy()
    changed[path[0]] = _with_value(node[path[0]], path[1:], value)
    return changed
