import builtins
import json
import re
import sys
from textwrap import dedent

import pytest

from neverc_plugin.testing import plugin_fixture
from tests.examples.random_structs import header, random_records
from tests.support import BUILD, CLANG, EXAMPLES

cc = plugin_fixture(EXAMPLES / "ctypes_bindings.py")

PYTHONS = (sys.executable, BUILD / "python/bin/python3")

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


def run_everywhere(cc, script):
    """Runs the script with the module `b`, in each Python. They must print the same."""
    cc.write("user.py", f"import ctypes, b\n{dedent(script)}")
    (printed,) = {cc.run(python, "-W", "error", "user.py").stdout for python in PYTHONS}
    return printed


def bind(cc, source, script, *flags):
    """Checks the script against Clang's library `L`, and returns why things were left out."""
    cc.write("a.c", source)
    cc.run(CLANG, "-w", "-shared", "-fPIC", "a.c", "-o", "liba.so", *flags)
    log = cc.neverc("--bindings=b.py", "-fsyntax-only", "a.c", *flags).stderr
    run_everywhere(cc, f"L = b.load('./liba.so')\n{dedent(script)}")
    return re.findall(r"warning: left out of the bindings: (.*) \[", log)


def literal(value):
    if isinstance(value, float):
        return value
    return f"((__int128){value >> 64 & 2**64 - 1}u << 64 | {value & 2**64 - 1}u)"


def accessors(record):
    type, name = record.type, record.type.split()[1]
    values = [(path, literal(value)) for path, value in record.values.items()]
    stores = "".join(f"(*p){path} = {value};" for path, value in values)
    tests = "".join(f" && (*p){path} == {value}" for path, value in values)
    offsets = "".join(f", offsetof({type}, {each})" for each in record.names)
    return f"""
        long layout_{name}[{len(record.names) + 2}] = {{sizeof({type}), _Alignof({type}){offsets}}};
        void write_{name}({type} *p) {{ {stores} }}
        int holds_{name}({type} *p) {{ return (size_t)p % _Alignof({type}) == 0 {tests}; }}
        {type} echo_{name}(double x, {type} a, {type} b, {type} c, {type} d, int n, float y) {{
          if (x != 1.5 || n != 7 || y != 2.5 || !holds_{name}(&a) || !holds_{name}(&b)
              || !holds_{name}(&c))
            __builtin_memset(&d, 0xA5, sizeof d);
          return d;
        }}
    """


READER = """
import json, pathlib
L, passed = b.load("./liba.so"), 0
for type, names, values in json.loads(pathlib.Path("records.json").read_text()):
    cls, name = getattr(b, type.replace(" ", "_")), type.split()[1]
    size, alignment, *offsets = getattr(L, f"layout_{name}")
    assert (ctypes.sizeof(cls), ctypes.alignment(cls)) == (size, min(alignment, 16)), type
    assert [getattr(cls, each).offset for each in names] == offsets, type
    theirs, ours = cls(), cls()
    for each in theirs, ours:
        ctypes.memset(ctypes.byref(each), 0x5A, size)
    getattr(L, f"write_{name}")(theirs)
    assert {path: eval(f"theirs{path}") for path in values} == values, type
    for path, value in values.items():
        exec(f"ours{path} = {value}")
    assert getattr(L, f"holds_{name}")(ours), type
    if echo := getattr(L, f"echo_{name}", None):
        back = echo(1.5, ours, ours, ours, ours, 7, 2.5)
        assert {path: eval(f"back{path}") for path in values} == values, type
        passed += 1
print(passed)
"""
KINDS = ["integer"] * 5 + ["bits"] * 5 + ["real"] * 3 + ["record"] * 2
KINDS += ["anonymous", "rare", "opaque"]
CAMPAIGN = [pytest.param(seed, 200, marks=pytest.mark.campaign) for seed in range(1, 11)]


