"""A script's kernels, wherever ttnn would find them."""

import os
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from xbench.analysis.text import one_line
from xbench.digests import digest_of
from xbench.errors import CompileError, ExperimentError
from xbench.inputs.tree import KernelSource, SourceTree, quoted_names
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
    changed_ns: dict[Path, int]  # when each file was last changed
    of_ttnn: str = ""  # for a stock op's kernel: its place in tt-metal's tree, and what ttnn generated for it

    @property
    def texts(self) -> list[bytes]:
        return [*self.kept.values(), *self.generated.values()]

    @property
    def is_current(self) -> bool:
        return all(file.exists() and file.stat().st_mtime_ns == then for file, then in self.changed_ns.items())


def tt_metal_trees(script: Path) -> list[Path]:
    """Those that the environment names, and a checkout that holds the script or the current folder."""
    named = [Path(os.environ[name]).absolute() for name in TREE_VARIABLES if os.environ.get(name)]
    around = (*script.parents, Path.cwd(), *Path.cwd().parents)
    return list(dict.fromkeys([*named, *(folder for folder in around if (folder / OPERATIONS).is_dir())]))


class KernelFiles:
    def __init__(self, trees: Sequence[Path], modules: Callable[[], Mapping[Path, bytes]] = dict) -> None:
        """`modules` gives the user's Python, which may hold inline code."""
        self._trees, self._modules = trees, modules
        self._scratch = tempfile.TemporaryDirectory(prefix="xbench-")
        self._started_ns = os.stat(self._scratch.name).st_mtime_ns  # by the coarse clock that files have
        self._known: dict[tuple[object, ...], Source] = {}

    def close(self) -> None:
        self._scratch.cleanup()

    def from_file(self, written: str, include_paths: Sequence[str], defines: Mapping[str, str]) -> Source:
        folders = [Path.cwd(), *self._trees]
        path = next((Path(os.path.abspath(f / written)) for f in folders if os.path.isfile(f / written)), None)
        if path is None:
            where = "" if os.path.isabs(written) else f" Those are {' and '.join(map(str, folders))}."
            hint = " For inline code, give source_type=SourceType.SOURCE_CODE." if "\n" in written else ""
            raise CompileError(
                f"Kernel file {one_line(written[:MAX_SHOWN])} doesn't exist in any of the searched paths!{where}{hint}"
            )
        key = path, *include_paths, *quoted_names(defines)
        if key not in self._known or not self._is_current(self._known[key]):
            self._known[key] = self._scan(path, Path.cwd(), include_paths, defines)
        return self._known[key]

    def from_text(self, text: str, name: str, include_paths: Sequence[str], defines: Mapping[str, str]) -> Source:
        key = text, name, *include_paths, *quoted_names(defines)
        if key not in self._known or not self._is_current(self._known[key]):
            path = Path(tempfile.mkdtemp(dir=self._scratch.name), f"{name}.cpp")
            path.write_text(self._line_directive(text) + text, encoding="utf-8")
            source = self._scan(path, path.parent, include_paths, defines)
            del source.changed_ns[path]
            self._known[key] = source._replace(generated=source.generated | {path.name: text.encode()})
        return self._known[key]

    def _is_current(self, source: Source) -> bool:
        """A script can write a file twice within one tick of the files' clock, so those are read each time."""
        return all(then < self._started_ns for then in source.changed_ns.values()) and source.is_current

    def _scan(self, path: Path, root: Path, include_paths: Sequence[str], defines: Mapping[str, str]) -> Source:
        folders = [os.path.abspath(folder) for folder in include_paths]
        source = KernelSource(str(path), tuple(folders))
        try:
            found = SourceTree([Path("/")], is_built_in_place=True).kernel_files(
                source, quoted_names(defines), shown(path)
            )
        except ExperimentError as error:
            raise CompileError(str(error)) from None
        named = {Path("/", name.removeprefix("external/")): content for name, content in found.items()}
        changed_ns = {file: file.stat().st_mtime_ns for file in named}
        fresh = {file for file in named if self._started_ns <= changed_ns[file] <= time.time_ns()}
        kept = {file: content for file, content in named.items() if file not in fresh}
        generated = {file.name: named[file] for file in fresh}
        digest = digest_of(sorted(named.values()))
        return Source(path, root, tuple(map(Path, folders)), digest, kept, generated, changed_ns)

    def _line_directive(self, text: str) -> str:
        """Has messages name the line of the script, where inline code stands there in one piece."""
        for path, content in self._modules().items():
            before, found, _ = content.replace(b"\r\n", b"\n").partition(text.encode())
            if found:
                name = shown(path).replace("\\", "\\\\").replace('"', '\\"')
                return f'#line {before.count(10) + 1} "{name}"\n'
        return ""
