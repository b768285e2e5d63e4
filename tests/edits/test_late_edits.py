"""Edits that need what LLVM has optimised away are refused, unless symbols are kept open."""

import pytest

from tests.edits.scenarios import Scenario

LATE = "IR_PASS_POST_OPT"
SCALE = """
    NOINLINE static int scale(int x) { return x > 10 ? x / 10 : x * 2; }
    int main(void) { show(scale(1)); show(scale(2)); }
"""
LEVEL = """
    static int level = 1;
    NOINLINE int is_low(void) { return level < 3; }
    int get(void) { return level; }
    NOINLINE void set(int n) { level = n & 3 ? 2 : 0; }
    int main(int n) { set(n); show(is_low()); }
"""
TABLE = """
    static int table[4] = {1, 2, 3, 4};
    NOINLINE int is_table(int *p) { return p == table; }
    int main(int n, char **v) { show(table[n - 1] + table[0] + is_table((int *)v)); }
"""
IGNORES = """
    NOINLINE int first(int x, int y) { hook(); return x; }
    int main(int n) { show(first(n, 9)); }
"""
WITH_SCALE = 'scale = module.function("scale")\n'
STORE = 'b.store(b.constant("i32", 7), module.variable("{}"))'

# By the symbol that the error names.
REFUSED = {
    "new call": (
        "scale",
        Scenario(SCALE, "main", WITH_SCALE + "show(b, b.call(scale, 90))", "9 2 4"),
    ),
    "new call after other edits": (
        "renamed",
        Scenario(
            SCALE,
            "main",
            WITH_SCALE + 'b.add_attribute(scale, "cold"); b.set_name(scale, "renamed")\n'
            "show(b, b.call(scale, 90))",
            "9 2 4",
        ),
    ),
    "changed argument": (
        "scale",
        Scenario(SCALE, "main", 'b.set_operand(calls_of(f, "scale")[0], 0, 90)', "9 4"),
    ),
    "argument replaced for all its users": (
        "scale",
        Scenario(
            SCALE.replace("main(void)", "main(int n)").replace("scale(1)", "scale(n & 7)"),
            "main",
            """
            b.position_after(low := f.find("and")[0])
            b.replace_uses(low, b.add(low, 89))
            """,
            "9 4",
        ),
    ),
    "call of a clone": (
        "twin",
        Scenario(
            SCALE,
            "main",
            WITH_SCALE + 'show(b, b.call(b.clone_function(scale, "twin"), 90))',
            "9 2 4",
        ),
    ),
    "export": (
        "scale",
        Scenario(
            SCALE,
            "scale",
            'b.set_linkage(f, "external")',
            "2 4 9",
            runtime="int scale(int); __attribute__((destructor)) void end() { show(scale(90)); }",
        ),
    ),
    "export after a parameter has gone": (
        "times",
        Scenario(
            "NOINLINE static int times(int k, int x) { return k * x; }"
            "int main(int n) { show(times(3, n)); }",
            "times",
            'b.set_linkage(f, "external")',
            "3 10",
            runtime="int times(int, int);"
            "__attribute__((destructor)) void end() { show(times(2, 5)); }",
        ),
    ),
    "address of a function": (
        "scale",
        Scenario(
            SCALE,
            "main",
            WITH_SCALE + 'b.call(b.declare_function("call", "void (ptr)"), scale)',
            "9 2 4",
            runtime="void call(int (*f)(int)) { show(f(90)); }",
        ),
    ),
    "argument that is not passed": (
        "first",
        Scenario(IGNORES, "first", "show(b, f.arguments[1])", "9 1"),
    ),
    "redirection that needs such an argument": (
        "first",
        Scenario(
            IGNORES,
            "first",
            'b.replace_uses(f, b.declare_function("second", "i32 (i32, i32)"))',
            "9",
            runtime="int second(int x, int y) { return y; }",
        ),
    ),
    "memory that was to be overwritten": (
        "set",
        Scenario(
            "NOINLINE void set(int *p, int x) { *p = x; }"
            "int cell; int main(int n) { cell = 41; set(&cell, n); }",
            "set",
            'show(b, b.load("i32", f.arguments[0]))',
            "41",
        ),
    ),
    "write": ("level", Scenario(LEVEL, "is_low", STORE.format("level"), "0")),
    "other value stored": (
        "level",
        Scenario(LEVEL, "set", 'b.set_operand(f.find("store")[-1], 0, 7)', "0"),
    ),
    "address of a variable": (
        "level",
        Scenario(
            LEVEL,
            "main",
            'b.position_after(calls_of(f, "set")[0])\n'
            'b.call(b.declare_function("poke", "void (ptr)"), module.variable("level"))',
            "0",
            runtime="void poke(int *p) { *p = 7; }",
        ),
    ),
    "write to a table that was never written": (
        "table",
        Scenario(TABLE, "main", STORE.format("table"), "14"),
    ),
    "write after set_constant": (
        "table",
        Scenario(
            TABLE,
            "main",
            'b.set_constant(module.variable("table"), False)\n' + STORE.format("table"),
            "14",
        ),
    ),
    "initializer of a constant": (
        "limit",
        Scenario(
            "const int limit[1] = {1}; int main(int n) { show(limit[n - 1]); }",
            "main",
            'b.set_initializer(module.variable("limit"), b.aggregate("[1 x i32]", [7]))',
            "7",
        ),
    ),
    "read of a variable that has shrunk": (
        "mode",
        Scenario(
            "static int mode = 5; NOINLINE void set(void) { mode = 9; }"
            "NOINLINE int get(void) { return mode; } int main(void) { set(); show(get()); }",
            "get",
            'show(b, b.load("i32", module.variable("mode")))',
            "9 9",
        ),
    ),
}

