import pytest

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "derive.py")


@pytest.mark.parametrize("flags", [[], ["-save-temps"]])
def test_enums_convert_both_ways(cc, flags):
    cc.write(
        "color.h",
        "enum [[derive(to_string, from_string)]] color { RED, GREEN = 5, VERT = 5, BLUE = -1 };",
    )
    source = r"""
        #include <stdio.h>
        #include "color.h"
        typedef enum __attribute__((derive(to_string))) { OFF, ON } power;
        int main(void) {
          enum color found = RED;
          int known = color_from_string("VERT", &found), unknown = color_from_string("x", &found);
          printf("%d %d %s %s ", known, unknown, color_to_string(found), color_to_string(BLUE));
          printf("%s %d\n", power_to_string(ON), !color_to_string(3));
        }
        enum [[derive(to_string)]] last { UNUSED };
    """
    output = cc.compile_and_run(source, "-Wall", "-Wextra", "-Werror", *flags)
    assert output == "1 0 GREEN BLUE ON 1\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("enum [[derive(debug)]] e { A };", "derive takes to_string and from_string, not 'debug'"),
        ("[[derive(to_string)]] int x;", "derive belongs between 'enum' and the name"),
        ("enum [[derive(to_string)]] { A };", "derive needs an enum with a name or a typedef"),
        ("void f(void) { enum [[derive(to_string)]] e { A }; }", "derive needs an enum outside"),
    ],
)
def test_misuse_is_explained(cc, source, message):
    [error] = cc.diagnostics(source)
    assert (error.severity, error.column) == ("error", source.index("derive") + 1)
    assert error.message.startswith(message)
