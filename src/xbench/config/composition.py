"""Composing config files with Hydra, once for each choice of config groups."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import yaml
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.core_plugins.structured_config_source import StructuredConfigSource
from hydra._internal.defaults_list import DefaultsList, create_defaults_list
from hydra._internal.sources_registry import SourcesRegistry
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.utils import setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.config_source import ConfigResult
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from xbench.config.workspace import Workspace
from xbench.config.yaml_traps import check_for_traps
from xbench.errors import UserError, suggest
from xbench.experiment.formulas import QUOTING_ADVICE
from xbench.experiment.names import SWEEP
from xbench.paths import shown

# These files' keys are top-level ones, whether or not they say `# @package _global_`.
GLOBAL_GROUPS = {"exp": "experiment", "campaign": "campaign"}


class WorkspaceSource(FileConfigSource):
    @staticmethod
    def scheme() -> str:
        return "xbench"

    def load_config(self, config_path: str) -> ConfigResult:
        path = Path(self.path, self._normalize_file_name(config_path))
        try:
            text = path.read_text(encoding="utf-8-sig")
            config = OmegaConf.load(path)
        except yaml.MarkedYAMLError as error:
            line = (error.problem_mark.line if error.problem_mark else 0) + 1
            hint = f" {QUOTING_ADVICE}" if "flow" in (error.context or "") and "=" in text else ""
            if "\N{NO-BREAK SPACE}" in text:
                hint += " The file holds no-break spaces, which YAML does not take for spaces."
            raise UserError(f"{shown(path)}:{line}: {error.problem}.{hint}") from None
        except UnicodeDecodeError:
            raise UserError(f"{shown(path)} is not UTF-8 text. Save it as UTF-8.") from None
        except (OSError, yaml.YAMLError, OmegaConfBaseException) as error:
            raise UserError(f"{shown(path)}: {first_line(error)}") from None
        if not isinstance(config, DictConfig):
            raise UserError(f"{shown(path)} must hold a mapping of keys to values, not a list.")
        check_for_traps(text, shown(path))
        header = self._get_header_dict(text)
        if config_path.partition("/")[0] in GLOBAL_GROUPS and header["package"] is None:
            header["package"] = "_global_"
        return ConfigResult(self.provider, f"{self.scheme()}://{self.path}", config, header)


def compose(workspace: Workspace, groups: Mapping[str, str]) -> dict[str, Any]:
    """The config with those groups chosen, as plain data, its `${...}` left as they are."""
    files = {group: _option(workspace, group.partition("@")[0], name) for group, name in groups.items()}
    about = ", ".join(shown(file) for group, file in files.items() if group in GLOBAL_GROUPS) or "conf/config.yaml"
    try:
        plain = _merged(workspace, groups)
    except MissingConfigException as error:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        hint = suggest(name, workspace.options(group))
        raise UserError(f"{about}: its `defaults` name {error.missing_cfg_file}, which does not exist.{hint}") from None
    except (HydraException, OmegaConfBaseException, ValueError, TypeError) as error:
        raise UserError(f"{about}: {' '.join(str(error).splitlines()[:2])}") from None
    except RecursionError:
        raise UserError(f"{about}: its `defaults` include the file itself.") from None
    if odd := [key for key in plain if not isinstance(key, str)]:
        raise UserError(f"{about}: YAML reads a top-level key as {odd[0]!r}. Rename it.")

    # A file may say `device: emu` or `search: gbps`, as the command line does.
    for group in ("device", "launcher"):
        if isinstance(choice := plain.get(group), str):
            plain[group] = OmegaConf.to_container(OmegaConf.load(files.get(group) or _option(workspace, group, choice)))
    if isinstance(plain.get("search"), str):
        plain["search"] = {"metric": plain["search"]}
    return plain


def _option(workspace: Workspace, group: str, name: str) -> Path:
    options = workspace.options(group)
    if name not in options:
        hint = suggest(name, options) or f" There are: {', '.join(options) or 'none'}."
        raise UserError(f"There is no {GLOBAL_GROUPS.get(group, group)} '{name}' in conf/{group}/.{hint}")
    return options[name]


def _merged(workspace: Workspace, groups: Mapping[str, str]) -> dict[Any, Any]:
    """`hydra.compose` would also load every plugin and build Hydra's own settings, which takes most of its time."""
    setup_globals()
    for source in (WorkspaceSource, StructuredConfigSource):
        SourcesRegistry.instance().register(source)
    search_path = ConfigSearchPathImpl()
    for folder in workspace.conf_dirs:
        search_path.append("main", f"xbench://{folder}")
    search_path.append("schema", "structured://")
    loader = ConfigLoaderImpl(search_path)
    files = CachingConfigRepository(loader.repository)

    def defaults(words: list[str]) -> DefaultsList:
        overrides = OverridesParser.create().parse_overrides(words)
        return create_defaults_list(files, "config", overrides, prepend_hydra=False, skip_missing=False)

    # Hydra wants a + before a group that the main file's defaults lack, and none before one that they have.
    known = defaults([]).overrides.known_choices
    chosen = defaults([f"{'' if group in known else '+'}{group}='{name}'" for group, name in groups.items()])
    _warn_of_idle_nulls([files.load_config(default.config_path) for default in chosen.defaults if default.config_path])
    config = loader._compose_config_from_defaults_list(chosen.defaults, files)
    return cast(dict[Any, Any], OmegaConf.to_container(config))


def _warn_of_idle_nulls(files: Sequence[ConfigResult | None]) -> None:
    """Null removes an inherited entry, so one under a misspelt name would leave that entry in force."""
    configs = [OmegaConf.to_container(file.config) for file in files if file]
    for section in ("tensors", "cbs", "kernels", "checks", "metrics", "require", SWEEP):
        listed = (config.get(section) for config in configs if isinstance(config, dict))
        entries = [entry for own in listed if isinstance(own, dict) for entry in own.items()]
        known = [str(name) for name, value in entries if value is not None]
        for name in (name for name, _ in entries if str(name) not in known):
            hint = suggest(str(name), known)
            warnings.warn(f"{section}.{name!s} is null, but there is no such entry to remove.{hint}", stacklevel=1)


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
