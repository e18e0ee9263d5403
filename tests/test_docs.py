"""The manual's links, and the README's commands."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def links(page):
    for target in re.findall(r"\]\((?!https:)(.+?)\)", page.read_text()):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = [
        (path, anchor) for path, anchor in links(page) if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    assert set(PAGES) <= {path for path, _ in links(README)}


def test_the_readmes_commands_run_in_the_example(user):
    shutil.copytree(ROOT / "example", user.folder, dirs_exist_ok=True)
    for line in re.findall(r"^    xbench (.+)", README.read_text(), re.MULTILINE):
        if "after you edit a kernel" in line:
            user.edit("kernels/copy/reader.cpp", "void kernel_main() {", "void kernel_main() { riscv_wait(500);")
        done = user.xbench(*shlex.split(line, comments=True))
        assert done.status == 0, line + done.err
    assert "my change" in Path(done.out.strip()).read_text()
