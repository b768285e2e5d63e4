from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "struct_padding.py")

SOURCE = """
#include <stdio.h>
struct loose { char tag; double value; short count; };
typedef struct { int low : 3; long big; char rest[]; } bits;
struct tight { long a; int b, c; };
union mixed { char c; long n; };
struct declared;
"""


def test_holes_and_a_better_order_are_reported(cc, target):
    assert list(map(str, cc.diagnostics(SOURCE, target))) == [
        "main.c:2:8: remark: 'struct loose' pads 13 of its 24 bytes: 7 after 'tag',"
        " 6 after 'count'; as value, count, tag it would take 16",
        "main.c:3:9: remark: 'bits' pads 7 of its 16 bytes: 7 after 'low'",
    ]
