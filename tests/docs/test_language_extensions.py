"""The snippets of the guide to language extensions."""

from tests.docs.pages import fragments


def test_the_fragments_do_what_they_say(work):
    source = """
        #include "config.h"
        [[protect(hard)]] int main(void) {
          register size_t size = sizeof "中";
          return *&size + CHECKED + __has_feature(words);
        }
    """
    work.write("legacy.c", source.encode("big5"))
    plugin = work.plugin("".join(fragments("docs/guides/language-extensions.md")))
    assert work.neverc(plugin, "-c", "legacy.c").stdout == "protect(hard)\n"
    assert "CHECKED" in work.read("legacy.o.macros").splitlines()
    work.neverc("legacy.o")
    work.execute(status=7)
