from neverc_plugin.testing import plugin_fixture
from tests.support import CLANG, EXAMPLES

cc = plugin_fixture(EXAMPLES / "keywords.py")

SOURCE = r"""
    #include <stdio.h>
    constants(RED, GREEN)
    int main(void) {
      int count = 0;
      repeat (2) repeat (3) count++;
      unless (count == 6) puts("miscounted");
      else printf("%s=%d\n", GREEN_NAME, GREEN);
      forever if (among(count++, 9, 20)) break;
      vector(int, 4) a = {1, 2, 3, 4}, b = a * a;
      printf("%d %d %zu\n", count, b[3], sizeof b);
    }
"""
OUTPUT = "GREEN=1\n10 16 16\n"


def test_each_word_works(cc, target):
    assert cc.compile_and_run(SOURCE, target, "-Wall", "-Werror") == OUTPUT


def test_preprocessed_text_is_plain_c(cc):
    cc.write("main.c", SOURCE)
    cc.neverc("-E", "main.c", "-o", "plain.c")
    cc.run(CLANG, "plain.c")
    assert cc.execute() == OUTPUT


def test_misuse_is_explained(cc):
    cc.verify("""
        vector(int) v;  // error: vector needs an element type and a length
    """)
    cc.verify("int f(void) { return among(1); }  // error: among needs a value and its candidates")
