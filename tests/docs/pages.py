"""The pages of the manual, and the snippets in them.

A page runs from top to bottom in one shell and one empty folder. The shell has neverc on PATH, the
SDK on PYTHONPATH, $EXAMPLES, and the links `pluginsdk` and `build`. What follows a fence says what
is done with its block:

    LANGUAGE file=NAME        It is written to that file.
    console                   Each `$ ` line runs, and prints the lines below it; `...` is any text.
                              It must succeed unless those lines have the word "error".
    sh                        It runs, and must succeed.
    LANGUAGE from=PATH        It is an excerpt of that file of the project.
    LANGUAGE test=PATH::NAME  It is too costly for the page, and that test does the same.
    text, mermaid             It is not code.
    anything else             It is a fragment, which tests/docs/test_<page>.py runs.

`python3 -m tests.docs.refresh PAGE` fills in the output of the `console` blocks, and the SVG
pictures that they draw.
"""

import re
from dataclasses import dataclass
from textwrap import dedent

from tests.support import ROOT

FENCED = re.compile(
    r"^(?P<indent> *)(?P<fence>```+)(?P<info>.*)\n(?P<text>(?s:.*?))^(?P=indent)(?P=fence)$",
    re.MULTILINE,
)
LABELS = ("file", "from", "test")
KINDS = {"console": "console", "sh": "sh", "text": "prose", "mermaid": "prose"}

PAGES = sorted(
    str(path.relative_to(ROOT)) for path in (*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md"))
)


@dataclass
class Snippet:
    kind: str
    value: str
    text: str
    place: str
    match: re.Match


def snippets(page):
    """A snippet's kind is its label, else what its language implies, else `fragment`."""
    markdown = (ROOT / page).read_text()
    found = []
    for match in FENCED.finditer(markdown):
        line = markdown.count("\n", 0, match.start()) + 1
        language, _, label = match["info"].partition(" ")
        key, _, value = label.partition("=")
        assert key in ("", *LABELS), f"{page}:{line}: '{key}' is not one of {LABELS}"
        kind = key or KINDS.get(language, "fragment")
        found.append(Snippet(kind, value, dedent(match["text"]), f"{page}:{line}", match))
    return found


def fragments(page):
    """The texts that need a test of their own. Unpack them, so that a new one is noticed."""
    return [snippet.text for snippet in snippets(page) if snippet.kind == "fragment"]


def links(page):
    """The targets of the page's links and pictures, without those on the web."""
    prose = re.sub(r"`[^`]*`", "", FENCED.sub("", (ROOT / page).read_text()))
    return [target for target in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in target]


def stale_pictures(page, work):
    """Each drawing of the page whose words are not those of its kept copy, and that copy."""

    def words(path):
        # The size of the system's headers changes with every update of them.
        text = re.sub(r"\d{4,} lines", "many lines", path.read_text()) if path.exists() else ""
        return re.findall(r">([^<]*)</(?:text|title)>", text)

    shown = [(ROOT / page).parent / link for link in links(page) if link.endswith(".svg")]
    made = {work / path.name: path for path in shown if (work / path.name).exists()}
    return {new: old for new, old in made.items() if words(new) != words(old)}


def anchors(path):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", path.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def pattern(text):
    """A regular expression for text in which `...` stands for anything."""
    parts = re.split(r"^ *\.\.\.\n|\.\.\.", text, flags=re.MULTILINE)
    return re.compile(".*?".join(map(re.escape, parts)), re.DOTALL)
