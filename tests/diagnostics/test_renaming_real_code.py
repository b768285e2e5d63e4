"""Renaming all that can be renamed in Debian's Lua and zlib leaves their IR the same."""

import re

import pytest

from tests.diagnostics.renaming import SUFFIX, ir_without_suffix
from tools.debian import source_copy

RENAME_ALL = f"""
@ctx.observer(phases.SEMA_ANALYZE, when="after")
def rename(frame):
    namesakes = {{}}
    for node in frame.unit.walk(["NamedDecl", "LabelStmt"], system_headers=False):
        if node.name:
            namesakes.setdefault(node.name, []).append(node)
    for name, declarations in namesakes.items():
        try:
            frame.rename(declarations, name + {SUFFIX!r})
        except NevercError as refusal:
            print(refusal)

@ctx.editor(phases.SOURCE_REWRITE)
def go_without_the_refused(frame):
    for edit in frame.source_edits:
        if edit.refusal:
            print(edit.refusal)
            edit.drop()
"""
LUA = ("lua5.4", "src", "-DLUA_USE_LINUX")
ZLIB = ("zlib", ".", "-DHAVE_UNISTD_H")


@pytest.mark.parametrize(
    ("project", "pattern", "least"),
    [
        (LUA, "l[fz]*.c", 500),
        (ZLIB, "inf[ft]*.c", 150),
        pytest.param(LUA, "*.c", 2000, marks=pytest.mark.campaign),
        pytest.param(ZLIB, "*.c", 500, marks=pytest.mark.campaign),
    ],
    ids=["some-lua", "some-zlib", "lua", "zlib"],
)
def test_the_ir_stays_the_same(work, project, pattern, least):
    package, folder, flag = project
    root = source_copy(package, work.path) / folder
    sources = sorted(root.glob(pattern))
    before = [ir_without_suffix(work, flag, each) for each in sources]
    plugin = work.plugin(RENAME_ALL, header="from neverc_plugin import NevercError")
    refusals = work.neverc(plugin, flag, "-fsyntax-only", "--apply-fixes", *sources)
    for source, expected in zip(sources, before, strict=True):
        assert ir_without_suffix(work, flag, source) == expected, source
    text = "".join(each.read_text(errors="replace") for each in root.glob("*.[ch]"))
    renamed = set(re.findall(rf"\w+{SUFFIX}", text))
    print(
        f"{len(renamed)} names are new. Refused:",
        *sorted(set(refusals.stdout.splitlines())),
        sep="\n",
    )
    assert len(renamed) >= least