ACCEPTED = {
    "call within the range": Scenario(
        SCALE, "main", WITH_SCALE + "show(b, b.call(scale, 2))", "4 2 4"
    ),
    "call replaced": Scenario(
        SCALE,
        "main",
        """
        for call in calls_of(f, "scale"):
            b.position_before(call)
            b.replace(call, b.call(call.callee, *call.arguments))
        """,
        "2 4",
    ),
    "argument rewritten": Scenario(
        SCALE.replace("main(void)", "main(int n)").replace("scale(1)", "scale(n & 7)"),
        "main",
        """
        b.position_after(low := f.find("and")[0])
        b.replace(low, b.sub(x := low.operands[0], b.and_(x, -8)))
        """,
        "2 4",
    ),
    "calls sent to a clone": Scenario(
        SCALE, "scale", 'b.replace_uses(f, b.clone_function(f, "twin"))', "2 4"
    ),
    "calls sent through a wrapper": Scenario(
        SCALE,
        "scale",
        """
        wrapper = b.add_function("wrapper", "i32 (i32)")
        b.replace_uses(f, wrapper)
        show(b, wrapper.arguments[0])
        b.ret(b.call(f, wrapper.arguments[0]))
        """,
        "1 2 2 4",
    ),
    "function that reports its own address": Scenario(
        SCALE,
        "scale",
        'b.call(b.declare_function("see", "void (ptr)"), f)',
        "1 2 1 4",
        runtime="void see(void *p) { show(!!p); }",
    ),
    "function that is not specialised": Scenario(
        "NOINLINE static int half(int x) { return x / 2; } int main(int n) { show(half(n)); }",
        "main",
        'show(b, b.call(module.function("half"), 90))',
        "45 0",
    ),
    "store replaced": Scenario(
        LEVEL,
        "set",
        """
        old, = f.find("store")
        b.position_before(old)
        b.store(*old.operands, flags="volatile")
        b.erase(old)
        """,
        "1",
    ),
    "address of an access reported": Scenario(
        LEVEL,
        "set",
        'b.position_after(store := f.find("store")[0])\n'
        'b.call(b.declare_function("see", "void (ptr)"), store.operands[1])',
        "2 1",
        runtime="void see(int *p) { show(*p); }",
    ),
    "write to a counter": Scenario(
        "static int total; NOINLINE void tick(void) { total++; }"
        "NOINLINE int get(void) { return total; } int main(void) { tick(); show(get()); }",
        "get",
        STORE.format("total"),
        "7",
    ),
    "table that comes with its decoder": Scenario(
        TABLE.replace(" + table[0]", ""),
        "main",
        """
        table = module.variable("table")
        b.set_initializer(table, b.aggregate("[4 x i32]", [9, 2, 3, 4]))
        b.store(b.xor(b.load("i32", table), 8), table)
        """,
        "1",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_the_error_names_the_symbol_and_the_way_out(work, name):
    symbol, scenario = REFUSED[name]
    error = work.neverc_error(*scenario.arguments(work, LATE))
    assert f"'{symbol}', which LLVM has already optimised" in error
    assert "keep_symbols_open" in error


@pytest.mark.parametrize("name", REFUSED)
def test_open_symbols_take_any_edit(work, name):
    REFUSED[name][1].check(work, LATE, declaration="ctx.keep_symbols_open()")


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
@pytest.mark.parametrize("name", ["new call", "other value stored", "argument that is not passed"])
def test_the_link_knows_what_the_compile_has_specialised(work, name, lto):
    symbol, scenario = REFUSED[name]
    error = work.neverc_error(*scenario.arguments(work, "LTO_PRE_OPT"), lto)
    assert f"'{symbol}', which LLVM has already optimised" in error
    scenario.check(work, "LTO_POST_OPT", lto, declaration="ctx.keep_symbols_open()")


@pytest.mark.parametrize("name", ["new call", "write", "argument that is not passed"])
def test_one_symbol_can_be_kept_open(work, name):
    symbol, scenario = REFUSED[name]
    keep = f"""
        @ctx.module_pass(phases.IR_PASS_PRE_OPT, only="main.c")
        def keep(frame, module):
            with module.edit() as b:
                b.keep(module.function("{symbol}") or module.variable("{symbol}"))
    """
    scenario.check(work, LATE, work.plugin(keep, name="keeper"))


def test_an_earlier_edit_does_not_wipe_out_the_traces(work):
    first = """
        @ctx.function_pass(phases.IR_PASS_OPTIMIZER_LAST, only="scale")
        def change_result(frame, function):
            with function.edit() as b:
                b.set_operand(function.find("ret")[0], 0, function.arguments[0])
    """
    arguments = REFUSED["new call"][1].arguments(work, LATE)
    assert "'scale'" in work.neverc_error(work.plugin(first, name="first"), *arguments)


@pytest.mark.parametrize("name", ACCEPTED)
def test_what_llvm_has_allowed_for_is_accepted(work, name):
    ACCEPTED[name].check(work, LATE)


def test_a_call_that_must_be_a_tail_call_gets_no_stack_memory(work):
    source = """
        long peek(long *);
        long pass(long *p) { __attribute__((musttail)) return peek(p); }
    """
    scenario = Scenario(source, "pass", 'b.set_operand(f.calls[0], 0, b.alloca("i64"))', "")
    assert "`musttail` call in 'pass'" in work.neverc_error(*scenario.arguments(work, LATE))


def test_an_open_function_outlasts_inlining_only_while_it_may_be_needed(work):
    source = """
        static int used(int x) { return x + 1; }
        static int spare(int x) { return x + 2; }
        static int erased(int x) { return x + 3; }
        int main(int n) { show(used(n) + spare(n) + erased(n)); }
    """
    edit = 'show(b, b.call(module.function("used"), 5)); b.erase(module.function("erased"))'
    Scenario(source, "main", edit, "6 9").check(work, LATE, declaration="ctx.keep_symbols_open()")
    assert " spare" not in work.run("nm", "a.out").stdout
