"""The snippets of the guide do what it says."""

import re

from tests.docs.pages import fragments
from tests.ir.scripts import module_pass

SOURCE = """
    #include <stdio.h>
    #include <stdlib.h>
    struct site { const char *caller; long count; void *next; };
    void count_site(struct site *s) { printf("%s %ld %d", s->caller, s->count, !s->next); }
    int main(int count, char **words) { return 6 / (count - 1) - 6 + !malloc(1); }
"""


def test_the_snippets_work(work):
    plugin = module_pass(work, "\n".join(fragments("docs/guides/ir.md")))
    work.write("main.c", SOURCE)
    result = work.neverc(plugin, "main.c")
    assert "remark: division by a variable: %" in result.stderr
    assert re.search("leave function `@main` invalid: block `%.*` has no terminator", result.stdout)
    assert work.execute(status=3) == "division by zero\n"
    assert work.execute("a.out", "word") == "main 0 1"
