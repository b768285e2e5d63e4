import re

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "include_graph.py")


def test_graph_of_two_units(cc):
    cc.write("a.c", '#include "lib/list.h"\n#include "base.h"\n')
    cc.write("b.c", '#include <q"uote 中.h>\n#include <system.h>\n')
    cc.write("lib/list.h", '#pragma once\n#include "../base.h"\nint list;\n')
    cc.write("base.h", '#pragma once\n#include "lib/list.h"\n')
    cc.write('q"uote 中.h', "int quote;\n")
    cc.write("sys/system.h", "#include <inner.h>\n")
    cc.write("sys/inner.h", b"\n" * 10)
    cc.neverc(
        "--graph-of-includes",
        "g.dot",
        "-I.",
        "-isystem",
        "sys",
        "-fsyntax-only",
        "a.c",
        "b.c",
    )
    graph = cc.read("g.dot")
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


def test_a_failed_compile_leaves_no_graph(cc):
    cc.write("a.c", "int broken = ;")
    cc.write("includes.dot", "stale")
    cc.neverc_error("-c", "a.c")
    assert cc.files() == {"a.c"}
