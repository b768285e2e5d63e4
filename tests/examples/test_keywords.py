from tests.support import EXAMPLES

PLUGIN = f"-fplugin={EXAMPLES / 'keywords.py'}"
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


def test_each_word_works(work, target):
    assert work.compile_and_run(SOURCE, PLUGIN, target, "-Wall", "-Werror") == OUTPUT


def test_preprocessed_text_is_plain_c(work):
    work.write("main.c", SOURCE)
    work.neverc(PLUGIN, "-E", "main.c", "-o", "plain.c")
    work.clang("plain.c")
    assert work.execute() == OUTPUT


def test_misuse_is_explained(work):
    work.write("main.c", "vector(int) v;\nint f(void) { return among(1); }\n")
    errors = work.neverc_error(PLUGIN, "-c", "main.c")
    assert "main.c:1:1: error: vector needs an element type and a length" in errors
    assert "main.c:2:22: error: among needs a value and its candidates" in errors
