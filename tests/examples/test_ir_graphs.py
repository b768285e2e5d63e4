import json

from tests.support import EXAMPLES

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


def layout(work, name):
    return json.loads(work.run("dot", "-Tjson", name).stdout)


def test_graphviz_draws_both_graphs(work):
    work.write("源 file.c", SOURCE)
    (work / "out").mkdir()
    work.neverc(f"-fplugin={EXAMPLES / 'ir_graphs.py'}", "--graphs-in=out", "-c", "源 file.c")

    calls = layout(work, "out/源 file.calls.dot")
    texts = [next(op["text"] for op in n["_ldraw_"] if "text" in op) for n in calls["objects"]]
    assert {(texts[edge["tail"]], texts[edge["head"]]) for edge in calls["edges"]} == {
        ("even", "odd"),
        ("odd", "even"),
        ("main", "even"),
        ("main", 'odd "name" & \\more'),
    }
    assert {n["name"] for n in calls["objects"] if n.get("color") == "red"} == {"even", "odd"}

    flow = layout(work, "out/源 file.flow.dot")
    assert [each["label"] for each in flow["objects"] if "nodes" in each] == ["even", "odd", "main"]
    (back,) = (edge for edge in flow["edges"] if edge.get("style") == "dashed")
    assert "icmp slt" in flow["objects"][back["head"]]["label"]
