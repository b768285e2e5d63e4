from tests.docs.pages import fragments

MAIN = '#include <stdio.h>\nint main(void) { printf("main"); }'


def test_objects(work, target):
    stamp, constructor, replace, writer = fragments("docs/guides/objects.md")
    work.compile_and_run(MAIN, target, work.plugin(methods=stamp))
    assert "v1" in work.run("readelf", "-p", ".build_stamp", "a.out").stdout

    plugin = work.plugin("ctx.object_pass(fn=self.add_constructor)", constructor)
    tracing = '\nvoid start_tracing(void) { printf("tracing "); }'
    assert work.compile_and_run(MAIN + tracing, target, plugin) == "tracing main"

    plugin = work.plugin("ctx.object_pass(fn=self.replace)", replace)
    pair = """
        static int slow(void) { return 1; }
        int fast(void) { return 0; }
        int main(void) { return slow(); }
    """
    work.write("pair.c", pair)
    work.neverc(target, plugin, "-g", "-ffunction-sections", "pair.c")
    assert work.execute() == ""

    work.neverc(target, work.plugin(writer), "main.c", "-o", "main.names")
    assert {"_start", "start_tracing"} <= set(work.read("main.names").splitlines())
