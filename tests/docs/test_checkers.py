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
