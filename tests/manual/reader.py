"""Follows a page of the manual as its reader would. docs/internals/development.md says what each kind of block is."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
DOCS = ROOT / "docs"
PAGES = [README, ROOT / "CHANGELOG.md", ROOT / "outputs/README.md", *sorted(DOCS.rglob("*.md"))]
FOR_USERS = [page for page in PAGES if page.parent.name != "internals"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# .ci/run makes these targets, and test_packaging.py installs.
SETTING_UP = ("make ", "pip install ", "cd example")


class Step(NamedTuple):
    command: str
    shows: list[str]
    given: str = ""  # its standard input


def steps(page):
    for language, text in BLOCK.findall(page.read_text()):
        if language == "sh":
            yield from (Step(line, []) for line in text.splitlines())
        elif language == "console":
            sessions = (session.splitlines() for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:])
            yield from (Step(command, shows) for command, *shows in sessions)
        elif named := re.match(r"# (\S+\.(?:yaml|py))\n", text):
            yield Step(f"install -D /dev/stdin {named[1]}", [], text)
        elif language == "python":
            yield Step("python -", [], text)
        else:
            assert language == "cpp", f"{page.name} has an example that nothing runs:\n{text}"


def follow(page, folder, python, env):
    """In a copy of the example, with the programs of this Python's environment first on the PATH."""
    shutil.copytree(ROOT / "example", folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("outputs"))
    env = {**env, "COLUMNS": "100", "PATH": f"{Path(python).parent}{os.pathsep}{env['PATH']}"}
    for command, shows, given in steps(page):
        if command.startswith(SETTING_UP):
            continue
        pipes = {"input": given, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(["bash", "-c", command], cwd=folder, env=env, **pipes)
        status = re.search(r"# exits with (\d)", command)
        assert done.returncode == (int(status[1]) if status else 0), f"$ {command}\n{done.stdout}"
        printed = _spaced(done.stdout)
        missing = [line for line in shows if not re.search(".*".join(map(re.escape, _parts(line))), printed)]
        assert not missing, f"$ {command}\n{done.stdout}\nlacks {missing}"


def _spaced(text):
    return re.sub(r" +", " ", text)


def _parts(line):
    return _spaced(line.strip()).split("...")
