"""After an edit, nothing in the IR claims what the edit has made false."""

import re
from pathlib import Path

import pytest

from tests.edits.scenarios import Scenario
from tests.support import ROOT, Workspace

EARLY, MIDDLE, LATE = "IR_PASS_PRE_OPT", "IR_PASS_OPTIMIZER_EARLY", "IR_PASS_POST_OPT"
SQUARE = "int main(int n) { calls = 0; int x = square(n + 1); show(x); show(calls); }"
ADD_100 = """
    for ret in f.find("ret"):
        b.position_before(ret)
        b.set_operand(ret, 0, b.add(ret.operands[0], 100))
"""
STRLEN = {
    "main": """
        unsigned long strlen(const char *);
        int main(int n, char **v) { calls = 0; show(strlen(v[0]) > 0); show(calls); }
    """,
    "runtime": "unsigned long counted(const char *s) { calls++; return *s; }",
    "at": "main",
    "prints": "1 1",
}
SUM = """
    typedef int four __attribute__((vector_size(16)));
    NOINLINE int sum(four *p) { four x = *p + *p; return x[0] + x[3]; }
"""

AT_THE_START = {
    "const in another unit": Scenario(
        "__attribute__((const)) int square(int);" + SQUARE,
        "square",
        "count(b)",
        "4 1",
        other="__attribute__((const)) int square(int x) { return x * x; }",
    ),
    "const over a plain callee in another unit": Scenario(
        "int times(int, int);"
        "__attribute__((const)) NOINLINE int square(int x) { return times(x, x); }" + SQUARE,
        "times",
        "count(b)",
        "4 1",
        other="int times(int a, int b) { return a * b; }",
    ),
    "const over a plain callee": Scenario(
        "static int times(int a, int b) { return a * b; }"
        "__attribute__((const)) NOINLINE int square(int x) { return times(x, x); }" + SQUARE,
        "times",
        "count(b)",
        "4 1",
    ),
    "const alias": Scenario(
        "NOINLINE int real(int x) { return x * x; }"
        'int square(int) __attribute__((const, alias("real")));' + SQUARE,
        "real",
        "count(b)",
        "4 1",
    ),
    "returns_nonnull in another unit": Scenario(
        "__attribute__((returns_nonnull)) int *get(void); int main(void) { show(!get()); }",
        "get",
        'b.set_operand(f.find("ret")[0], 0, 0)',
        "1",
        other="int *get(void) { return &calls; }",
    ),
    "library call redirected": Scenario(
        **STRLEN,
        edit='b.replace(module.function("strlen"), b.declare_function("counted", "i64 (ptr)"))',
    ),
    "library call renamed": Scenario(
        **STRLEN, edit='b.set_name(module.function("strlen"), "counted")'
    ),
    "library function of the program's own": Scenario(
        "NOINLINE unsigned long strlen(const char *s) { return *s; }"
        "int main(int n, char **v) { calls = 0; strlen(v[0]); show(calls); }",
        "strlen",
        "count(b)",
        "1",
    ),
    "nsw": Scenario(
        "static int grows(int x) { return x + 1 > x; } int main(int n) { show(grows(n)); }",
        "main",
        """
        call, = calls_of(f, "grows")
        b.position_before(call)
        b.set_operand(call, 0, b.add(call.arguments[0], 2**31 - 2))
        """,
        "0",
    ),
    "nonnull parameter": Scenario(
        "__attribute__((nonnull)) NOINLINE int absent(int *p) { return !p; }"
        "int main(void) { show(absent(&calls)); }",
        "main",
        'b.set_operand(calls_of(f, "absent")[0], 0, 0)',
        "1",
    ),
    "assumption": Scenario(
        "static int small(int x) { __builtin_assume(x < 9); return x < 9; }"
        "int main(int n) { show(small(n)); }",
        "main",
        """
        call, = calls_of(f, "small")
        b.position_before(call)
        b.set_operand(call, 0, b.add(call.arguments[0], 50))
        """,
        "0",
    ),
    "restrict, with the same buffer twice": Scenario(
        "NOINLINE int both(int *restrict p, int *restrict q) { *p = 1; *q = 2; return *p; }"
        "int a, b; int main(void) { show(both(&a, &b)); }",
        "main",
        'b.set_operand(calls_of(f, "both")[0], 1, module.variable("a"))',
        "2",
    ),
    "restrict, with a hook that looks": Scenario(
        "NOINLINE void twice(int *restrict p) { *p = 1; *p = 2; }int main(void) { twice(&calls); }",
        "twice",
        """
        b.position_before(f.find("store")[-1])
        b.call(b.declare_function("look", "void ()"))
        """,
        "1",
        runtime="void look(void) { show(calls); }",
    ),
    "types": Scenario(
        "NOINLINE int both(int *p, float *q) { *p = 1; *q = 0; return *p; }"
        "int a; float b; int main(void) { show(both(&a, &b)); }",
        "main",
        'b.set_operand(calls_of(f, "both")[0], 1, module.variable("a"))',
        "0",
    ),
    "write to a constant": Scenario(
        "const int table[2] = {1, 2}; int main(int n) { show(table[n - 1]); }",
        "main",
        'b.store(b.constant("i32", 7), module.variable("table"))',
        "7",
    ),
    "slot outside its life": Scenario(
        "void fill(int *); int main(void) { { int a[9]; fill(a); } { int c[9]; fill(c); } }",
        "main",
        """
        slot = next(each for each in f.find("alloca") if "[9" in str(each))
        b.position_before(f.find("ret")[0])
        show(b, b.load("i32", slot))
        """,
        "1",
        runtime="void fill(int *p) { *p = ++calls; }",
    ),
    "slot replaced by a variable": Scenario(
        "void fill(void *); int main(void) { _Alignas(256) char a[9]; fill(a); }",
        "main",
        """
        slot = next(each for each in f.find("alloca") if "[9" in str(each))
        b.keep(b.add_variable("before", "i8"))
        b.replace(slot, b.add_variable("a", "[9 x i8]"))
        """,
        "0",
        runtime="void fill(void *p) { show((long)p % 256); }",
    ),
    "struct passed to a bare declaration": Scenario(
        "struct big { long x[5]; }; long last(struct big);"
        "int main(void) { show(last((struct big){1, 2, 3, 4, 5})); }",
        "main",
        'b.replace(module.function("last"), b.declare_function("second", "i64 (ptr)"))',
        "2",
        runtime="struct big { long x[5]; }; long second(struct big s) { return s.x[1]; }",
    ),
}

