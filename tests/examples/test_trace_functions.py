import pytest

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "trace_functions.py")

TRACE = """\
-> main
  -> forward
  <- forward
  -> twice
    -> add
    <- add
  <- twice
<- main
"""


@pytest.mark.parametrize("flags", ["-O0", "-O2 -g"])
def test_the_trace_nests_across_translation_units(cc, flags):
    cc.write(
        "main.c",
        """
        #include <stdlib.h>
        int twice(int);
        static int forward(int x) { __attribute__((musttail)) return twice(x); }
        int main(void) { return forward(atoi("21")); }
        """,
    )
    cc.write(
        "util.c",
        """
        __attribute__((const)) static int add(int a, int b) { return a + b; }
        int twice(int x) { return add(x, x); }
        """,
    )
    cc.neverc(*flags.split(), "main.c", "util.c")
    assert cc.run(cc / "a.out", status=42).stderr == TRACE


# What -finstrument-functions reports, in the example's format.
REFERENCE_HOOKS = r"""
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    static _Thread_local int depth;
    static void print(int level, const char *arrow, void *function) {
      Dl_info info;
      dladdr(function, &info);
      fprintf(stderr, "%*s%s %s\n", 2 * level, "", arrow, info.dli_sname);
    }
    void __cyg_profile_func_enter(void *function, void *site) { print(depth++, "->", function); }
    void __cyg_profile_func_exit(void *function, void *site) { print(--depth, "<-", function); }
"""
VARIED = {
    "inline.h": "inline int square(int x) { return x * x; }",
    "util.c": """
        #include "inline.h"
        extern int square(int);
        int fib(int n) { return n < 2 ? square(n) : fib(n - 1) + fib(n - 2); }
    """,
    "main.c": """
        #include "inline.h"
        #include <errno.h>
        #include <pthread.h>
        #include <signal.h>
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int fib(int);
        __attribute__((no_instrument_function)) int quiet(void) { return fib(1); }
        __attribute__((constructor(101))) void early(void) { fib(0); }
        __attribute__((destructor(101))) void late(void) { fib(0); }
        int 比较(const void *a, const void *b) { return *(int *)a - *(int *)b; }
        void release(int *held) { fib(*held); }
        void handler(int number) { fib(2); }
        void *thread(void *result) { return fib(2) ? result : 0; }
        void leave(int status) { exit(status); }
        int main(int argc, char **argv) {
          int pair[] = {square(argc + 1), quiet()};
          { __attribute__((cleanup(release))) int held = atoi("1"); }
          qsort(pair, 2, sizeof *pair, 比较);
          signal(SIGUSR1, handler);
          raise(SIGUSR1);
          pthread_t other;
          pthread_create(&other, 0, thread, 0);
          pthread_join(other, 0);
          if (!fork())
            _exit(fib(1));
          wait(0);
          close(-1);
          fib(3);
          leave(errno != EBADF);
        }
    """,
}


@pytest.mark.parametrize("flags", ["-O0 -static", "-O2 -D_FORTIFY_SOURCE=2 -flto -fexceptions"])
def test_the_trace_is_that_of_finstrument_functions(cc, flags):
    for name, text in {**VARIED, "hooks.c": REFERENCE_HOOKS}.items():
        cc.write(name, text)
    cc.run("gcc", "-c", "hooks.c")
    cc.run("gcc", "-finstrument-functions", "-rdynamic", "main.c", "util.c", "hooks.o", "-o", "ref")
    cc.neverc(*flags.split(), "main.c", "util.c")
    assert cc.run(cc / "a.out").stderr == cc.run(cc / "ref").stderr


@pytest.mark.parametrize("flags", ["-O0", "-O2 -static", "-O2 -flto -Wl,-z,now"])
def test_resolvers_run_untraced(cc, flags):
    cc.write("probe.c", "int has_feature(void) { return 1; }")
    cc.write(
        "main.c",
        """
        int has_feature(void);
        static int shared(void) { return has_feature(); }
        static int fast(void) { return 0; }
        static void *choose(void) { return shared() ? fast : 0; }
        int work(void) __attribute__((ifunc("choose")));
        __attribute__((target_clones("avx2", "default"))) int cloned(void) { return 0; }
        int main(void) { return work() + shared() + cloned() - 1; }
        """,
    )
    cc.neverc(*flags.split(), "main.c", "probe.c")
    trace = cc.run(cc / "a.out").stderr.splitlines()
    entered = [line.partition(".")[0] for line in trace if "->" in line]
    assert entered == ["-> main", "  -> fast", "  -> shared", "    -> has_feature", "  -> cloned"]


@pytest.mark.parametrize(
    ("save", "jump", "level"),
    [
        ("setjmp(place)", "longjmp(place, 1)", "-O0"),
        ("sigsetjmp(place, 1)", "siglongjmp(place, 1)", "-O2"),
        ("__builtin_setjmp((void **)place)", "__builtin_longjmp((void **)place, 1)", "-O2"),
    ],
)
def test_the_depth_is_right_after_a_jump(cc, save, jump, level):
    cc.write(
        "main.c",
        f"""
        #include <setjmp.h>
        sigjmp_buf place;
        __attribute__((noinline)) void fail(void) {{ {jump}; }}
        void middle(void) {{ fail(); }}
        void next(void) {{}}
        __attribute__((no_instrument_function)) void guard(void) {{ if (!{save}) fail(); }}
        int main(void) {{
          if (!{save})
            middle();
          next();
          guard();
          next();
        }}
        """,
    )
    cc.neverc(level, "main.c")
    after = "  -> next\n  <- next\n"
    trace = f"-> main\n  -> middle\n    -> fail\n{after}  -> fail\n{after}<- main\n"
    assert cc.run(cc / "a.out").stderr == trace


@pytest.mark.parametrize("linker", ["lld", "bfd"])
def test_libraries_share_the_depth(cc, linker):
    cc.write("lib.c", '__attribute__((visibility("default"))) void inside(void) {}')
    cc.write(
        "main.c",
        """
        #include <dlfcn.h>
        int main(void) { ((void (*)(void))dlsym(dlopen("./lib.so", RTLD_NOW), "inside"))(); }
        """,
    )
    flags = [f"-fuse-ld={linker}", "-fvisibility=hidden", "-Wl,--gc-sections"]
    cc.neverc(*flags, "-shared", "-fPIC", "-Wl,-z,defs", "lib.c", "-o", "lib.so")
    cc.neverc(*flags, "main.c")
    assert cc.run(cc / "a.out").stderr == "-> main\n  -> inside\n  <- inside\n<- main\n"


def test_other_plugins_helpers_are_not_traced(cc):
    cc.write("main.c", "int main(void) {}")
    coverage = f"-fplugin={EXAMPLES / 'edge_coverage.py'}"
    cc.neverc(coverage, "-g", "main.c")
    assert cc.run(cc / "a.out").stderr == "-> main\n<- main\n"
    assert cc.read("coverage.txt") == "main.c:1: 1\n"
