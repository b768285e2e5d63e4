import re

from tests.support import EXAMPLES

PLUGIN = f"-fplugin={EXAMPLES / 'include_graph.py'}"


def test_graph_of_two_units(work):
    work.write("a.c", '#include "lib/list.h"\n#include "base.h"\n')
    work.write("b.c", '#include <q"uote 中.h>\n#include <system.h>\n')
    work.write("lib/list.h", '#pragma once\n#include "../base.h"\nint list;\n')
    work.write("base.h", '#pragma once\n#include "lib/list.h"\n')
    work.write('q"uote 中.h', "int quote;\n")
    work.write("sys/system.h", "#include <inner.h>\n")
    work.write("sys/inner.h", b"\n" * 10)
    work.neverc(
        PLUGIN,
        "--graph-of-includes",
        "g.dot",
        "-I.",
        "-isystem",
        "sys",
        "-fsyntax-only",
        "a.c",
        "b.c",
    )
    graph = work.read("g.dot")
    assert re.findall(r'^  "(.*)" -> "(.*)";$', graph, re.MULTILINE) == [
        ("a.c", "base.h"),
        ("a.c", "lib/list.h"),
        ("b.c", 'q\\"uote 中.h'),
        ("b.c", "sys/system.h"),
        ("base.h", "lib/list.h"),
        ("lib/list.h", "base.h"),
    ]
    assert '"a.c" [label="a.c\\n7 lines", shape=box];' in graph
    assert '"sys/system.h" [label="sys/system.h\\n11 lines", shape=ellipse];' in graph


def test_a_failed_compile_leaves_no_graph(work):
    work.write("a.c", "int broken = ;")
    work.write("includes.dot", "stale")
    work.neverc_error(PLUGIN, "-c", "a.c")
    assert work.files() == {"a.c"}
