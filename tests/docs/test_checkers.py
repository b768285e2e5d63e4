"""Each snippet of the guide does what the guide says."""

import re

from tests.docs.pages import fragments

SOURCE = """
int atoi(const char *);
struct counters { int hits, misses; };
int main(int count, char **words) {
  if (count = 0) atoi(words[1]);
  return sizeof(struct counters) + KIB_2 != 128 + 2048;
  count++;
}
#define BUFFER_SIZE (4u << 10)
"""


def test_the_snippets_work_together(work):
    snippets = fragments("docs/guides/checkers.md")
    work.write("in.c", SOURCE)
    errors = work.neverc(work.plugin("\n".join(snippets)), "-Wno-parentheses", "in.c").stderr
    assert re.findall(r"in.c:(\d+):\d+: \w+: (.*) \[", errors) == [
        ("4", "unchecked: words[1]"),
        ("4", "assignment as a condition"),
        ("3", "main: 1 branches"),
        ("6", "never runs"),
    ]
    assert "4096, of type unsigned int" in errors
    assert work.execute() == "leaving main\n"


def test_the_first_turn_is_peeled_and_pointers_are_null(work):
    (snippet,) = [each for each in fragments("docs/guides/checkers.md") if "b.clone" in each]
    source = """
        #include <stdio.h>
        int main(void) { int n = 0; do { char *p; printf("%d%d ", n, !p); } while (++n < 3); }
    """
    assert work.compile_and_run(source, work.plugin(snippet), "-O2") == "01 11 21 "
    assert work.neverc(work.plugin(snippet), "-S", "-o-", "main.c").stdout.count("printf@") == 2
