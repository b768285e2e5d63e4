from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "hash_macro.py")


def test_hashes_agree_with_those_computed_at_run_time(cc):
    source = r"""
        #include <stdio.h>
        #define GREETING "hel" "lo"
        #if HASH("a") != 0xe40c292c || HASH("") != 0x811c9dc5
        #error not the published values
        #endif
        static unsigned hash(const char *text, int size) {
          unsigned value = 2166136261u;
          while (size--) value = (value ^ (unsigned char)*text++) * 16777619u;
          return value;
        }
        int main(void) {
          switch (hash("hello", 5)) {
          case HASH("top secret"): puts("wrong"); break;
          case HASH(GREETING): puts("hello"); break;
          }
          printf("%d\n", HASH("tab\t\0\xff, 中文") == hash("tab\t\0\xff, 中文", 14));
        }
    """
    assert cc.compile_and_run(source) == "hello\n1\n"
    assert b"top secret" not in cc.read_bytes("a.out")


def test_other_arguments_are_refused_at_their_line(cc):
    cc.write("main.c", "int f(char *name) {\n  return HASH(name);\n}\n")
    errors = cc.neverc_error("-c", "main.c")
    assert "main.c:2:10: error: HASH needs a string literal, not 'name'" in errors
    assert cc.files() == {"main.c"}
