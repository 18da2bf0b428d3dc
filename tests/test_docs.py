"""The docs' links lead somewhere, and the code that they quote is the code that is there."""

import re

import pytest
from support.runner import ROOT

PAGES = ["README.md", *(f"docs/{page.name}" for page in sorted((ROOT / "docs").glob("*.md")))]
FENCED = re.compile(r"^```\w*\n(.*?)^```$", re.M | re.S)
QUOTES = FENCED.findall((ROOT / "docs/extending.md").read_text())


def prose(path):
    return FENCED.sub("", path.read_text())


def anchors(path):
    """Of the headings, as GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def without_layout(code):
    return re.sub(r"\s", "", code)


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_exist(page):
    path = ROOT / page
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(path))):
        file, _, anchor = link.partition("#")
        target = path.parent / file if file else path
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_there_are_quotes():
    assert QUOTES


@pytest.mark.parametrize("quote", QUOTES, ids=lambda quote: quote.split()[1])
def test_a_quote_is_in_the_file_that_its_first_line_names(quote):
    heading, code = quote.split("\n", 1)
    rest = without_layout((ROOT / heading.split()[1]).read_text())
    for piece in re.split(r"^ *// \.\.\.$", code, flags=re.M):
        at = rest.find(without_layout(piece))
        assert at >= 0, f"the file lacks this, or has it in another order:\n{piece}"
        rest = rest[at + len(without_layout(piece)) :]