@pytest.mark.parametrize(("seed", "count"), [(0, 300), *CAMPAIGN])
def test_python_and_c_agree_on_random_structs(cc, seed, count):
    records = random_records(seed, count, kinds=KINDS)
    cc.write("a.c", header(records) + "".join(map(accessors, records)))
    cc.write("records.json", json.dumps([(each.type, each.names, each.values) for each in records]))
    cc.run(CLANG, "-w", "-shared", "-fPIC", "a.c", "-o", "liba.so", "-latomic")
    cc.neverc("--bindings=b.py", "-fsyntax-only", "-w", "a.c")
    passed_by_value = int(run_everywhere(cc, READER))
    assert passed_by_value > count / 2


def test_sqlite(cc):
    cc.write("api.h", "#include <sqlite3.h>\n")
    flags = ["--bindings=b.py", "--no-system-header-prefix=sqlite3.h", "-fsyntax-only"]
    assert cc.neverc(*flags, "api.h").stderr == ""
    script = """
        L = b.load("libsqlite3.so.0")
        assert L.sqlite3_libversion() == L.sqlite3_version.value == b.SQLITE_VERSION
        assert b.SQLITE_IOERR_READ == 266
        assert L.sqlite3_vfs_find(None).contents.zName == b"unix"
        assert L.sqlite3_mprintf(b"%d %.1f %Q", 7, ctypes.c_double(2.5), b"x") == b"7 2.5 'x'"
        db, query = ctypes.POINTER(b.sqlite3)(), ctypes.POINTER(b.sqlite3_stmt)()
        assert L.sqlite3_open(b":memory:", ctypes.byref(db)) == b.SQLITE_OK
        assert L.sqlite3_exec(db, b"create table t(a, b)", None, None, None) == b.SQLITE_OK
        L.sqlite3_prepare_v2(db, b"insert into t values (?, ?)", -1, ctypes.byref(query), None)
        L.sqlite3_bind_int64(query, 1, 2**40)
        L.sqlite3_bind_text(query, 2, b"text", -1, b.SQLITE_TRANSIENT)
        assert L.sqlite3_step(query) == b.SQLITE_DONE
        L.sqlite3_finalize(query)
        show = b.sqlite3_callback(lambda _, count, row, names: print(row[:count]) or 0)
        L.sqlite3_exec(db, b"select * from t", show, None, None)
        assert L.sqlite3_close(db) == b.SQLITE_OK
    """
    assert run_everywhere(cc, script) == "[b'1099511627776', b'text']\n"


def test_zlib(cc):
    cc.neverc("--bindings=b.py", "-fsyntax-only", "/usr/include/zlib.h")
    script = """
        import zlib
        L, text = b.load("libz.so.1"), b"to be or not to be " * 50
        assert L.crc32(0, text, len(text)) == zlib.crc32(text)
        source, room = (b.Bytef * len(text))(*text), (b.Bytef * 200)()
        stream = b.z_stream(source, len(text), next_out=room, avail_out=len(room))
        size = ctypes.sizeof(stream)
        assert L.deflateInit_(stream, b.Z_DEFAULT_COMPRESSION, b.ZLIB_VERSION, size) == b.Z_OK
        assert L.deflate(stream, b.Z_FINISH) == b.Z_STREAM_END
        print(zlib.decompress(bytes(room[: stream.total_out])) == text, L.deflateEnd(stream))
    """
    assert run_everywhere(cc, script) == "True 0\n"


def test_each_name_reaches_its_own_symbol(cc):
    source = """
        #pragma redefine_extname moved moved_v2
        int api(void) __asm__("api_v2"), old(void) __asm__("api"), moved(void);
        int api(void) { return 2; }
        int old(void) { return 1; }
        int moved(void) { return 3; }
        int absent(void) __asm__("absent_v2"), other(void) __asm__("absent");
        int other(void) { return 4; }
        __attribute__((overloadable)) int mangled(int x) { return x; }
        double late(); double late(double x) { return x / 2; }
        double ancient(x, c) float x; char c; { return x + c; }
        unsigned long strlen(const char *);
        inline double shared(void) { return 0.5; } double shared(void);
        long counter __asm__("counter_v2") = 1L << 40;
        long count(void) { return counter; }
    """
    script = """
        assert (L.api(), L.old(), L.moved(), L.other(), L.mangled(5)) == (2, 1, 3, 4, 5)
        assert (L.late(3), L.ancient(0.5, 2), L.shared()) == (1.5, 2.5, 0.5)
        assert not hasattr(L, "absent") and "strlen" in [row[0] for row in b.FUNCTIONS]
        L.counter.value += 1
        assert L.count() == 2**40 + 1
    """
    assert bind(cc, source, script) == []


