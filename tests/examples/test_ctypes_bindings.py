import sys

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "ctypes_bindings.py")

HEADER = """
#include <stdint.h>
#include <stdio.h>
typedef enum { CIRCLE, SQUARE = 4 } kind;
typedef struct shape shape;
typedef struct { double x, y; } point;
struct shape {
  kind kind; union { float radius; uint16_t side; }; point at[2]; shape *next; unsigned on : 1;
};
struct __attribute__((packed)) wire { char tag; int32_t length; };
/// Adds up the sides.
long total(const shape *first, int (*weigh)(int));
point middle(point from, point to);
const char *name(kind);
_Complex double unbindable(void);
"""

LIBRARY = """
#include "shapes.h"
long total(const shape *s, int (*weigh)(int)) {
  return s ? weigh(s->side * s->on) + total(s->next, weigh) : 0;
}
point middle(point a, point b) { return (point){(a.x + b.x) / 2, (a.y + b.y) / 2}; }
const char *name(kind k) { return k == SQUARE ? "square" : "circle"; }
"""

USER = """
import ctypes
from shapes import *
library = load("./libshapes.so")
last = shape(side=3, on=1)
first = shape(side=4, on=1, next=ctypes.pointer(last))
print(library.total(first, library.total.argtypes[1](lambda side: side * 10)))
print(library.middle(point(0, 2), point(4, 4)).y, library.name(SQUARE), ctypes.sizeof(struct_wire))
print(library.total.__doc__, [name for name, *_ in FUNCTIONS])
"""


def test_the_bindings_call_the_library(cc):
    cc.write("shapes.h", HEADER)
    cc.write("shapes.c", LIBRARY)
    result = cc.neverc("--bindings=shapes.py", "-shared", "-fPIC", "shapes.c", "-o", "libshapes.so")
    assert "left out of the bindings: ctypes has no '_Complex double'" in result.stderr
    assert cc.run(sys.executable, "-c", USER).stdout.splitlines() == [
        "70",
        "3.0 b'square' 5",
        "Adds up the sides. ['total', 'middle', 'name']",
    ]
