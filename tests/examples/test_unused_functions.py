"""The linker, which discards what nothing refers to, is the oracle."""

import re

from tests.project.ways import write_files
from tests.support import EXAMPLES

PLUGIN = f"-fplugin={EXAMPLES / 'unused_functions.py'}"
FILES = {
    "all.h": """
        int called(void);
        int pointed_at(void);
        int dead(void);
        int dead_twin(void), called_twin(void);
        void release(int *);
        int renamed(void) __asm__("real_name");
        static inline int inline_called(void) { return 0; }
        static inline int dead_inline(void) { return 0; }
    """,
    "main.c": """
        #include "all.h"
        int other_name(void), weak_name(void), real_name(void), chosen(void);
        static int (*volatile table[])(void) = {pointed_at};
        static int helper(void) { return 0; }
        int main(void) {
          __attribute__((cleanup(release))) int x = 0;
          __asm__ volatile(".pushsection .init_array,\\"aw\\"; .quad in_assembly; .popsection");
        #ifdef TRACE
          dead_unless_tracing();
        #endif
          return called() + table[0]() + inline_called() + other_name() + weak_name() + helper() +
                 real_name() + called_twin() + chosen();
        }
    """,
    "lib.c": """
        #include "all.h"
        int called(void) { return 0; }
        int called_twin(void) { return 0; }
        int pointed_at(void) { return 0; }
        int renamed(void) { return 0; }
        void release(int *p) {}
        void in_assembly(void) {}
        static int aliased(void) { return 0; }
        int other_name(void) __attribute__((alias("aliased")));
        int weakly_aliased(void) { return 0; }
        #pragma weak weak_name = weakly_aliased
        static void *resolve(void) { return called; }
        int chosen(void) __attribute__((ifunc("resolve")));
        void started(void) {}
        __attribute__((constructor)) static void start(void) { started(); }
        __attribute__((used, retain)) static void kept(void) {}
        /* Comments may mention dead. */
        int
        dead(void) {
          return 1;
        }
        int dead_twin(void) { return 1; }
        int dead_recursive(int n) { return n ? dead_recursive(n - 1) : 0; }
        void dead_ping(void), dead_pong(void);
        void dead_behind(void) {}
        void dead_ping(void) { dead_pong(); }
        void dead_pong(void) { dead_ping(); dead_behind(); called(); }
        void dead_unless_tracing(void) {}
        static int helper(void) { return 1; }
    """,
}


def unused(result, user="nothing|only unused code"):
    return set(re.findall(rf"warning: (?:{user}) in this build uses '(\w+)'", result.stderr))


def test_it_agrees_with_the_linker(work):
    sources = write_files(work, FILES)
    discarding = ("-ffunction-sections", "-Wl,--gc-sections,--print-gc-sections")
    linked = work.clang(*sources, *discarding)
    discarded = set(re.findall(r"\.text\.(\w+)", linked.stdout + linked.stderr))
    checked = work.neverc(PLUGIN, *sources)
    assert unused(checked) == discarded | {"dead_inline", "helper"}
    named = {"dead_recursive", "dead_ping", "dead_pong", "dead_behind"}
    assert unused(checked, "only unused code") == named


def test_only_the_safe_ones_are_deleted(work):
    sources = write_files(work, FILES)
    before = unused(work.neverc(PLUGIN, *sources, "--apply-fixes"))
    assert before - unused(work.neverc(PLUGIN, *sources)) == {"dead", "dead_inline"}
    assert "dead(" not in work.read("all.h")
    work.execute()


def test_an_interface_is_in_use(work):
    files = {
        "api.h": "void offered(void);\n",
        "a.c": '#include "api.h"\nvoid offered(void) {}\nvoid lib_spare(void) {}\n',
        "d.c": "static void inner(void) {}\nvoid _entry(void) { inner(); }\n",
        "b.c": '__attribute__((visibility("default"))) void visible(void) {}\n',
        "c.c": "#include <stdlib.h>\nvoid free(void *p) {}\nvoid __wrap_open(void) {}\n",
    }
    command = (PLUGIN, "-shared", "-fPIC", *write_files(work, files))
    assert unused(work.neverc(*command)) == {"lib_spare"}
    assert unused(work.neverc(*command, "--exported=lib_*")) == {"offered"}
    command += (work.write("main.c", "int main(void) {}\n"),)
    assert unused(work.neverc(*command)) == {"offered", "lib_spare"}
    assert unused(work.neverc(*command, "--exported=api.h")) == {"lib_spare"}
