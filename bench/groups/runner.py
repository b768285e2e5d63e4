"""The project runner on git with one simple rule, against run-clang-tidy with a like check."""

import sys
from collections.abc import Iterator

from bench.harness import Bench, Command, Row, Work, faster
from tools.git_project import configured_git

RULE = """\
from neverc_plugin import Plugin

@Plugin(id="bench.numbers", name="Numbers", version="1.0.0")
class Numbers:
    def register(self, ctx):
        ctx.rule("unchecked", help="these functions report no errors")
        ctx.pattern(["atoi($s)", "atol($s)", "atof($s)"], rule="unchecked", message="use strtol")
"""
CHECK = "bugprone-unchecked-string-to-number-conversion"
# Of git's usual size.
EDITED = "bisect.c"


def rows(bench: Bench) -> Iterator[Row]:
    git = configured_git(bench.scratch)
    rule = bench.scratch / "numbers_rule.py"
    rule.write_text(RULE)
    cache = bench.scratch / "cache"
    settings = (f"PYTHONPATH={bench.build}/pluginsdk/python", f"XDG_CACHE_HOME={cache}")
    ours: Command = ["env", *settings, sys.executable, "-m", "neverc_plugin.run", rule]
    tidy = Work([["run-clang-tidy-22", "-quiet", "-p", ".", f"-checks=-*,{CHECK}"]], git)
    # Moving the cache aside takes no time, unlike removing it.
    forget: Command = ["sh", "-c", 'mkdir -p "$0" && mv "$0" "$(mktemp -d "$0-XXXXXX")"', cache]
    edit = ["sh", "-c", f"echo >> {EDITED}"]
    title = "`neverc_plugin.run` on git with one rule"
    against = "`run-clang-tidy`, one check"
    first, later = Work([forget, ours], git), Work([edit, ours], git)
    yield Row(f"{title}, first run", first, against, tidy, faster(2.5, tuned=4), is_coarse=True)
    yield Row(f"{title}, after one file's edit", later, against, tidy, faster(50), is_coarse=True)
