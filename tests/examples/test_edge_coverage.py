import re

import pytest

from neverc_plugin.testing import plugin_fixture
from tests.support import AARCH64, EXAMPLES

cc = plugin_fixture(EXAMPLES / "edge_coverage.py")


SOURCES = {
    "odd.h": "static inline int odd(int x) { return x % 2; }\n",
    "main.c": """
        #include "odd.h"
        int kind(int);
        int main(void) {
          int total = 0;
          for (int i = 0; i < 10; i++)
            if (odd(i) && i > 2)
              total += kind(i);
          if (total < 0)
            return 1;
          return 0;
        }
    """,
    "kind.c": """
        #include "odd.h"
        int kind(int x) {
          switch (x) {
          case 3:
            return odd(x);
          default:
            return 2;
          }
        }
    """,
}


@pytest.mark.parametrize("flags", ["-O0 -g", "-O2 -gline-tables-only"])
def test_the_report_counts_lines_and_branches(cc, flags):
    for name, text in SOURCES.items():
        cc.write(name, text)
    cc.neverc(*flags.split(), "main.c", "kind.c")
    cc.execute(env={"COVERAGE_REPORT": "report.txt"})
    report = {line.split("/")[-1] for line in cc.read("report.txt").splitlines()}
    assert {
        "odd.h:1: 11",
        "kind.c:3: 4 (branches 3 1)",
        "kind.c:5: 1",
        "kind.c:7: 3",
        "main.c:5: 11 (branches 10 1)",
        "main.c:6: 10 (branches 5 5 4 1)",
        "main.c:7: 4",
        "main.c:8: 1 (branches 0 1)",
        "main.c:9: 0",
    } <= report


def test_it_asks_for_line_numbers(cc):
    cc.write("main.c", "int main(void) {}")
    assert "add -g" in cc.neverc_error("main.c")


def counts(cc, report="coverage.txt"):
    rows = re.findall(r"^(.*:\d+): (\d+)", cc.read(report), re.MULTILINE)
    return {place: int(count) for place, count in rows}


def check_marked_lines(cc, *names, runs=1):
    """Compares the report with the counts that stand in the comments of these files."""
    expected = {
        f"{name}:{number}": runs * int(mark[1])
        for name in names
        for number, line in enumerate(cc.read(name).splitlines(), 1)
        if (mark := re.search(r"// (\d+)$", line))
    }
    found = counts(cc)
    assert expected
    assert {place: found.get(place) for place in expected} == expected


WAYS_OUT = """
    #include <pthread.h>
    #include <setjmp.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    jmp_buf place;
    _Thread_local int v;
    void fail(void) { longjmp(place, 1); }
    void quit(void) { exit(0); }
    void stop(int number) { _exit(0); } // 1
    void *spin(void *nothing) {
      for (int i = 0; i < 50000; i++)
        v++; // 200000
      return nothing;
    }
    __attribute__((destructor(101))) void last(void) {
      v++; // 3
    }
    int main(int argc, char **argv) {
      if (argc > 1)
        return 0; // 1
      if (!setjmp(place)) { // 1
        fail(); // 1
        v++; // 0
      }
      pthread_t threads[4];
      for (int i = 0; i < 4; i++) // 5
        pthread_create(&threads[i], 0, spin, 0);
      for (int i = 0; i < 4; i++)
        pthread_join(threads[i], 0);
      v++; // 1
      pid_t child = fork(); // 1
      v++; // 2
      if (!child)
        quit(); // 1
      if (!fork()) {
        execl("/absent", "absent", NULL); // 1
        execl(argv[0], argv[0], "again", NULL); // 1
        v++; // 0
      }
      if (!fork()) {
        signal(SIGTERM, stop);
        raise(SIGTERM); // 1
        v++; // 0
      }
      if (!vfork())
        _exit(0); // 1
      while (wait(0) > 0)
        continue; // 4
      if (chdir("/") == 0)
        quit(); // 1
      v++; // 0
    }
"""


@pytest.mark.parametrize("flags", ["-O0", "-O2 -flto -static -Wl,--gc-sections"])
def test_every_way_out_counts_once_and_concurrent_runs_add_up(cc, flags):
    cc.write("main.c", WAYS_OUT)
    cc.neverc("-g", *flags.split(), "main.c")
    for process in [cc.start(cc / "a.out") for _ in range(6)]:
        assert process.communicate() == ("", "")
    check_marked_lines(cc, "main.c", runs=6)


@pytest.mark.parametrize("linker", ["lld", "bfd"])
def test_libraries_add_to_one_report(cc, linker):
    cc.write("lib.c", "int inside(int x) {\n  return x; // 4\n}")
    cc.write(
        "main.c",
        """
        #include <dlfcn.h>
        #include <stdlib.h>
        #include <unistd.h>
        int main(void) {
          char *path = realpath("lib.so", 0);
          if (chdir("elsewhere") != 0)
            return 1; // 0
          for (int i = 0; i < 4; i++) {
            void *library = dlopen(path, RTLD_NOW); // 4
            ((int (*)(int))dlsym(library, "inside"))(i);
            if (i < 3)
              dlclose(library); // 3
          }
          _exit(0); // 1
        }
        """,
    )
    (cc / "elsewhere").mkdir()
    flags = ["-g", f"-fuse-ld={linker}", "-Wl,--gc-sections"]
    cc.neverc(*flags, "-shared", "-fPIC", "-Wl,-z,defs", "lib.c", "-o", "lib.so")
    cc.neverc(*flags, "main.c")
    cc.execute()
    check_marked_lines(cc, "main.c", "lib.c")