def test_names_that_clash_stay_apart(cc):
    hidden = sorted(set(dir(builtins)) - {"float", "int", "True", "False", "None"})
    source = f"""
        enum {{ {", ".join(hidden)}, None = 500, from, from_, load, ctypes, _c, a$b, struct_s }};
        struct s {{ int class, class_, from, _fields_, from_param, __init__; char in : 3; }};
        typedef struct {{ char c; }} s, lambda;
        union s2 {{ short u; }}; typedef long union_s2;
        int def(struct s *p) {{ return p->class + p->from + p->_fields_ + p->in; }}
    """
    script = """
        assert (b.None_, b.from__, b.from_, b.load_, b.ctypes_) == (500, 501, 502, 503, 504)
        assert (b._c_, b.a_b_, b.struct_s, b.len < b.type) == (505, 506, 507, True)
        assert [ctypes.sizeof(each) for each in (b.lambda_, b.union_s2_, b.union_s2)] == [1, 2, 8]
        value = b.struct_s_(1, 1000, from_=20, _fields__=300, in_=-2)
        assert getattr(L, "def")(value) == 319 and value.class_ == 1000
    """
    assert bind(cc, source, script, "-std=gnu17") == []


def test_system_incomplete_and_recursive_types(cc):
    source = """
        #include <stdarg.h>
        #include <sys/stat.h>
        struct hidden; enum unknown; struct b;
        struct v { int x; int (*compare)(struct v, struct v); struct v (*copy)(void); };
        struct a { struct b *b; void (*visit)(struct b); };
        struct b { struct a pair[2], (*more)[2]; char *first; struct { char *second, *third; }; };
        struct empty {};
        void stamp(struct stat *p) { p->st_mtim.tv_nsec = 2; }
        int apply(struct v *p) { return p->compare(*p, *p); }
        void opaque(struct hidden *, enum unknown *, va_list, int n, int grid[n][n]);
        void by_value(struct hidden);
    """
    script = """
        status = b.struct_stat()
        L.stamp(status)
        assert status.st_mtim.tv_nsec == 2 and ctypes.sizeof(b.struct_empty) == 0
        compare = dict(b.struct_v._fields_)["compare"](lambda left, right: left.x + right.x)
        assert L.apply(b.struct_v(4, compare)) == 8
        both = b.struct_b(first=b"a" * 99, second=bytes([98]) * 99, third=bytes([99]) * 99)
        litter = [bytes([0]) * 99 for _ in range(99)]
        assert both.second + both.third == b"b" * 99 + b"c" * 99
        try:
            b.struct_hidden()
        except TypeError as error:
            assert "incomplete" in str(error)
        else:
            raise AssertionError
    """
    assert bind(cc, source, script) == ["ctypes cannot pass 'struct hidden' by value"]


