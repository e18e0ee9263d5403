"""What a snapshot keeps of an experiment's YAML: its sections, and the environment variables that they read."""

import os
import re
from collections.abc import Mapping
from typing import Any

import yaml

from xbench.config import tree
from xbench.experiment.names import SECTIONS

_VARIABLE = re.compile(r"""\$\{\s*oc\.env\s*:\s*['"]?(\w+)""")


class _Code(str):
    """A kernel's text, which a diff should show line by line."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(_Code, lambda dumper, code: dumper.represent_scalar("tag:yaml.org,2002:str", str(code), "|"))


def stored_files(exp: str, config: Mapping[str, Any]) -> dict[str, bytes]:
    """Comments, `sweep` and parameters are left out, so that changing them opens no round."""
    sections = {key: config[key] for key in SECTIONS if key in config}
    variables = {name: os.environ.get(name) for _, text in tree.texts(sections) for name in _VARIABLE.findall(text)}
    for path, text in list(tree.texts(sections)):
        if len(path) == 3 and (path[0], path[2]) == ("kernels", "code"):
            sections = tree.with_path(sections, path, _Code(text))
    files = {_sections_name(exp): _dumped(sections, default_flow_style=None)}
    return files | ({_environment_name(exp): _dumped(variables, default_flow_style=False)} if variables else {})


def read_stored(exp: str, files: Mapping[str, bytes]) -> tuple[dict[str, Any], dict[str, str | None]]:
    """The sections and the variables."""
    return yaml.safe_load(files[_sections_name(exp)]), yaml.safe_load(files.get(_environment_name(exp), b"{}"))


def _dumped(value: Any, default_flow_style: bool | None) -> bytes:
    text: str = yaml.dump(
        value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=default_flow_style, width=110
    )
    return text.encode(errors="backslashreplace")


def _sections_name(exp: str) -> str:
    return f"experiments/{exp}.yaml"


def _environment_name(exp: str) -> str:
    return f"experiments/{exp}.environment"
