"""docs/seams.md lists every seam once, and names files and tests that exist."""

import re
from collections import Counter

import pytest

from tests.support import BUILD, ROOT
from tools.project import run
from tools.wrappers import wrapped_symbols

PAGE = (ROOT / "docs/seams.md").read_text()
SOURCES = {
    path: path.read_text()
    for pattern in ("llvm/*/*.cpp", "llvm/*/*.h", "neverc/domains/*/*.c")
    for path in ROOT.glob(pattern)
}


def rows(heading=""):
    """The names in backquotes in each cell of a section's table, or of all tables."""
    text = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0] if heading else PAGE
    lines = [line for line in text.splitlines() if line.startswith("| ") and "`" in line]
    return [[re.findall(r"`(.+?)`", cell) for cell in line.split("|")[1:-1]] for line in lines]


def found(pattern):
    return {match for text in SOURCES.values() for match in re.findall(pattern, text, re.MULTILINE)}


def wrapped_functions():
    symbols = wrapped_symbols(BUILD / "wrap-options.txt")
    names = run("llvm-cxxfilt-22", "--no-params", *symbols).splitlines()
    return {re.sub(r"^(llvm|clang)::|<.*>|\[abi:\w+\]", "", name) for name in names}


def private_fields():
    fields = found(r"^PRIVATE_FIELD\(\w+, (\w+), .*, (\w+)\)")
    return {f"{owner}::{field}" for owner, field in fields}


KINDS = {
    "Wrapped functions": wrapped_functions,
    "Copied virtual tables": lambda: found(r"\bOverrides<(\w+),"),
    "Private fields": private_fields,
    "Parsed reports": lambda: found(
        r"^\w.*\b(report_parse_\w+|\w+_judge_report|ir_check_pass_name)\("
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_seam_is_listed_once(kind):
    assert Counter(name for row in rows(kind) for name in row[0]) == Counter(KINDS[kind]())


def files_of(row):
    (name,) = row[1]
    places = [folder / name for folder in (ROOT, ROOT / "llvm", ROOT / "neverc/domains")]
    return [place for place in places if place.exists()]


def test_each_file_that_speaks_of_a_seam_is_listed():
    marked = {path for path, text in SOURCES.items() if re.search(r"(?i)\bseams?\b(?!\.md)", text)}
    assert marked - {path for row in rows() for path in files_of(row)} == set()


@pytest.mark.parametrize("kind", KINDS)
def test_each_seam_is_in_the_file_that_is_named(kind):
    for row in rows(kind):
        (path,) = files_of(row)
        # A mangled name may be cut into several string literals.
        text = re.sub(r'"\s+"', "", SOURCES[path])
        assert [name for name in row[0] if name.rpartition("::")[2] not in text] == []


def test_each_seam_has_a_test():
    for row in rows():
        assert files_of(row), row
        assert row[-1], row
        for test in row[-1]:
            path, _, name = test.partition("::")
            assert f"def {name}(" in (ROOT / "tests" / path).read_text(), test
