"""`xbench list`: the experiments and campaigns that can be run from here."""

from pathlib import Path

from xbench.cli.arguments import Parser
from xbench.cli.output import print_json
from xbench.config.workspace import Workspace
from xbench.paths import BUNDLED
from xbench.terminal import printable


def main(argv: list[str]) -> int:
    parser = Parser("xbench list", "List the experiments and campaigns: this workspace's, and the bundled ones.")
    parser.take_format()
    args = parser.parse_args(argv)
    workspace = Workspace.find(args.config_dir)
    entries = [
        {
            "kind": group,
            "name": name,
            "origin": "bundled" if path.is_relative_to(BUNDLED / "conf") else "yours",
            "description": _description(path),
            "file": str(path),
        }
        for group in ("exp", "campaign")
        for name, path in workspace.options(group).items()
    ]
    if args.format == "json":
        print_json(entries)
        return 0
    words = [f"+{entry['kind']}={entry['name']}" for entry in entries]
    for word, entry in zip(words, entries, strict=True):
        print(printable(f"{word:{max(map(len, words))}}  {entry['origin']:7}  {entry['description']}".rstrip()))
    return 0


def _description(path: Path) -> str:
    """The first line of the comment at the file's top."""
    for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines():
        if line.strip() and not line.startswith("#"):
            break
        if (text := line.lstrip("#").strip()) and not text.startswith(("@", "yaml-language-server:")):
            return text
    return ""
