import re

import pytest

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "naming_rule.py")

FILES = {
    "shape.h": """\
#include <library.h>
typedef struct { int sideLength; } squareShape;
#define SIDE(shape) ((shape)->sideLength)
int areaOf(const squareShape *theShape);
""",
    "shape.c": """\
#include "shape.h"
int areaOf(const squareShape *theShape) { return SIDE(theShape) * SIDE(theShape); }
""",
    "main.c": """\
#include <stddef.h>
#include <stdio.h>
#include "shape.h"
int main(void) {
  squareShape myHTTPSquare = {.sideLength = libraryCall(3)};
  printf("%d %zu", areaOf(&myHTTPSquare), offsetof(squareShape, sideLength) + sizeof(squareShape));
}
""",
}
NAMES = {
    "sideLength": "side_length",
    "squareShape": "square_shape",
    "areaOf": "area_of",
    "theShape": "the_shape",
    "myHTTPSquare": "my_http_square",
}


def test_a_program_is_renamed_as_a_whole(cc):
    for name, text in FILES.items():
        cc.write(name, text)
    cc.write(
        "system/library.h", "static inline int libraryCall(int someValue) { return someValue; }"
    )
    build = ("-isystem", "system", "shape.c", "main.c")
    assert "'areaOf' should be 'area_of'" in cc.neverc(*build, "--apply-fixes").stderr
    for name, text in FILES.items():
        assert cc.read(name) == re.sub(r"\w+", lambda word: NAMES.get(word[0], word[0]), text)
    assert cc.neverc(*build).stderr == ""
    assert cc.execute() == "9 4"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("int myCount, my_count;", "'my_count' is taken"),
        ("#define my_count 1\nint myCount;", "'my_count' is taken"),
        ("#define MY(x) my##x\nint MY(Count);", "a macro pastes it together"),
    ],
)
def test_what_cannot_be_renamed_stops_every_fix(cc, source, words):
    cc.write("a.c", "int otherName;")
    cc.write("b.c", source)
    assert words in cc.neverc_error("-fsyntax-only", "--apply-fixes", "a.c", "b.c")
    assert (cc.read("a.c"), cc.read("b.c")) == ("int otherName;", source)
