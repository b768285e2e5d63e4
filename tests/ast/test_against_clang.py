"""The tree of real code is the one in Clang's own JSON dump."""

import json
import re
from pathlib import Path

import pytest

STB = Path("/usr/include/stb")

# Prints each node in the dump's order and terms. The dump has the checked form of an initialiser
# list, and nothing from inside types.
PLUGIN = """
import json
from neverc_plugin import Plugin, phases

def inner(node):
    if node.kind == "InitListExpr":
        return node.initializers
    if node.tag:
        return sorted(node.children, key=lambda child: not child.is_a("Attr"))
    return node.children[len(node.type_children):]

def describe(node):
    typed = node.is_a("Expr", "ValueDecl")
    named = node.is_a("NamedDecl", "DeclRefExpr", "MemberExpr", "LabelStmt")
    operator = node.operator if node.is_a("UnaryOperator", "BinaryOperator") else None
    start = node.range.begin.spelling
    return [
        node.kind,
        node.name if named else None,
        str(node.type) if typed else None,
        operator,
        node.cast_kind,
        node.value if node.kind == "IntegerLiteral" else None,
        node.storage_class,
        start.offset if start.path else None,
    ]

@Plugin(id="test.dump", name="dump", version="1.0.0")
class Dump:
    def register(self, ctx):
        ctx.observer(phases.SEMA_ANALYZE, when="after", fn=self.dump)

    def dump(self, frame):
        rows, stack = [], list(frame.unit.children)[::-1]
        while stack:
            node = stack.pop()
            rows.append(describe(node))
            stack += list(inner(node))[::-1]
        print(json.dumps(rows))
"""


def is_node(entry):
    kind = entry.get("kind", "Type")
    made_up = entry.get("isImplicit") and kind.endswith("Decl") and kind != "FieldDecl"
    return not made_up and not kind.endswith(("Type", "Comment"))


def describe(entry):
    kind = entry["kind"]
    named = kind.endswith("Decl") or kind in ("DeclRefExpr", "MemberExpr", "LabelStmt")
    typed = "valueCategory" in entry or (kind.endswith("Decl") and kind != "TypedefDecl")
    spelt = entry.get("type", {}).get("qualType") if typed else None
    start = entry["range"]["begin"]
    return [
        kind,
        entry.get("referencedDecl", entry).get("name") or None if named else None,
        spelt and re.sub(r"\((unnamed|anonymous)[^)]*\)", r"(\1)", spelt),
        entry.get("opcode"),
        entry.get("castKind"),
        int(entry["value"]) if kind == "IntegerLiteral" else None,
        entry.get("storageClass"),
        start.get("spellingLoc", start).get("offset"),
    ]


def rows_of(dump):
    rows, stack = [], dump["inner"][::-1]
    while stack:
        entry = stack.pop()
        if is_node(entry):
            rows.append(describe(entry))
            # The dump lists the values of an array after its filler.
            stack += (entry.get("inner") or entry.get("array_filler", [])[1:])[::-1]
    return rows


def stb(name, *marks):
    flags = ["-x", "c", f"-D{name.upper()}_IMPLEMENTATION", STB / f"{name}.h"]
    return pytest.param(flags, id=name, marks=marks)


LARGE = ("stb_image", "stb_image_write", "stb_truetype", "stb_vorbis", "stb_ds", "stb_image_resize")


@pytest.mark.parametrize(
    "flags",
    [
        stb("stb_sprintf"),
        *(stb(name, pytest.mark.campaign) for name in LARGE),
        pytest.param(["/usr/share/duktape/duktape.c"], id="duktape", marks=pytest.mark.campaign),
    ],
)
def test_the_tree_is_clangs(work, flags):
    # Comparing the preprocessed text keeps every offset in one file.
    work.clang("-E", "-P", *flags, "-o", "in.c")
    dump = work.clang("-w", "-fsyntax-only", "-Xclang", "-ast-dump=json", "in.c").stdout
    expected = rows_of(json.loads(dump))
    found = json.loads(
        work.neverc(work.python_plugin(PLUGIN), "-w", "-fsyntax-only", "in.c").stdout
    )
    assert len(expected) > 5000
    for ours, clangs in zip(found, expected, strict=True):
        assert ours == clangs
