"""The links of the README, the changelog and the manual, and the pages that code and notebooks name."""

import re

import pytest

from pixo_ai.core.paths import shipped

INDEX = shipped("docs/README.md")
MANUAL = sorted(shipped("docs").glob("*.md"))
PAGES = [shipped("README.md"), shipped("CHANGELOG.md"), shipped("data/README.md"), *MANUAL]


def prose_of(page):
    """Without its code blocks, in which a comment looks like a heading."""
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def links_of(page):
    targets = re.findall(r'(?:\]\(|<img src=")([^)"]+)', prose_of(page))
    return [target for target in targets if not target.startswith(("http://", "https://"))]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / (name or page.name)
    if not anchor or not target.exists():
        return target.exists()
    return anchor in anchors_of(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(INDEX.parents[1]).as_posix())
def test_links_and_anchors_resolve(page):
    assert [link for link in links_of(page) if not resolves(link, page)] == []


def test_the_index_lists_every_page():
    assert {page.name for page in MANUAL} - set(links_of(INDEX)) == {INDEX.name}


def test_the_pages_that_messages_and_docstrings_name_exist():
    root = INDEX.parents[1]
    sources = [*root.glob("pixo_ai/**/*.py"), *root.glob("scripts/*.py"), *root.glob("notebooks/*.ipynb")]
    named = set()
    for source in sources:
        named.update(re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", source.read_text(encoding="utf-8")))
    assert named
    assert [link for link in named if not resolves(link, shipped("README.md"))] == []
