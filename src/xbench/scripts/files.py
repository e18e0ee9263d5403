"""The files that a script turns out to use: its modules, and its kernels wherever ttnn would find them."""

import hashlib
import os
import site
import sys
import sysconfig
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from xbench.errors import CompileError, ExperimentError
from xbench.experiment.sources.tree import KernelSource, SourceTree, quoted_names
from xbench.paths import shown

TREE_VARIABLES = ("TT_METAL_KERNEL_PATH", "TT_METAL_RUNTIME_ROOT", "TT_METAL_HOME")
# Where a tt-metal checkout keeps the Python of its operations, harnesses among them.
OPERATIONS = "ttnn/ttnn/operations"
MAX_SHOWN = 200


class Source(NamedTuple):
    path: Path
    root: Path
    include_paths: tuple[Path, ...]
    digest: str
    kept: dict[Path, bytes]  # the user's own files
    generated: dict[str, bytes]  # by name: inline code, and files that the script wrote


def tt_metal_trees(script: Path) -> list[Path]:
    """Those that the environment names, and a checkout that holds the script or the current folder."""
    named = [Path(os.environ[name]).absolute() for name in TREE_VARIABLES if os.environ.get(name)]
    around = (*script.parents, Path.cwd(), *Path.cwd().parents)
    return list(dict.fromkeys([*named, *(folder for folder in around if (folder / OPERATIONS).is_dir())]))


def own_modules() -> dict[Path, bytes]:
    """The modules loaded so far that are neither Python's nor an installed package's."""
    installed = {sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()}
    foreign = tuple(f"{folder}{os.sep}" for folder in (*installed, Path(__file__).parents[1]))
    # Not getattr, which some modules answer by importing more.
    names = {getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())}
    own = [name for name in names if isinstance(name, str) and name.endswith(".py") and not name.startswith(foreign)]
    paths = (Path(os.path.abspath(name)) for name in sorted(own) if "site-packages" not in name)
    return {path: path.read_bytes() for path in paths if path.is_file()}


class KernelFiles:
    def __init__(self, trees: Sequence[Path]) -> None:
        self._trees = trees
        self._scratch = tempfile.TemporaryDirectory(prefix="xbench-")
        self._started_ns = os.stat(self._scratch.name).st_mtime_ns  # by the coarse clock that files have
        self._known: dict[tuple[object, ...], Source] = {}

    def close(self) -> None:
        self._scratch.cleanup()

    def from_file(self, written: str, include_paths: Sequence[str], defines: Mapping[str, str]) -> Source:
        folders = [Path.cwd(), *self._trees]
        path = next((Path(os.path.abspath(f / written)) for f in folders if os.path.isfile(f / written)), None)
        if path is None:
            where = "" if os.path.isabs(written) else f" in {' or '.join(map(str, folders))}"
            hint = " For inline code, give source_type=SourceType.SOURCE_CODE." if "\n" in written else ""
            raise CompileError(f"Kernel file {written[:MAX_SHOWN]!r} doesn't exist{where}.{hint}")
        key = path, path.stat().st_mtime_ns, *include_paths, *quoted_names(defines)
        if key not in self._known:
            self._known[key] = self._scan(path, Path.cwd(), include_paths, defines)
        return self._known[key]

    def from_text(self, text: str, name: str, include_paths: Sequence[str], defines: Mapping[str, str]) -> Source:
        key = text, name, *include_paths, *quoted_names(defines)
        if key not in self._known:
            folder = Path(self._scratch.name, str(len(self._known)))
            folder.mkdir()
            path = folder / f"{name}.cpp"
            path.write_text(_line_directive(text) + text, encoding="utf-8")
            source = self._scan(path, folder, include_paths, defines)
            self._known[key] = source._replace(generated=source.generated | {path.name: text.encode()})
        return self._known[key]

    def _scan(self, path: Path, root: Path, include_paths: Sequence[str], defines: Mapping[str, str]) -> Source:
        folders = [os.path.abspath(folder) for folder in include_paths]
        source = KernelSource(str(path), tuple(folders))
        try:
            found = SourceTree([Path("/")]).kernel_files(source, quoted_names(defines), shown(path))
        except ExperimentError as error:
            raise CompileError(str(error)) from None
        named = {Path("/", name.removeprefix("external/")): content for name, content in found.items()}
        fresh = {file for file in named if self._started_ns <= file.stat().st_mtime_ns <= time.time_ns()}
        return Source(
            path,
            root,
            tuple(map(Path, folders)),
            hashlib.sha256(repr(sorted(named.values())).encode()).hexdigest()[:32],
            {file: content for file, content in named.items() if file not in fresh},
            {file.name: named[file] for file in fresh},
        )


def _line_directive(text: str) -> str:
    """Has messages name the line of the script, where inline code stands there in one piece."""
    for path, content in own_modules().items():
        before, found, _ = content.replace(b"\r\n", b"\n").partition(text.encode())
        if found:
            name = shown(path).replace("\\", "\\\\").replace('"', '\\"')
            return f'#line {before.count(10) + 1} "{name}"\n'
    return ""
