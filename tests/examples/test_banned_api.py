from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "banned_api.py")

SOURCE = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define NUMBER(text) atoi(text)
int main(void) {
  char line[40], copy[40], *rest = line;
  rest += sprintf(line, "%d ", 1);  // warning: 'sprintf' can overflow its buffer; use 'snprintf'
  int sum = atoi("2");  // warning: 'atoi' cannot report errors
  sum += NUMBER("3");  // warning: 'atoi'
  double half = atof("0.5");  // warning: use 'strtod'
  sprintf(rest, "%d %g", sum, half);  // warning: 'sprintf'
  puts(strcpy(copy, line));  // warning: 'strcpy'
}
"""


def test_it_finds_the_calls(cc):
    cc.verify(SOURCE)
    cc.verify("static int atoi(int x) { return x; }\nint f(void) { return atoi(1); }")


def test_the_fixed_program_does_the_same(cc):
    assert cc.compile_and_run(SOURCE, "--apply-fixes") == "1 5 0.5\n"
    fixed = cc.read("main.c")
    assert fixed == (
        SOURCE.lstrip()
        .replace("sprintf(line,", "snprintf(line, sizeof line,")
        .replace('atoi("2")', '(int)strtol("2", NULL, 10)')
        .replace('atof("0.5")', 'strtod("0.5", NULL)')
    )
    assert cc.compile_and_run(fixed) == "1 5 0.5\n"


def test_a_macro_argument_that_is_used_twice_is_fixed_once(cc):
    cc.write(
        "a.c",
        '#include <stdlib.h>\n#define TWICE(x) (x + x)\nlong f(void) { return TWICE(atol("1")); }',
    )
    cc.neverc("-fsyntax-only", "--apply-fixes", "a.c")
    assert cc.read("a.c").endswith('TWICE(strtol("1", NULL, 10)); }')


def test_no_fix_calls_a_function_that_is_not_declared(cc):
    cc.write("a.c", '#include <stdio.h>\nvoid f(void) { char b[9]; sprintf(b, "x"); }')
    result = cc.neverc("-std=c89", "-fsyntax-only", "--diff-fixes", "a.c")
    assert "'sprintf' can overflow" in result.stderr
    assert result.stdout == ""
