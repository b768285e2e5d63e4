import re

import pytest

from tests.mir.machine import disassemble, is_arm
from tests.support import EXAMPLES

PLUGIN = f"-fplugin={EXAMPLES / 'register_convention.py'}"

# Every hook overwrites the registers that the example passes arguments in.
PROGRAM = r"""
    #include <stdio.h>
    #ifdef __aarch64__
    #define SPOIL() __asm__("mov x12, -1; mov x13, -1; mov x14, -1" ::: "x12", "x13", "x14")
    #else
    #define SPOIL() __asm__("or $-1, %%r10; or $-1, %%rax; or $-1, %%r11" ::: "r10", "rax", "r11")
    #endif
    #define HOOK __attribute__((no_instrument_function, no_sanitize("coverage"), noinline, used))
    void *volatile entered;
    HOOK void __cyg_profile_func_enter(void *function, void *caller) {
      entered = function;
      SPOIL();
    }
    HOOK void __cyg_profile_func_exit(void *function, void *caller) { SPOIL(); }
    HOOK void __cyg_profile_func_enter_bare(void) { SPOIL(); }
    HOOK void __sanitizer_cov_trace_pc(void) { SPOIL(); }

    #define APART static __attribute__((noinline))
    _Thread_local volatile int zero;
    APART long inner(long a, int b, const char *c) {
      volatile char text[5000];
      text[b] = c[1];
      return a * 100 + b * 10 + text[b] + zero;
    }
    APART long swap(int a, long b, const char *c) { return inner(b, a, c); }
    int main(int count, char **_) {
      char digits[] = {count, count + 2};
      printf("%ld %ld\n", swap(count + 1, count, digits), swap(count, 7, digits));
    }
"""

# Whether the assigned registers stay in use.
BOTH_TARGETS = {
    "-finstrument-functions": False,
    "-finstrument-functions-after-inlining": False,
    "-finstrument-functions-after-inlining -flto": False,
    "-finstrument-function-entry-bare": True,
    "-fsanitize-coverage=trace-pc -fno-sanitize-link-runtime": True,
    "-fstack-protector-all -fPIC -ftls-model=global-dynamic": True,
    "-pg": True,
}
X86_ONLY = {
    "-pg -mfentry": False,
    "-fsanitize=address": False,
    "-fsanitize=undefined": True,
    "-fprofile-generate --coverage": True,
}


def test_a_custom_register_convention(work, target):
    source = """
        #include <stdio.h>
        static __attribute__((noinline))
        double scale(long a, double b, int c) { return (a - c) * b; }
        static int twice(int a) { return 2 * a; }
        int (*volatile pointer)(int) = twice;
        int main(int count, char **_) { printf("%g\\n", scale(pointer(5), count / 2.0, count)); }
    """
    work.write("main.c", source)
    result = work.neverc(target, "-O2", "main.c", PLUGIN)
    assert re.search(
        r"main.c:4:\d+: remark: .*'twice' is called: its address is taken", result.stderr
    )
    assert work.execute() == "4.5\n"
    code = " ".join(disassemble(work, "scale"))
    assert all(name in code for name in (("x12", "w13") if is_arm(target) else ("%r10", "cltq")))


def check(work, is_assigned, *flags):
    work.write("main.c", PROGRAM)
    remarks = work.neverc(PLUGIN, "-Werror", "main.c", *flags).stderr
    assert work.execute() == "123 713\n"
    assert ("'inner'" not in remarks) == is_assigned, remarks


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("flags", BOTH_TARGETS)
def test_arguments_survive_the_calls_that_instrumentation_adds(work, target, level, flags):
    check(work, BOTH_TARGETS[flags], target, level, *flags.split())


@pytest.mark.parametrize("flags", X86_ONLY)
def test_arguments_survive_calls_into_a_runtime(work, flags):
    check(work, X86_ONLY[flags], "-O2", *flags.split())


@pytest.mark.parametrize("phase", ["IR_PASS_PRE_OPT", "IR_PASS_PRE_CODEGEN"])
def test_arguments_survive_calls_that_another_plugin_adds(work, target, phase):
    other = work.plugin(f"""
        @ctx.module_pass(phases.{phase})
        def add(frame, module):
            with module.edit() as b:
                b.position_at_start(module.function("inner").blocks[0])
                b.call(module.function("__cyg_profile_func_enter_bare"))
                b.position_at_start(module.function("main").blocks[0])
                b.call(module.function("swap"), 1, 2, module.function("main"))
    """)
    check(work, True, target, other)
