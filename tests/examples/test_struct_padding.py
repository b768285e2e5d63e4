from tests.support import EXAMPLES

SOURCE = """
#include <stdio.h>
struct loose { char tag; double value; short count; };
typedef struct { int low : 3; long big; char rest[]; } bits;
struct tight { long a; int b, c; };
union mixed { char c; long n; };
struct declared;
"""


def test_holes_and_a_better_order_are_reported(work, target):
    work.write("in.c", SOURCE)
    plugin = f"-fplugin={EXAMPLES / 'struct_padding.py'}"
    lines = work.neverc(plugin, target, "-fsyntax-only", "in.c").stderr.splitlines()
    assert [line.partition(" [")[0] for line in lines if "remark" in line] == [
        "in.c:2:8: remark: 'struct loose' pads 13 of its 24 bytes: 7 after 'tag', 6 after 'count';"
        " as value, count, tag it would take 16",
        "in.c:3:9: remark: 'bits' pads 7 of its 16 bytes: 7 after 'low'",
    ]
