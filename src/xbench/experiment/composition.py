"""Composing config files with Hydra, once for each choice of config groups."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

import yaml
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.sources_registry import SourcesRegistry
from hydra.core.plugins import Plugins
from hydra.core.utils import setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.config_source import ConfigResult
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from xbench.errors import UserError, suggest
from xbench.experiment.formulas import QUOTING_ADVICE
from xbench.experiment.workspace import Workspace, shown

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
            in_flow = "flow" in (error.context or "") and "=" in text
            raise UserError(
                f"{shown(path)}:{line}: {error.problem}.{' ' + QUOTING_ADVICE if in_flow else ''}"
            ) from None
        except UnicodeDecodeError:
            raise UserError(f"{shown(path)} is not UTF-8 text. Save it as UTF-8.") from None
        except (OSError, yaml.YAMLError, OmegaConfBaseException) as error:
            raise UserError(f"{shown(path)}: {first_line(error)}") from None
        if not isinstance(config, DictConfig):
            raise UserError(f"{shown(path)} must hold a mapping of keys to values, not a list.")
        header = self._get_header_dict(text)
        if config_path.partition("/")[0] in GLOBAL_GROUPS and header["package"] is None:
            header["package"] = "_global_"
        return ConfigResult(self.provider, f"{self.scheme()}://{self.path}", config, header)


def compose(workspace: Workspace, groups: Mapping[str, str]) -> dict[str, Any]:
    """The config with those groups chosen, as plain data, its `${...}` left as they are."""
    for group, name in groups.items():
        options = workspace.options(group.partition("@")[0])
        if name not in options:
            known = f" There are: {', '.join(options)}." if options else ""
            hint = suggest(name, options) or known
            raise UserError(f"There is no {GLOBAL_GROUPS.get(group, group)} '{name}' in conf/{group}/.{hint}")

    setup_globals()
    Plugins.instance()
    SourcesRegistry.instance().register(WorkspaceSource)
    search_path = ConfigSearchPathImpl()
    search_path.append("hydra", "pkg://hydra.conf")
    for folder in workspace.conf_dirs:
        search_path.append("main", f"xbench://{folder}")
    search_path.append("schema", "structured://")
    loader = ConfigLoaderImpl(search_path)
    about = (
        ", ".join(shown(workspace.options(g)[groups[g]]) for g in groups if g in GLOBAL_GROUPS) or "conf/config.yaml"
    )
    try:
        # Hydra wants a + before a group that the main file's defaults lack, and none before one that they have.
        defaults = loader.compute_defaults_list("config", [], RunMode.RUN).overrides.known_choices
        overrides = [f"{'' if group in defaults else '+'}{group}='{name}'" for group, name in groups.items()]
        config = loader.load_configuration("config", overrides, RunMode.RUN, from_shell=False)
    except MissingConfigException as error:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        hint = suggest(name, workspace.options(group))
        raise UserError(f"{about}: its `defaults` name {error.missing_cfg_file}, which does not exist.{hint}") from None
    except (HydraException, OmegaConfBaseException, ValueError) as error:
        raise UserError(f"{about}: {first_line(error)}") from None
    except RecursionError:
        raise UserError(f"{about}: its `defaults` include the file itself.") from None
    plain = cast(dict[Any, Any], OmegaConf.to_container(config))
    del plain["hydra"]
    if odd := [key for key in plain if not isinstance(key, str)]:
        raise UserError(f"{about}: YAML reads a top-level key as {odd[0]!r}. Rename it.")
    return plain


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
