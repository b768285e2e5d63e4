from pathlib import Path

from neverc_plugin.testing import plugin_fixture

cc = plugin_fixture(Path(__file__).with_name("plugin.py"))


def test_only_banned_calls_are_reported(cc):
    cc.verify("""
        #include <stdlib.h>
        int bad(const char *text) { return atoi(text); }  // warning: use strtol
        long good(const char *text) { return strtol(text, NULL, 10); }
    """)


def test_programs_still_work(cc):
    source = """
        #include <stdio.h>
        int main(void) { puts("hello"); }
    """
    assert cc.compile_and_run(source, "-O2") == "hello\n"