ANYWHERE = {
    "fastcc": Scenario(
        "NOINLINE static int work(int x) { hook(); return x + 1; }"
        "int main(int n) { show(work(n)); }",
        "work",
        """
        new = b.add_function("new", "i32 (i32)")
        b.ret(b.add(new.arguments[0], 100))
        b.replace_uses(f, new)
        """,
        "101",
    ),
    "fastcc, through a pointer": Scenario(
        "NOINLINE static int work(int x) { hook(); return x + 1; }"
        "int main(int n) { show(work(n)); }",
        "main",
        """
        table = b.add_variable("table", "ptr", module.function("work"))
        b.set_operand(calls_of(f, "work")[0], 1, b.load("ptr", table))
        """,
        "2",
    ),
    "stack buffer for a tail call": Scenario(
        "void peek(long *); NOINLINE void pass(long *p) { peek(p); }"
        "int main(void) { long x = 1; pass(&x); }",
        "pass",
        """
        buffer = b.alloca("i64")
        b.store(42, buffer)
        b.set_operand(calls_of(f, "peek")[0], 0, buffer)
        """,
        "42",
        runtime="void peek(long *p) { volatile long pad[9] = {}; show(*p + pad[0]); }",
    ),
    "variable that is less aligned": Scenario(
        SUM + "four data = {1}; int main(void) { show(sum(&data)); }",
        "main",
        """
        odd = b.offset_address(b.declare_variable("odd", "[5 x i32]"), 4)
        b.replace_uses(module.variable("data"), odd)
        """,
        "14",
        runtime="_Alignas(16) int odd[5] = {1, 2, 3, 4, 5};",
    ),
    "address that tells functions apart": Scenario(
        "NOINLINE int one(int x) { return x * 7; } NOINLINE int two(int x) { return x * 7; }"
        "int main(int n) { return one(n) - two(n); }",
        "main",
        """
        functions = module.function("one"), module.function("two")
        b.call(b.declare_function("same", "void (ptr, ptr)"), *functions)
        """,
        "0",
        runtime="void same(void *p, void *q) { show(p == q); }",
        flags=["-ffunction-sections", "-Wl,--icf=safe"],
    ),
    "call that unwinds": Scenario(
        """
        #include <pthread.h>
        NOINLINE void step(void) { calls++; }
        static void done(int *p) { show(1); }
        static void *body(void *p) { int x __attribute__((cleanup(done))); step(); return 0; }
        int main(void) { pthread_t t; pthread_create(&t, 0, body, 0); pthread_join(t, 0); show(2); }
        """,
        "step",
        'b.call(b.declare_function("leave", "void ()"))',
        "1 2",
        runtime="#include <pthread.h>\nvoid leave(void) { pthread_exit(0); }",
        flags=["-fexceptions"],
    ),
}