def test_files_are_told_apart_by_path_and_genhtml_shows_them(cc):
    cc.write("both.h", "inline int both(int x) {\n  return x; // 3\n}")
    include = '#include "../both.h"\n'
    cc.write("甲 1/u.c", include + "int used(void) { return both(0) + both(0); } // 1")
    cc.write("乙/u.c", include + "extern int both(int);\nint unused(void) { return 0; } // 0")
    cc.write(
        "main.c",
        """
        #include "both.h"
        #include <stdlib.h>
        int used(void);
        __attribute__((no_profile_instrument_function)) int hidden(void) { return atoi("0"); }
        int main(int argc, char **argv) { return argc > 1 ? 1 : used() + both(hidden()); } // 1
        """,
    )
    for folder in ("甲 1", "乙"):
        cc.neverc("-O2", "-g", "-c", "u.c", cwd=cc / folder)
    cc.neverc("-O2", "-g", "main.c", "甲 1/u.o", "乙/u.o")
    cc.execute()
    check_marked_lines(cc, "both.h", "甲 1/u.c", "乙/u.c", "main.c")
    pages = cc.run("genhtml", "--branch-coverage", "coverage.info", "-o", "pages")
    assert pages.stderr == ""
    totals = re.findall(r"\((\d+ of \d+ \w+)\)", pages.stdout)
    assert totals == ["4 of 5 lines", "3 of 4 functions", "1 of 2 branches"]
    assert len(list((cc / "pages").rglob("u.c.gcov.html"))) == 2


def test_old_counts_go_when_the_file_changes_or_the_report_is_deleted(cc):
    cc.write("main.c", "int f(void);\nint main(void) { return f(); }")
    cc.write("f.c", "int f(void) {\n  return 0;\n}")
    cc.neverc("-g", "-c", "main.c", "f.c")
    cc.neverc("main.o", "f.o")
    cc.execute()
    cc.write("f.c", "int f(void) { return 0; }")
    cc.neverc("-g", "main.o", "f.c")
    cc.execute()
    assert counts(cc) == {"f.c:1": 1, "main.c:2": 2}
    (cc / "coverage.txt").unlink()
    cc.execute()
    assert counts(cc) == {"f.c:1": 1, "main.c:2": 1}
    cc.write("coverage.counts", b"L 1\nS 0 \xff")
    cc.execute()
    assert counts(cc) == {"f.c:1": 1, "main.c:2": 1}


def test_a_report_that_cannot_be_written_is_named(cc):
    cc.write("main.c", "int main(void) {}")
    cc.neverc("-g", "main.c")
    result = cc.run(cc / "a.out", env={"COVERAGE_REPORT": "absent/report.txt"})
    assert "absent/report.txt: No such file or directory" in result.stderr


def test_resolvers_and_another_target(cc):
    cc.write(
        "main.c",
        """
        static int zero(void) { return 0; } // 2
        static void *choose(void) { return zero() ? 0 : zero; }
        int work(void) __attribute__((ifunc("choose")));
        int main(void) { return work(); } // 1
        """,
    )
    cc.neverc("-g", "-static", f"--target={AARCH64}", "main.c")
    cc.execute()
    check_marked_lines(cc, "main.c")


def test_optimisation_changes_no_count(cc):
    cc.write(
        "main.c",
        """
        #define NEXT continue
        int table[3][4];
        static void release(int *held) {} // 3
        int main(void) { // 1
          for (int i = 0; i < 3; i++) // 4
            for (int j = 0; j < 4; j++) // 15
              table[i][j] = j; // 12
          for (int i = 0; i < 3; i++) for (int j = 0; j < 4; j++) table[i][j]++; // 16
          for (int i = 0;; i++) {
            __attribute__((cleanup(release))) int held = i; // 3
            if (held == 0 || // 3
                table[i][0] == 0 || table[i][1] == 0) // 2
              NEXT; // 1
            switch (i) { // 2
            case 1: {
              int copy = held; // 1
              table[0][0] = copy;
              break; // 1
            }
            default:
              goto done; // 1
            }
          }
        done:
          return 0; // 1
        }
        """,
    )
    for level in ("-O2", "-O0"):
        (cc / "coverage.txt").unlink(missing_ok=True)
        cc.neverc("-g", level, "main.c")
        cc.execute()
        check_marked_lines(cc, "main.c")
        assert cc.read("coverage.txt").count("branches") == 6


def test_a_handler_can_write_and_only_the_programs_own_work_counts(cc):
    cc.write(
        "main.c",
        """
        #include <signal.h>
        #include <stddef.h>
        void __coverage_write(void);
        size_t strlen(const char *text) { return *text ? 1 + strlen(text + 1) : 0; } // 0
        void handler(int number) {
          __coverage_write(); // 1
          raise(SIGKILL);
        }
        int main(int argc, char **argv) {
          signal(SIGTERM, handler);
          raise(SIGTERM + argc - 1); // 1
          return 0; // 0
        }
        """,
    )
    cc.neverc("-g", "-fsanitize=signed-integer-overflow", "-fsanitize-trap=all", "main.c")
    cc.execute(status=-9)
    check_marked_lines(cc, "main.c")
    assert "main.c:11: 1\n" in cc.read("coverage.txt")
