"""The manual's links and tables."""

import re

import pytest
import yaml

from tests.manual.reader import BLOCK, DOCS, FOR_USERS, PAGES, README, ROOT
from tools import manual_tables
from xbench.cli.main import VERBS
from xbench.config.options import RunOptions
from xbench.emu import _core


def prose(page):
    return BLOCK.sub("", page.read_text())


def links(page):
    for target in re.findall(r"\]\((?!https:)(.+?)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = [
        f"{page.relative_to(ROOT)}: {path.name}#{anchor}"
        for page in PAGES
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_an_index_links_every_page():
    listed = {path for index in (README, DOCS / "internals/README.md") for path, _ in links(index)}
    assert set(DOCS.rglob("*.md")) - listed == set()


def test_the_pages_and_benchmarks_that_code_and_pages_name_exist():
    sources = [path for top in ("src", "tests", "conf") for path in (ROOT / top).rglob("*.[py][ya]*")]
    texts = [path.read_text() for path in (*PAGES, *sources) if path.suffix in (".md", ".py", ".yaml")]
    named = {
        name for text in texts for name in re.findall(r"(?<![\w/])(?:docs/[\w/-]+\.md|benchmarks/[a-z_]+\.py)", text)
    }
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_generated_tables_are_up_to_date():
    assert [page.name for page in PAGES if manual_tables.filled(page.read_text()) != page.read_text()] == []


def test_no_example_hides_from_the_tests_in_an_indented_block():
    assert [page.name for page in FOR_USERS if re.search(r"\n\n    \S", prose(page))] == []


@pytest.mark.parametrize(
    ("page", "names"),
    [("commands", [f"`xbench {verb}" for verb in VERBS]), ("checks", map("`{}`".format, _core.CHECKS))],
)
def test_the_reference_lacks_nothing(page, names):
    text = (DOCS / f"reference/{page}.md").read_text()
    assert [name for name in names if name not in text] == []


def test_the_bundled_config_shows_every_run_option_with_its_default():
    config = yaml.safe_load((ROOT / "conf/config.yaml").read_text())
    del config["defaults"]
    assert config == RunOptions().model_dump(exclude={"launcher"})