# The caller is in another unit, and meets the callee's attributes only in the link.
ACROSS_UNITS = {
    "readonly": Scenario(
        "int use(int *); int main(int n) { int key = n + 6; show(use(&key)); show(key); }",
        "use",
        """
        b.position_before(f.find("ret")[0])
        b.store(b.constant("i32", 0), f.arguments[0])
        """,
        "21 0",
        other="NOINLINE int use(int *key) { return *key * 3; }",
    ),
    "returned": Scenario(
        "int same(int); int main(int n) { show(same(n)); }",
        "same",
        ADD_100,
        "101",
        other="NOINLINE int same(int x) { calls = x; return x; }",
    ),
    "range of a result, through an imported caller": Scenario(
        "int is_big(int); int main(int n) { show(is_big(n)); }",
        "low",
        ADD_100,
        "101",
        other="NOINLINE int low(int x) { return x & 7; } int is_big(int x) { return low(x); }",
    ),
    "write to a variable that is only read": Scenario(
        "extern int level; int get(void); int main(void) { show(level); show(get()); }",
        "main",
        'b.store(b.constant("i32", 7), module.variable("level"))',
        "7 7",
        other="int level = 1; NOINLINE int get(void) { return level; }",
    ),
}


@pytest.mark.parametrize("name", AT_THE_START)
def test_an_edit_before_optimisation_is_made_right(work, name):
    AT_THE_START[name].check(work, EARLY)


@pytest.mark.parametrize("phase", [EARLY, MIDDLE, LATE])
@pytest.mark.parametrize("name", ANYWHERE)
def test_an_edit_at_any_point_is_made_right(work, name, phase):
    ANYWHERE[name].check(work, phase)


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
@pytest.mark.parametrize("phase", [LATE, "LTO_PRE_OPT", "LTO_POST_IMPORT"])
@pytest.mark.parametrize("name", ACROSS_UNITS)
def test_the_link_trusts_nothing_stale(work, name, phase, lto):
    ACROSS_UNITS[name].check(work, phase, lto)


@pytest.mark.parametrize("exported", ["f", 'b.clone_function(f, "copy")'])
def test_an_exported_function_gets_the_c_convention_back(work, exported):
    edit = f"""
        b.set_linkage(exported := {exported}, "external")
        b.set_name(exported, "exported")
    """
    Scenario(
        "NOINLINE static int work(int x, int y) { hook(); return x - y; }"
        "int outside(void); int main(int n, char **v) { show(work(n, **v > 0) + outside()); }",
        "work",
        edit,
        "42",
        other="int exported(int, int); int outside(void) { return exported(50, 8); }",
    ).check(
        Workspace(work.path, "--target=i686-linux-gnu"),
        LATE,
        declaration="ctx.declare_behaviour_kept()",
    )


def test_a_static_that_thin_lto_shares_keeps_its_convention(tmp_path):
    cross = Workspace(tmp_path, "--target=i686-linux-gnu")
    hide = """
        def run(self, frame, module):
            for call in module.function("main").calls if module.function("main") else ():
                assert ".llvm." in call.callee.name
                with module.edit() as b:
                    b.position_before(call)
                    table = b.add_variable("table", "ptr", call.callee)
                    b.set_operand(call, 2, b.load("ptr", table, "volatile"))
    """
    register = "ctx.declare_behaviour_kept(); ctx.module_pass(phases.LTO_POST_OPT, fn=self.run)"
    library = """
        __attribute__((noinline)) static int minus(int x, int y) { return x - y; }
        int outer(int x, int y) { return minus(x, y); }
    """
    cross.write("a.c", "int outer(int, int); int main(int n) { return outer(n + 8, 9 * n); }")
    cross.neverc("-w", "-O2", "-flto=thin", "-c", "a.c", cross.write("b.c", library))
    cross.neverc("-O2", "a.o", "b.o", cross.plugin(register, hide))
    cross.execute()


