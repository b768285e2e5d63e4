from tests.docs.pages import fragments

MAIN = '#include <stdio.h>\nint main(void) { printf("main"); }'


def test_objects(work, target):
    stamp, constructor, writer = fragments("docs/guides/objects.md")
    work.compile_and_run(MAIN, target, work.plugin(methods=stamp))
    assert "v1" in work.run("readelf", "-p", ".build_stamp", "a.out").stdout

    plugin = work.plugin("ctx.object_pass(fn=self.add_constructor)", constructor)
    tracing = '\nvoid start_tracing(void) { printf("tracing "); }'
    assert work.compile_and_run(MAIN + tracing, target, plugin) == "tracing main"

    work.neverc(target, work.plugin(writer), "main.c", "-o", "main.names")
    assert {"_start", "start_tracing"} <= set(work.read("main.names").splitlines())
