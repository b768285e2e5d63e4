"""The snippets of the guide do what it says."""

import re

from tests.docs.pages import fragments
from tests.mir.machine import is_arm

MAIN = '#include <stdio.h>\nint main(void) { printf("main"); }'


def test_emission(work, target):
    harden, instructions, text = fragments("docs/guides/emission.md")
    assert work.compile_and_run(MAIN, target, work.plugin(methods=harden), "-save-temps") == "main"
    listing = work.run("llvm-objdump-22", "-d", "main.o").stdout
    assert re.search(r"ret\n.*dsb\tsy\n.*isb" if is_arm(target) else r"retq\n.*int3", listing)

    body = "".join(f"    {line}\n" for line in instructions.splitlines())
    plugin = work.plugin(f"@ctx.observer(phases.OBJECT_COMMIT)\ndef check(frame):\n{body}")
    work.neverc("--target=x86_64-linux-gnu", plugin, "-c", "main.c")

    work.write("twice.c", '__asm__(".twice nop");')
    work.neverc(target, work.plugin(text), "-S", "twice.c")
    assert work.read("twice.s").startswith("/* Generated. */")
    assert work.read("twice.s").count("nop") == 2