def test_an_address_taken_in_the_link_stays_significant(work):
    ANYWHERE["address that tells functions apart"].check(work, "LTO_PRE_OPT", "-flto")


def test_a_summary_does_not_bring_a_promise_back(work):
    source = """
        NOINLINE static int inner(int x) { return x * x; }
        NOINLINE int square(int x) { return inner(x); }
    """
    edit = """
        count(b)
        call, = f.call_sites
        b.position_before(call)
        count(b)
        b.position_after(call)
        count(b)
    """
    scenario = Scenario("int square(int);" + SQUARE, "inner", edit, "4 3", other=source)
    scenario.check(work, "LTO_PRE_OPT", "-flto=thin")


KEPT = """
    __attribute__((const)) int elsewhere(int);
    int twice(int x) { return elsewhere(x) + elsewhere(x); }
    __attribute__((noinline, cold, aligned(64))) int edited(int *restrict p) { return *p + 1; }
    int apart(int *restrict p) { return *p + 1; }
"""


def edited_ir(work, edit, declaration="pass"):
    register = f"""
        {declaration}
        @ctx.function_pass(phases.IR_PASS_PRE_OPT, only="edited")
        def run(frame, function):
            with function.edit() as b:
                {edit}
    """
    return work.ir(KEPT, "-O2", work.plugin(register))


def definition(ir, name):
    return re.search(rf"define [^\n]*@{name}\(.*?\n}}", ir, re.DOTALL)[0]


def test_a_counter_leaves_the_programmers_promises(work):
    ir = edited_ir(work, 'b.store(1, b.add_variable("seen", "i32", linkage="external"))')
    assert all(word in definition(ir, "edited") for word in ("noalias", "nsw", "!tbaa", "align 64"))
    assert "cold" in ir


CHANGE_OPERAND = 'b.set_operand(function.find("add")[0], 1, 2)'


def test_a_changed_value_takes_only_the_promises_that_it_reaches(work):
    ir = edited_ir(work, CHANGE_OPERAND)
    assert "nsw" not in definition(ir, "edited")
    assert all(word in definition(ir, "apart") for word in ("noalias", "nsw"))
    assert definition(ir, "twice").count("@elsewhere") == 2


def test_a_plugin_that_keeps_behaviour_keeps_the_promises(work):
    ir = edited_ir(work, CHANGE_OPERAND, "ctx.declare_behaviour_kept()")
    assert "nsw" in definition(ir, "edited")
    assert definition(ir, "twice").count("@elsewhere") == 1


def test_a_plugins_own_promises_outlast_its_edits(work):
    ir = edited_ir(work, f'{CHANGE_OPERAND}; b.set_flags(function.find("add")[0], "nuw")')
    assert "add nuw" in definition(ir, "edited")


def test_the_c_librarys_prototypes_keep_their_promises(work):
    source = "#include <errno.h>\nint twice(void) { errno = 0; return errno; }"
    plugin = work.plugin("ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=lambda frame, module: None)")
    assert work.ir(source, "-O2", plugin) == work.ir(source, "-O2")


def test_the_declarations_come_before_any_task(work):
    plugin = work.plugin(methods="def on_task_begin(self, ctx): ctx.keep_symbols_open()")
    work.write("main.c", "int x;")
    assert "in `register` or `on_session_begin`" in work.neverc_error(plugin, "-c", "main.c")


@pytest.mark.parametrize(
    ("macro", "header", "pattern"),
    [
        ("ATTRIBUTE", "Attributes.inc", r"^ATTRIBUTE_ENUM\(\w+, ?(\w+)\)$"),
        ("METADATA", "FixedMetadataKinds.def", r'^LLVM_FIXED_MD_KIND\(\w+,\s+"([^"]+)"'),
    ],
)
def test_all_that_llvm_can_attach_is_classified(work, macro, header, pattern):
    include = Path(work.run("llvm-config-22", "--includedir").stdout.strip())
    known = re.findall(pattern, (include / "llvm/IR" / header).read_text(), re.MULTILINE)
    table = (ROOT / "neverc/domains/ir/promises.def").read_text()
    assert sorted(re.findall(rf'^{macro}\("([^"]+)"', table, re.MULTILINE)) == sorted(known)
