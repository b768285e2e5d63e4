"""Looking up names, making types, and supplying what nothing declares."""

import pytest

from tests.ast.probe import Refused, table_test

SOURCE = """
typedef unsigned short port;
struct outer { struct inner { char c; } i; long n; int low : 3, high : 9; int tail[]; };
enum { ONE = 1 }; int twice(int); int twice(int x) { int local[x]; return x * 2; } struct hidden;
"""
INT = "frame.lookup_type('int')"

test_lookup = table_test(
    SOURCE,
    {
        "kinds(map(frame.lookup, ['port', 'ONE', 'struct inner']))": [
            "TypedefDecl",
            "EnumConstantDecl",
            "RecordDecl",
        ],
        "frame.lookup('twice').is_definition": True,
        "list(map(frame.lookup, ['local', 'inner', 'union inner', 'n', '']))": [None] * 5,
        "list(map(frame.lookup_type, ['unsigned', 'long long', '_Bool', 'const port * *']))": [
            "unsigned int",
            "long long",
            "_Bool",
            "const port **",
        ],
        "frame.lookup_type('const volatile struct inner').qualifiers": ["const", "volatile"],
        "frame.lookup_type('twice')": Refused("'twice' names no type"),
        f"{INT}.array(3).pointer()": "int (*)[3]",
        f"{INT}.function([{INT}.array(2)], variadic=True)": "int (int *, ...)",
        f"{INT}.function([{INT}]).is_compatible(decl('twice').type)": True,
        f"{INT}.is_compatible(decl('port').type)": False,
        f"{INT}.array(2**62)": Refused("at most 2**48 bytes"),
        f"{INT}.array(2).function()": Refused("that a function can return"),
        f"{INT}.function([frame.lookup_type('void')])": Refused("the types of values"),
        "decl('local').type.pointer()": Refused("means the same everywhere"),
        "[decl('outer').type.size, decl('outer').type.alignment]": [24, 8],
        "[(f.bit_offset, f.bit_width) for f in decl('outer').fields]": [
            [0, 8],
            [64, 64],
            [128, 3],
            [131, 9],
            [160, 0],
        ],
        "decl('tail').type.alignment": 4,
        "decl('hidden').type.size": Refused("size is a known constant"),
        "decl('local').type.size": Refused("size is a known constant"),
        "decl('twice').bit_offset": Refused("a field of a complete"),
        "decl('twice').is_replaceable": False,
        "decl('twice').edit()": Refused("observer"),
        "frame.unknown_name": Refused("an unknown identifier"),
    },
)

SUPPLIER = """
def a_type(self, frame):
    name = frame.unknown_name
    if name[0] == "u" and name[1:].isdigit():
        frame.supply_type(frame.lookup_type("unsigned char").array(int(name[1:]) // 8))

def a_value(self, frame):
    print(frame.unknown_name)
    number = frame.lookup_type("int")
    match frame.unknown_name.split("_"):
        case ["const", digits]:
            frame.supply_constant(int(digits))
        case ["libc", "environ"]:
            frame.supply_external(frame.lookup_type("char **"), symbol="environ")
        case ["libc", "printf"]:
            signature = number.function([frame.lookup_type("const char *")], variadic=True)
            frame.supply_external(signature, symbol="printf")
        case ["times", digits]:
            text = f"static int times_{digits}(int x) {{ return x * {digits}; }}"
            frame.supply_function(number.function([number]), text)
"""
PROVIDERS = """
ctx.provider(phases.SEMA_EXTENSION_TYPE, fn=self.a_type)
ctx.provider(phases.SEMA_EXTENSION_LOOKUP, fn=self.a_value)
"""


def test_supplied_names_compile_and_are_asked_for_once(work, target):
    work.write(
        "in.c",
        """
        u24 wide;
        int table[const_3];
        static int first(void) { int shadow = times_7(const_3); return shadow; }
        int main(void) {
          u24 *p = &wide;
          switch (3) { case const_3: libc_printf("%d %d ", (int)sizeof *p, (int)sizeof table); }
          libc_printf("%d %lld %d", first() + times_7(1), const_5000000000, libc_environ != 0);
        }
        """,
    )
    result = work.neverc(work.plugin(PROVIDERS, SUPPLIER), target, "-g", "-Wall", "-Werror", "in.c")
    assert work.execute() == "3 12 28 5000000000 1"
    assert sorted(result.stdout.split()) == [
        "const_3",
        "const_5000000000",
        "libc_environ",
        "libc_printf",
        "times_7",
    ]


def test_a_name_that_nobody_supplies_is_still_an_error(work):
    work.write("in.c", "int f(void) { return absent; }")
    errors = work.neverc_error(work.plugin(PROVIDERS, SUPPLIER), "-c", "in.c")
    assert "use of undeclared identifier 'absent'" in errors


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("frame.supply_type(number)", "only at neverc.sema.extension.type"),
        ("frame.supply_constant(1); frame.supply_constant(2)", "'x' has already been supplied"),
        ("frame.supply_external(number, '')", "the name of a symbol"),
        ("frame.supply_function(number, '')", "expected a function type"),
        (
            "frame.supply_function(number.function(), 'static int x(void) { return y; }')",
            "in.c:1:22: error: in a plugin's declaration: use of undeclared identifier 'y'",
        ),
        ("frame.declare('int y;')", "only by the editors"),
        ("frame.set_layout([], 0, 1)", "only at neverc.sema.record_layout"),
    ],
)
def test_a_bad_supply_is_refused(work, action, message):
    work.write("in.c", "int f(void) { return x(); }")
    plugin = work.plugin(
        "ctx.provider(phases.SEMA_EXTENSION_LOOKUP, only='x', fn=self.supply)",
        f"def supply(self, frame): number = frame.lookup_type('int'); {action}",
    )
    assert message in work.neverc_error(plugin, "-c", "in.c")
    assert "in.o" not in work.files()
