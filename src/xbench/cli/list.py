"""`xbench list`: the experiments and campaigns that can be run from here."""

from pathlib import Path

from xbench.cli.arguments import Parser
from xbench.config.workspace import Workspace
from xbench.paths import BUNDLED
from xbench.terminal import printable


def main(argv: list[str]) -> int:
    args = Parser(
        "xbench list", "List the experiments and campaigns: this workspace's, and the bundled ones."
    ).parse_args(argv)
    workspace = Workspace.find(args.config_dir)
    entries = {
        f"+{group}={name}": path for group in ("exp", "campaign") for name, path in workspace.options(group).items()
    }
    width = max(map(len, entries))
    for word, path in entries.items():
        origin = "bundled" if path.is_relative_to(BUNDLED / "conf") else "yours"
        print(printable(f"{word:{width}}  {origin:7}  {_description(path)}".rstrip()))
    return 0


def _description(path: Path) -> str:
    """The first line of the comment at the file's top."""
    for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines():
        if line.strip() and not line.startswith("#"):
            break
        if (text := line.lstrip("#").strip()) and not text.startswith("@"):
            return text
    return ""
