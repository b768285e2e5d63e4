"""The snippets of the guides to emission and objects do what the guides say."""

import re

from tests.support.paths import ROOT

MAIN = '#include <stdio.h>\nint main(void) { printf("main"); }'


def snippets(guide):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs/guides" / guide).read_text(), re.DOTALL)


def with_register(work, methods):
    """The snippet's `register` takes the place of the empty one."""
    return work.plugin(methods=methods)


def test_emission(work, target, pick):
    harden, instructions, text = snippets("emission.md")
    assert work.compile_and_run(MAIN, target, with_register(work, harden), "-save-temps") == "main"
    listing = work.run("llvm-objdump-22", "-d", "main.o").stdout
    assert re.search(pick(r"retq\n.*int3", r"ret\n.*dsb\tsy\n.*isb"), listing)

    body = "".join(f"    {line}\n" for line in instructions.splitlines())
    plugin = work.plugin(f"@ctx.observer(phases.OBJECT_COMMIT)\ndef check(frame):\n{body}")
    work.neverc("--target=x86_64-linux-gnu", plugin, "-c", "main.c")

    work.write("twice.c", '__asm__(".twice nop");')
    work.neverc(target, work.plugin(text), "-S", "twice.c")
    assert work.read("twice.s").startswith("/* Generated. */")
    assert work.read("twice.s").count("nop") == 2


def test_objects(work, target):
    stamp, constructor, writer = snippets("objects.md")
    work.compile_and_run(MAIN, target, with_register(work, stamp))
    assert "v1" in work.run("readelf", "-p", ".build_stamp", "a.out").stdout

    plugin = work.plugin("ctx.object_pass(fn=self.add_constructor)", constructor)
    tracing = '\nvoid start_tracing(void) { printf("tracing "); }'
    assert work.compile_and_run(MAIN + tracing, target, plugin) == "tracing main"

    work.neverc(target, work.plugin(writer), "main.c", "-o", "main.names")
    assert {"_start", "start_tracing"} <= set(work.read("main.names").splitlines())
