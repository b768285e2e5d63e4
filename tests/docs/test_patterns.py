"""Each snippet of the guide does what the guide says."""

from tests.docs.pages import fragments

SOURCE = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct list { int key; };
void lock(int), unlock(int);
int f(struct list *list, char *text) {
  memset(list, 0, sizeof(list)); // warning: not of a struct list
  memset(list, 0, sizeof(*list));
  free(malloc(1 - 1)); // warning: allocates nothing
  printf(text); // warning: 'text' is no literal
  printf("text");
  lock(1); // warning: '1' is still locked
  lock(2);
  unlock(2);
  return 0;
}
"""


def test_the_snippets_work_together(work):
    plugin = work.plugin("\n".join(fragments("docs/guides/patterns.md")))
    flags = (plugin, "-Wno-format-security", "-Wno-sizeof-pointer-memaccess")
    work.verify(SOURCE, *flags)
    assert 'printf("%s", text);' in work.fixed(SOURCE, *flags)
