"""Protocols and taint follow calls into other files, in one command and under the runner."""

import json
import re
import sys

import pytest

from tests.support import BUILD, EXAMPLES

HEADER = """
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct request { const char *name, *command; };
struct store;
const char *setting(void), *fixed(const char *), *same(const char *);
void parse(struct request *), run(const char *), relay(const char *), serve(struct request *);
void copy_some(size_t), copy_checked(size_t);
void take(struct store *), drop(struct store *), take_all(void), drop_all(void);
int attempt(struct store *), enter(struct store *), broken(struct store *, int);
char *fresh(void); void look(char *), keep(const char *), dispose(char *);
char *printed(const char *, ...);
void run_printed(const char *, ...), run_quietly(const char *, ...);
void take_bucket(int), drop_bucket(int);
"""

PROJECT = {
    "input.c": """
        const char *setting(void) { return getenv("A"); }
        const char *fixed(const char *p) { return *p ? "a" : "b"; }
        const char *same(const char *p) { return p; }
        void parse(struct request *r) { r->name = "a"; r->command = setting(); }
        void relay(const char *p) { char line[99]; sprintf(line, "ls %s", p); run(line); }
        char *printed(const char *format, ...) {
          static char line[99]; va_list list; va_start(list, format);
          vsnprintf(line, 99, format, list); return line;
        }
    """,
    "shell.c": """
        char in[9], out[9];
        void run(const char *p) { system(p); }  // FOUND
        void serve(struct request *r) { system(r->command); system(r->name); }  // FOUND
        void copy_some(size_t n) { memcpy(out, in, n); }  // FOUND
        #define PRINT char line[99]; va_list list; va_start(list, f); vsprintf(line, f, list)
        void run_printed(const char *f, ...) { PRINT; system(line); }  // FOUND
        void run_quietly(const char *f, ...) { PRINT; system(line); }
        void copy_checked(size_t n) { if (n < 9) memcpy(out, in, n); }
    """,
    "store.c": """
        struct store { int closed; pthread_mutex_t guard; };
        static pthread_mutex_t all;
        void take(struct store *s) { pthread_mutex_lock(&s->guard); }
        void drop(struct store *s) { pthread_mutex_unlock(&s->guard); }
        void take_all(void) { pthread_mutex_lock(&all); }
        void drop_all(void) { pthread_mutex_unlock(&all); }
        int attempt(struct store *s) { return pthread_mutex_trylock(&s->guard) == 0; }
        int enter(struct store *s) { take(s); if (s->closed) { drop(s); return -1; } return 0; }
        int broken(struct store *s, int a) {
          take(s); if (a) return -1; drop(s); return 0;  // FOUND
        }
        static const char *kept;
        char *fresh(void) { return malloc(1); }
        void look(char *p) { *p = 0; }
        void keep(const char *p) { kept = p; }
        void dispose(char *p) { free(p); }
        static pthread_mutex_t buckets[8];
        void take_bucket(int n) { pthread_mutex_lock(&buckets[n & 7]); }
        void drop_bucket(int n) { pthread_mutex_unlock(&buckets[n & 7]); }
    """,
    "main.c": """
        void a(void) { system(same(setting())); }  // FOUND
        void b(void) { system(fixed(setting())); run("ls"); }
        void c(void) { relay(setting()); }
        void d(void) { struct request r; parse(&r); serve(&r); system(r.name); }
        void e(void) { copy_some(atoi(setting())); copy_checked(atoi(setting())); }
        int f(struct store *s, int n) { take(s); if (n) return 1; drop(s); return 0; }  // FOUND
        int g(int n) { take_all(); if (n) return 1; drop_all(); return 0; }  // FOUND
        int h(struct store *s) { if (!attempt(s)) return 1; drop(s); return 0; }
        int i(struct store *s) { if (enter(s)) return 1; drop(s); return broken(s, 1); }
        int j(struct store *s, int n) { if (enter(s) || n) return 1; drop(s); return 0; }  // FOUND
        int m(int n) { take_bucket(n); if (n) return 1; drop_bucket(n); return 0; }  // FOUND
        void n(void) { system(printed("ls %s %s", "-l", setting())); }  // FOUND
        void o(void) { run_printed("%s %s", "ls", setting()); run_quietly("%d", atoi(setting())); }
        void k(void) { look(fresh()); }  // FOUND
        void l(void) { keep(fresh()); dispose(fresh()); }
    """,
}
PLUGINS = [f"-fplugin={EXAMPLES / name}.py" for name in ("taint", "lock_pairs", "resource_leaks")]


def in_one_command(work):
    return work.neverc(*PLUGINS, "-c", *PROJECT).stderr


def under_the_runner(work):
    units = [{"directory": str(work.path), "file": n, "command": f"cc -c {n}"} for n in PROJECT]
    work.write("compile_commands.json", json.dumps(units))
    command = (
        sys.executable,
        "-B",
        "-m",
        "neverc_plugin.run",
        EXAMPLES / "taint.py",
        "--",
        *PLUGINS[1:],
    )
    done = work.run(*command, env={"PYTHONPATH": BUILD / "pluginsdk/python"})
    return done.stdout + done.stderr


@pytest.mark.parametrize("check", [in_one_command, under_the_runner])
def test_the_marked_lines_are_reported(work, check):
    work.write("all.h", HEADER)
    expected = []
    for name, text in PROJECT.items():
        work.write(name, f'#include "all.h"\n{text}'.replace("\n\n", "\n", 1))
        lines = enumerate(work.read(name).splitlines(), 1)
        expected += [(name, str(number)) for number, line in lines if "FOUND" in line]
    assert sorted(re.findall(r"(\w+\.c):(\d+):\d+: warning", check(work))) == sorted(expected)
