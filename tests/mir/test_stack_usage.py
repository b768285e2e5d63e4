"""`stack_usage` as plugins see it. tests/examples/test_stack_depth.py measures the real stack."""

import re

from tests.mir.machine import build, disassemble, machine_pass


def test_it_waits_for_the_frame(work):
    body = 'refused("not laid out", getattr, function, "stack_usage")'
    build(work, machine_pass(work, "post_regalloc", body))


def test_a_naked_function_has_the_frame_that_its_code_takes(work):
    source = """
        __attribute__((naked))
        void f(void) { __asm__("sub $40, %rsp; call g; add $40, %rsp; jmp h"); }
    """
    body = """
        stack = function.stack_frame
        assert (stack.is_final, stack.size, stack.has_calls) == (True, 40, True), stack
        assert function.stack_usage == (48, None, (("g", 48), ("h", 0))), function.stack_usage
    """
    plugin = machine_pass(work, "final", body)
    build(work, plugin, "--target=x86_64-linux-gnu", "-c", source=source)


def test_an_outlined_function_has_the_frame_that_saves_its_link_register(work):
    calls = "g(g(g(g(g(1) + 1) + 2) + 3) + 4)"
    source = "volatile int t[9]; __attribute__((noinline)) int g(int x) { return t[x] + 1; }"
    source += "".join(
        f"int f{n}(void) {{ return (({calls} ^ 0xf0) + 9) * {n + 2} + {n}; }}" for n in (1, 3, 5, 7)
    )
    plugin = machine_pass(work, "final", "print(function.name, function.stack_frame.size)")
    result = build(work, plugin, "--target=aarch64-linux-gnu", "-Oz", "-c", source=source)
    sizes = re.findall(r"(OUTLINED\w+) (\d+)", result.stdout)
    assert "16" in dict(sizes).values()
    for name, size in sizes:
        saves = "str x30, [sp, #-0x10]!" in disassemble(work, name, "main.o")
        assert int(size) == 16 * saves


def test_every_call_can_be_asked_for_its_callee(work, target):
    source = "struct big { char bytes[999]; }; void f(struct big *a) { a[0] = a[1]; }"
    body = "print([each.callee for each in function.instructions if each.is_call])"
    plugin = machine_pass(work, "final", body)
    assert "['memcpy']" in build(work, plugin, target, "-c", source=source).stdout
    flags = ("--target=x86_64-linux-gnu", "-pg", "-mfentry", "-c")
    assert "'memcpy']" in build(work, plugin, *flags, source=source).stdout