def test_what_ctypes_cannot_express_is_left_out_and_cannot_be_called(cc):
    source = """
        typedef float four __attribute__((vector_size(16)));
        struct mixed { _Complex double z; _BitInt(7) odd; int after; };
        struct __attribute__((packed)) real { char c; double d; };
        struct extended { long double x; };
        struct split { long l; double d; };
        double crowded(long a, long b, long c, long d, long e, double x, struct split s) {
          return x + s.d;
        }
        _Thread_local int mine;
        __int128 big(void) { return 1; }
        __attribute__((preserve_none)) int foreign(int x) { return x; }
        double unite(struct real r) { return r.d; }
        struct extended extend(void) { return (struct extended){1}; }
        int after(struct mixed *p, four *unused, __int128 (*unused_too)(void)) { return p->after; }
    """
    script = """
        if hasattr(L, "crowded"):
            assert L.crowded(1, 2, 3, 4, 5, 0.5, b.struct_split(6, 7)) == 7.5
        assert L.after(b.struct_mixed(after=5), None, None) == 5
        assert not any(hasattr(L, each) for each in ("mine", "big", "foreign", "unite", "extend"))
    """
    reasons = "\n".join(bind(cc, source, script))
    for words in ("vector", "_Complex", "_BitInt", "thread", "__int128", "preserve_none", "real"):
        assert words in reasons


def test_constants_have_their_values_in_c(cc):
    source = r"""
        #include <math.h>
        #include <stddef.h>
        #include <stdint.h>
        enum : unsigned long { TOP = ~0ul }; enum : signed char { LOW = -128 };
        enum { SAME = 3 };
        #define SAME SAME
        struct s { char c; int i; };
        static const short LIMIT = 70000 - 1;
        #define BIT(n) (1u << (n))
        #define MASK (~BIT(3))
        #define WIDE UINT64_MAX
        #define WIDEST ((unsigned __int128)1 << 100)
        #define CUT ((uint8_t)0x1ff)
        #define QUOTIENT (-7 / 2)
        #define OCTAL 010
        #define LETTER 'a'
        #define PLACE offsetof(struct s, i)
        #define SINGLE 0.1f
        #define ENDLESS (-INFINITY)
        #define UNDEFINED NAN
        #define TEXT "a\0\xff" "'"
        #define WIDE_TEXT L"\u4e2d"
        #define GONE 1
        #undef GONE
        #define HERE __LINE__
        #define LIST 1, 2
        #define CALL rand()
        #define KEYWORD extern
    """
    script = r"""
        assert (b.TOP, b.LOW, b.SAME, b.LIMIT, b.MASK) == (2**64 - 1, -128, 3, 4463, 2**32 - 9)
        assert (b.WIDE, b.WIDEST, b.CUT, b.QUOTIENT) == (2**64 - 1, 2**100, 255, -3)
        assert (b.OCTAL, b.LETTER, b.PLACE, b.SINGLE) == (8, 97, 4, ctypes.c_float(0.1).value)
        assert b.ENDLESS == float("-inf") and b.UNDEFINED != b.UNDEFINED
        assert (b.TEXT, b.WIDE_TEXT) == (b"a\0\xff'", "\u4e2d")
        assert not {"GONE", "HERE", "LIST", "CALL", "KEYWORD", "BIT", "INT8_MAX"} & {*vars(b)}
    """
    assert bind(cc, source, script) == []


@pytest.mark.parametrize(
    "triple", ["aarch64_be-linux-gnu", "i686-linux-gnu", "x86_64-linux-gnux32"]
)
def test_another_machines_module_does_not_import_here(cc, triple):
    cc.write("a.h", "struct s { int a : 3; long b; void *c; }; struct s f(void);")
    result = cc.neverc("--bindings=b.py", f"--target={triple}", "-fsyntax-only", "a.h")
    assert "they import only in a" in result.stderr
    assert "ImportError: made for a" in cc.run(sys.executable, "b.py", status=1).stderr


def test_a_unit_with_errors_gets_no_module(cc):
    cc.write("a.h", "struct s { unknown x; }; struct s f(void);\n#define N sizeof(struct s)")
    assert "Traceback" not in cc.neverc_error("--bindings=b.py", "-fsyntax-only", "a.h")
    assert cc.files() == {"a.h"}


def test_several_files_are_refused_with_the_way_out(cc):
    cc.write("a.c", "int a(void);")
    cc.write("b.c", "int b(void);")
    error = cc.neverc_error("--bindings=b.py", "-fsyntax-only", "a.c", "b.c")
    assert "a header that includes the others" in error
    assert cc.files() == {"a.c", "b.c"}
