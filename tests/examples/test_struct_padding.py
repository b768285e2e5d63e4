import re

import pytest

from neverc_plugin.testing import plugin_fixture
from tests.examples.random_structs import header, random_records
from tests.support import CLANG, EXAMPLES, TARGETS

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


def advice(cc, source, *flags):
    """From each struct to its advised order and size."""
    pattern = r"'(.*?)' pads .*; as (.*) it would take (\d+)"
    found = (re.fullmatch(pattern, each.message) for each in cc.diagnostics(source, *flags))
    return {each[1]: (each[2].split(", "), int(each[3])) for each in found if each}


@pytest.mark.parametrize(
    "flags",
    [*([f"--target={each}"] for each in TARGETS), ["-fpack-struct=4"], ["-mms-bitfields"]],
    ids=" ".join,
)
def test_the_advised_order_compiles_to_the_advised_size(cc, flags):
    kinds = ["integer"] * 4 + ["real", "record", "rare", "rare", "opaque"]
    records = random_records(16, 600, kinds=kinds, unions=0.05)
    advised = advice(cc, header(records), *flags)
    assert len(advised) > 30
    checks = []
    for record in records:
        if record.type in advised:
            order, size = advised[record.type]
            members = {re.search(r"\b(f\d+|rest)\b", each)[0]: each for each in record.members}
            assert sorted(order) == sorted(members)
            better = f"{record.type}_better"
            checks += [
                record.definition(better, [members[name] for name in order]),
                f"_Static_assert(sizeof({better}) == {size} && {size} < sizeof({record.type}));",
            ]
    cc.write("check.c", "\n".join([header(records), *checks]))
    cc.run(CLANG, *flags, "-w", "-fsyntax-only", "check.c")


def test_holes_are_filled_and_open_ends_stay_last(cc):
    source = """
        typedef int wide __attribute__((aligned(8)));
        struct filled { wide a; wide b; long l; char c, d; };
        struct zero { char a; long l; char b; long rest[0]; };
        struct one { char a; long l; char b; long rest[1]; };
        struct nested { char a; long l; char b; struct { long n, rest[]; } tail; };
        struct unnamed { char a; union { long x; }; char b; struct { long y; }; };
    """
    assert advice(cc, source) == {
        "struct filled": (["a", "c", "d", "b", "l"], 24),
        "struct zero": (["l", "a", "b", "rest"], 16),
        "struct one": (["l", "a", "b", "rest"], 24),
        "struct nested": (["l", "a", "b", "tail"], 24),
        "struct unnamed": (["(union with x)", "(struct with y)", "a", "b"], 24),
    }
