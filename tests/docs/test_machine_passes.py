from tests.docs.pages import fragments
from tests.mir.machine import disassemble, is_arm


def test_the_snippets_work_together(work, target):
    snippets = fragments("docs/guides/machine-passes.md")
    plugins = [work.plugin(methods=text, name=f"snippet{i}") for i, text in enumerate(snippets)]
    source = """
        #include <stdio.h>
        volatile long calls;
        static int step_up(int a) { return a + 1; }
        int main(void) { int two = step_up(1); printf("%d %ld\\n", two, calls); }
    """
    assert work.compile_and_run(source, target, "-O1", "-fno-inline", *plugins).startswith("2 ")
    assert work.compile_and_run(source, target, *plugins) == "2 2\n"
    code = " ".join(disassemble(work, "step_up"))
    assert code.startswith("nop")
    assert ("w12" if is_arm(target) else "%r10d") in code
