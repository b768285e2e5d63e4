"""The snippets of the guide to language extensions."""

import re

from tests.support.paths import ROOT

GUIDE = (ROOT / "docs/guides/language-extensions.md").read_text()


def snippets(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def test_the_first_plugin_builds_its_program(work):
    plugin = work.python_plugin(snippets("python")[0])
    assert work.compile_and_run(snippets("c")[0], plugin) == ""


def test_the_other_snippets_do_what_they_say(work):
    source = """
        #include "config.h"
        [[protect(hard)]] int main(void) {
          register size_t size = sizeof "中";
          return *&size + CHECKED + __has_feature(words);
        }
    """
    work.write("legacy.c", source.encode("big5"))
    plugin = work.plugin("".join(snippets("python")[1:]))
    assert work.neverc(plugin, "-c", "legacy.c").stdout == "protect(hard)\n"
    assert "CHECKED" in work.read("legacy.o.macros").splitlines()
    work.neverc("legacy.o")
    work.execute(status=7)
