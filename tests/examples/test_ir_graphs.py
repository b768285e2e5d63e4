import json

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "ir_graphs.py")

SOURCE = r"""
    int puts(const char *) __asm__("odd \"name\" & \\more");
    int odd(int);
    int even(int n) { return n ? odd(n - 1) : 1; }
    int odd(int n) { return n ? even(n - 1) : 0; }
    int main(void) {
      for (int i = 0; i < 3; i++)
        puts("hello");
      return even(3);
    }
"""


def layout(cc, name):
    return json.loads(cc.run("dot", "-Tjson", name).stdout)


def test_graphviz_draws_both_graphs(cc):
    cc.write("源 file.c", SOURCE)
    (cc / "out").mkdir()
    cc.neverc("--graphs-in=out", "-c", "源 file.c")

    calls = layout(cc, "out/源 file.calls.dot")
    texts = [next(op["text"] for op in n["_ldraw_"] if "text" in op) for n in calls["objects"]]
    assert {(texts[edge["tail"]], texts[edge["head"]]) for edge in calls["edges"]} == {
        ("even", "odd"),
        ("odd", "even"),
        ("main", "even"),
        ("main", 'odd "name" & \\more'),
    }
    assert {n["name"] for n in calls["objects"] if n.get("color") == "red"} == {"even", "odd"}

    flow = layout(cc, "out/源 file.flow.dot")
    assert [each["label"] for each in flow["objects"] if "nodes" in each] == ["even", "odd", "main"]
    (back,) = (edge for edge in flow["edges"] if edge.get("style") == "dashed")
    assert "icmp slt" in flow["objects"][back["head"]]["label"]
