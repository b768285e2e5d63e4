"""Each sema phase fires in order with its content, and watching changes nothing."""

from pathlib import Path

import pytest

ALL = """
for phase in phases.ALL_PHASES:
    if phase.name.startswith("neverc.sema."):
        ctx.observer(phase, when=("before", "after"), fn=self.see)
"""


def test_the_phases_fire_in_order(work):
    work.write("in.c", "struct s { char c; };\nint t;\nlong f(int a) { g(); return a; }\n")
    plugin = work.plugin(
        ALL,
        """
        def see(self, frame):
            name = frame.phase.name.rpartition(".")[2]
            if name == "analyze":
                print(name, frame.when, *(node.name for node in frame.unit.children))
            elif frame.when == "before":
                self.opened = name
            elif name in ("type", "lookup"):
                print(self.opened, frame.unknown_name, frame.unknown_location)
            else:
                assert frame.input_handle == frame.output_handle == frame.node
                print(self.opened, frame.node.cast_kind or frame.node.name or frame.node.kind)
        """,
    )
    assert work.neverc(plugin, "-std=c89", "-c", "in.c").stdout.splitlines() == [
        "analyze before",
        "record_layout s",
        "tag_definition s",
        "declaration c",
        "declaration s",
        "top_level_declaration s",
        "declaration t",
        "top_level_declaration t",
        "type g in.c:3:17",
        "lookup g in.c:3:17",
        "declaration a",
        "expression g",
        "conversion FunctionToPointerDecay",
        "expression FunctionToPointerDecay",
        "expression CallExpr",
        "statement CallExpr",
        "expression a",
        "conversion LValueToRValue",
        "expression LValueToRValue",
        "conversion IntegralCast",
        "expression IntegralCast",
        "statement ReturnStmt",
        "statement CompoundStmt",
        "declaration f",
        "function_body f",
        "top_level_declaration f",
        "tentative_definition t",
        "analyze after s t f",
    ]


def test_filters_name_what_the_reference_says(work):
    work.write("in.c", "enum a { A }; enum b { B }; int u, v; void f() {} long g() { return u; }")
    plugin = work.plugin(
        """
        for phase, only in (
            (phases.SEMA_TAG_DEFINITION, "b"),
            (phases.SEMA_TENTATIVE_DEFINITION, "u"),
            (phases.SEMA_FUNCTION_BODY, "f"),
            (phases.SEMA_EXTENSION_DECLARATION, "EnumConstantDecl"),
            (phases.SEMA_EXTENSION_CONVERSION, "IntegralCast"),
        ):
            ctx.observer(phase, only=only, fn=lambda frame: print(frame.node))
        """
    )
    lines = work.neverc(plugin, "-fsyntax-only", "in.c").stdout.splitlines()
    assert lines == ["A", "enum b { B }", "B", "void f() {}", "u", "int u"]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_idle_plugins_leave_the_object_alone(work, level):
    source = Path("/usr/include/stb/stb_perlin.h")
    flags = ("-x", "c", "-DSTB_PERLIN_IMPLEMENTATION", level, "-g", "-c", source, "-o")
    plugin = work.plugin(
        ALL
        + """
for phase in (phases.SEMA_RECORD_LAYOUT, phases.SEMA_EXTENSION_LOOKUP):
    ctx.provider(phase, fn=self.see)
ctx.ast_editor("ReturnStmt", fn=self.undo)
ctx.match("stmt(hasParent(stmt()))", fn=lambda frame, match: None)
""",
        """
        def see(self, frame):
            pass

        def undo(self, frame, node):
            edit = node.edit()
            edit.insert_before(node, edit.statements("int unused = 1;"))
            edit.rollback()
        """,
    )
    work.neverc(*flags, "plain.o")
    work.neverc(plugin, *flags, "watched.o")
    assert work.read_bytes("watched.o") == work.read_bytes("plain.o")


def test_editors_skip_declarations_with_errors(work):
    work.write("in.c", "int bad(void) { return nothing + 1; }\nint good(void) { return 1; }\n")
    plugin = work.plugin(
        """
        ctx.observer(phases.SEMA_FUNCTION_BODY, fn=lambda frame: print("saw", frame.node.name))
        ctx.editor(phases.SEMA_FUNCTION_BODY, fn=self.edit)
        """,
        """
        def edit(self, frame):
            with frame.node.edit() as b:
                try:
                    b.expression("nonsense")
                except RuntimeError:
                    print("edited", frame.node.name)
        """,
    )
    result = work.neverc(plugin, "-c", "in.c", status=1)
    assert result.stdout.splitlines() == ["saw bad", "saw good", "edited good"]
    assert result.stderr.endswith("1 error generated.\n")
    assert "in.o" not in work.files()
