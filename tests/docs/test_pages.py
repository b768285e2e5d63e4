"""Every snippet of the manual runs, and every link leads somewhere."""

import re
from pathlib import Path

import pytest

from tests.docs.pages import PAGES, anchors, fragments, links, pattern, snippets, stale_pictures
from tests.docs.shell import assert_as_shown, follow
from tests.support import ROOT

each_page = pytest.mark.parametrize("page", PAGES)


def without_indents(text):
    return re.sub(r"^ +", "", text, flags=re.MULTILINE)


@each_page
def test_commands_print_what_is_shown(work, page):
    assert_as_shown(follow(page, work))
    assert stale_pictures(page, work) == {}


@each_page
def test_other_snippets_are_tested_elsewhere(page):
    for snippet in snippets(page):
        if snippet.kind == "from":
            source = without_indents((ROOT / snippet.value).read_text())
            assert pattern(without_indents(snippet.text)).search(source), snippet.place
        if snippet.kind == "test":
            path, _, name = snippet.value.partition("::")
            assert f"def {name}(" in (ROOT / path).read_text(), snippet.place
    if fragments(page):
        name = Path(page).stem.lower().replace("-", "_")
        assert f'fragments("{page}")' in Path(__file__).with_name(f"test_{name}.py").read_text()


@each_page
def test_links_lead_somewhere(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        path = (ROOT / page).parent / name if name else ROOT / page
        assert path.exists(), link
        assert not anchor or anchor in anchors(path), link


@pytest.mark.parametrize(
    "block",
    [
        "console\n$ echo one\ntwo",
        "console\n$ echo one; echo two\none",
        "console\n$ false",
        "console\n$ exit 0\n$ true",
        "sh\nfalse\ntrue",
        "sh\nfalse && true\ntrue",
        "python fiel=x.py\npass",
    ],
)
def test_a_wrong_page_fails(work, block):
    page = work.write("page.md", f"```{block}\n```\n")
    with pytest.raises(AssertionError):
        assert_as_shown(follow(page, work))
