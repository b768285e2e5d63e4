"""A project on which to compare the runner's shortcuts with checking each file afresh."""

import json
import re
import sys

from tests.support import BUILD

PLAIN = ("--no-cache", "--no-shared-includes")
# A visitor, a pattern and a path checker, each of which has something to say about headers.
RULES = """
    ctx.option("--instead=", kind="joined", value_type="string")
    ctx.rule("needless", help="free accepts a null pointer")
    ctx.pattern("if ($p) drop($p);", fix="drop($p);", rule="needless", message="needless")

    @ctx.ast_visitor("DeclRefExpr")
    def check(frame, use):
        if use.name == "old":
            better = frame.option_value("--instead=", "new")
            frame.report("warning", f"use {better}", code=1, at=use, fixits=[(use, better)])

    @ctx.ast_visitor("VarDecl")
    def show(frame, node):
        print(frame.task_name, node.name, node.type, node.location, node.location.in_main_file)

    @ctx.on_path("before_call", only="drop")
    def dropped(frame, path):
        if not path.can_be(path.arguments[0], "!=", 0):
            path.report("always null")
"""
API = """\
#ifndef API_H
#define API_H
#include <stddef.h>
int old(void), new(void);
void drop(void *);
extern char in_header[WIDTH];
static inline int get(void *p) { if (p) drop(p); else drop(p); return old(); }
static inline void put(void *p) { if (p) drop(p); }
#endif
"""


class Project:
    def __init__(self, work):
        self.work, self.flags = work, {}
        # It notes each start of the compiler.
        script = f'#!/bin/sh\necho "$*" >> {work / "starts"}\nexec {BUILD / "bin/neverc"} "$@"\n'
        work.write("neverc", script)
        (work / "neverc").chmod(0o755)
        self.env = {
            "PYTHONPATH": BUILD / "pluginsdk/python",
            "NEVERC": work / "neverc",
            "NEVERC_RUNS_DIR": work / "runs",
        }

    def add(self, name, text, *flags):
        self.work.write(name, text)
        self.set_flags(name, *flags)

    def set_flags(self, name, *flags):
        self.flags[name] = ["-Ifirst", "-Iinclude", "-DWIDTH=2", *flags]
        entries = [
            {
                "directory": str(self.work.path),
                "file": file,
                "arguments": ["cc", *own, "-MD", "-MF", f"{file}.d", "-c", file, "-o", f"{file}.o"],
            }
            for file, own in self.flags.items()
        ]
        self.work.write("compile_commands.json", json.dumps(entries))

    def command(self, *arguments):
        return (sys.executable, "-B", "-m", "neverc_plugin.run", "plugin.py", *arguments)

    def run(self, *arguments, status=0, env=None):
        """Gives all that the user gets, and sets `unchanged` and `starts`."""
        self.work.write("starts", "")
        command = self.command("--sarif=all.sarif", *arguments)
        done = self.work.run(*command, env=self.env | (env or {}), status=status)
        counted = re.search(r", unchanged: (\d+)", done.stderr)
        self.unchanged = int(counted[1]) if counted else 0
        self.starts = self.work.read("starts").count("unit.sarif")
        self.notes = re.findall(r".*run: note: (.*)\n", done.stderr)
        messages = re.sub(r", unchanged: \d+|.*run: note: .*\n", "", done.stderr)
        return done.stdout, messages, self.work.read("all.sarif")

    def compare(self, *arguments, **options):
        """Returns what was printed."""
        expected = self.run(*PLAIN, *arguments, **options)
        assert self.run(*arguments, **options) == expected
        return expected[0] + expected[1]


def small_project(work):
    project = Project(work)
    work.plugin(RULES)
    work.write("include/api.h", API)
    work.write("include/extra.h", "#pragma once\nint extra;\n")
    for name in "abc":
        more = '#include "extra.h"\n' if name == "c" else ""
        project.add(f"{name}.c", f'#include "api.h"\n{more}int {name}(void) {{ return old(); }}\n')
    return project
