"""`xbench new NAME`: a small experiment to start from."""

import re
import shlex
from pathlib import Path

from xbench import config
from xbench.cli.arguments import Parser
from xbench.config.workspace import Workspace, own_conf
from xbench.errors import UserError
from xbench.paths import shown
from xbench.terminal import printable, say

STARTER = Path(config.__file__).with_name("starter")
SCHEMA = "experiment.schema.json"


def main(argv: list[str]) -> int:
    parser = Parser("xbench new", "Write a small experiment that runs as it is, and a schema for editors.")
    parser.add_argument("name", metavar="NAME")
    args = parser.parse_args(argv)
    name = args.name.removesuffix(".yaml")
    if not re.fullmatch(r"[A-Za-z0-9_][\w-]{0,99}", name, re.A):
        raise UserError(f"'{name}' cannot name an experiment. Use up to 100 letters, digits, - and _.")
    from xbench.config.json_schema import experiment_schema

    conf = own_conf(args.config_dir)
    if args.config_dir and conf.name != "conf" and not (conf / "exp").is_dir():
        conf /= "conf"
    experiment = (STARTER / "experiment.yaml").read_text().replace("SCHEMA", f"../{SCHEMA}").replace("NAME", name)
    files = {conf / "exp" / f"{name}.yaml": experiment}
    files |= {conf.parent / "kernels" / name / own: (STARTER / own).read_text() for own in ("kernel.cpp", "host.py")}
    for path in files:
        if path.exists():
            raise UserError(f"{shown(path)} exists already, so nothing was written. Choose another name.")
    workspace = Workspace.find(args.config_dir)
    if name in workspace.options("exp"):
        say(f"warning: {name} now takes the place of the bundled experiment of that name.")
    for path, text in (files | {conf / SCHEMA: experiment_schema()}).items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        except OSError as error:
            raise UserError(f"Cannot write {shown(path)}: {error.strerror}.") from None
        print(printable(shown(path)))
    say(f"Next: {shlex.join(['xbench', f'+exp={name}', '-m', *workspace.flags])}")
    return 0
