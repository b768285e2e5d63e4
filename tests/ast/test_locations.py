"""Locations, ranges and text, with and without macros."""

from tests.ast.probe import Refused, ask, table_test

SOURCE = """
#include "own.h"
#include <stdlib.h>
#define TWICE(x) ((x) * 2)
#define PARSE atoi(text + 1)
int plain(int a) { return a + 1; }
int twice(int b) { return TWICE(b - 3); }
int parse(const char *text) { return PARSE; }
#line 100 "renamed.c"
int later;
"""

SUM = "one('BinaryOperator', 'a + 1')"
ARGUMENT = "one('BinaryOperator', 'b - 3')"
PRODUCT = "decl('twice').walk('BinaryOperator')[0]"
CALL = "decl('parse').walk('CallExpr')[0]"

test_location = table_test(
    SOURCE,
    {
        f"[(p := {SUM}.location).file, p.line, p.column]": ["in.c", 5, 29],
        f"[(p := {SUM}.location).in_macro, p.macro_name, p.macro_caller]": [False, None, None],
        f"{SUM}.location.line_text": "int plain(int a) { return a + 1; }",
        f"[(r := {SUM}.range).begin, r.end, r.text, r]": ["in.c:5:27", "in.c:5:32", *["a + 1"] * 2],
        f"{SUM}.range == {SUM}.range != {SUM}.left.range": True,
        f"[{SUM}.range.contains(n.location) for n in ({SUM}.right, decl('a'))]": [True, False],
        f"{SUM}.range.contains({SUM}.range.end)": False,
        "decl('plain').location.token_range": "plain",
        "(p := decl('plain').location).shifted(-4).until(p.shifted(2))": "int pl",
        "decl('plain').location.shifted(1000)": Refused("stays in the file"),
        "decl('plain').location.shifted(-1000)": Refused("stays in the file"),
        "decl('plain').location.until(decl('own').location)": Refused("in the same file"),
        "decl('twice').location.until(decl('plain').location)": Refused("a later location"),
        "decl('own').location.is_before(decl('plain').location)": True,
        "decl('twice').location.is_before(decl('plain').location)": False,
        "[(p := decl('own').location), p.offset, p.included_from.line]": ["./own.h:1:5", 4, 1],
        "decl('plain').location.included_from": None,
        "[decl(n).location.in_main_file for n in ('plain', 'own')]": [True, False],
        "[decl(n).location.in_system_header for n in ('own', 'atoi')]": [False, True],
        "[(p := decl('later').location), p.path]": ["renamed.c:100:5", "in.c"],
        f"[(p := {ARGUMENT}.location), p.spelling, p.expansion]": [
            "in.c:6:35",
            "in.c:6:35",
            "in.c:6:27",
        ],
        f"[(p := {ARGUMENT}.location).in_macro, p.in_macro_argument]": [True, True],
        f"{ARGUMENT}.range.in_file": "b - 3",
        f"[(p := {PRODUCT}.location), p.spelling, p.macro_name, p.macro_caller]": [
            "in.c:6:27",
            "in.c:3:23",
            "TWICE",
            "in.c:6:27",
        ],
        f"[(n := {PRODUCT}).range.in_file, n.range, n.text]": [None, "TWICE(b - 3)", "(b - 3) * 2"],
        f"[(n := {CALL}).text, n.code, n.arguments[0].text]": [
            "PARSE",
            "atoi(text + 1)",
            "text + 1",
        ],
        "frame.source_location('in.c', 5, 5) == decl('plain').location": True,
        "frame.source_location('own.h', 1)": "./own.h:1:1",
        "frame.source_location('in.c', 50)": Refused("a line of the file"),
        "frame.source_location('in.c', 5, 50)": Refused("a column of the line"),
        "frame.source_location('absent.c', 1)": Refused("has not read 'absent.c'"),
        "[unit.location, unit.text[-11:]]": ["in.c:1:1", "int later;\n"],
        "[(p := frame.lookup('__int128_t').location).file, p.path]": ["<built-in>", None],
    },
    files={"own.h": "int own;\n"},
)


def test_a_file_with_a_bom_and_crlf_gives_the_same_text(work):
    source = "int first;\n/// 两个\n/// lines\nint f(void) {\n  return 1;\n}\n"
    questions = [
        "decl('first').location.line_text",
        "[decl('f').text, decl('f').comment, decl('f').location]",
        "frame.source_location('in.c', 5, 3).token_range",
    ]
    saved = b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode()
    assert ask(work, saved, questions) == ask(work, source, questions)


def test_diagnostics_point_at_nodes_types_locations_and_ranges(work):
    work.write("in.c", "struct s { int m; } v;\nint f(int a) { return a + 10; }\n")
    plugin = work.plugin(
        "ctx.ast_visitor('BinaryOperator', fn=self.report)",
        """
        def report(self, frame, node):
            start = node.right.location
            places = node, frame.lookup("v").type, start, node.left.location.until(start.shifted(2))
            for place in places:
                frame.emit_warning("here", at=place)
        """,
    )
    lines = work.neverc(plugin, "-fsyntax-only", "in.c").stderr.splitlines()
    assert [line.split(" ")[0] for line in lines[0:12:3]] == [
        "in.c:2:25:",
        "in.c:1:8:",
        "in.c:2:27:",
        "in.c:2:23:",
    ]
    assert [line.strip(" |") for line in lines[2:12:3]] == ["~~^~~~", "^", "^", "^~~~~~"]
