"""Edits of C++: constructors, exceptions, and what several units define."""

import pytest

from tests.mixed.helpers import NEVERCXX, PRINTS, make, module_pass

CLASSES = """
    #include <cstdio>
    static int level = 1;
    static const int table[2] = {3, 4};
    namespace {
    struct Scaler {
      Scaler() {}
      virtual int apply(int x, int unused) { return x > 10 ? x / 10 : x * 2; }
    };
    }
    __attribute__((noinline)) static int scale(int x) { return x > 10 ? x / 10 : x * 2; }
    struct Counter { Counter(); virtual ~Counter() {} };
    Counter::Counter() {}
    Scaler *volatile scaler = new Scaler;
    int main(int n, char **) {
      std::printf("%d %d %d %d", level, table[n], scale(1) + scale(2), scaler->apply(1, 2));
    }
"""
AT_MAIN = """
    named = {each.qualified_name: each for each in [*module.functions, *module.variables]}
    with module.edit() as b:
        b.position_at_start(named["main"].blocks[0])
        printf = lambda value: b.call(named["printf"], b.string("%d "), value)
"""
WRITE = '        b.store(b.constant("i32", 7), named["level"])\n'
CALL = '        printf(b.call(named["scale"], 90))\n'
VIRTUAL_CALL = '        printf(b.call(named["Scaler::apply"], b.zero("ptr"), 50, 0))\n'


def edit_classes(work, phase, edit, *flags, status=0, **keywords):
    work.write("a.cpp", CLASSES)
    plugin = module_pass(work, phase, AT_MAIN + edit, **keywords)
    return work.run(NEVERCXX, plugin, *flags, "a.cpp", status=status)


@pytest.mark.parametrize(
    ("phase", "flags"),
    [
        ("IR_PASS_PRE_OPT", ["-O2"]),
        ("IR_PASS_PRE_OPT", ["-O2", "-save-temps"]),
        ("IR_PASS_EARLY_SIMPLIFICATION", ["-O2"]),
        ("IR_PASS_POST_OPT", ["-O0"]),
        ("LTO_PRE_OPT", ["-O0", "-flto"]),
    ],
)
def test_constructors_do_not_make_a_module_look_optimised(work, phase, flags):
    edit_classes(work, phase, WRITE + CALL + VIRTUAL_CALL, *flags)
    assert work.execute() == "9 5 7 4 6 2"


def test_a_late_edit_is_still_refused_unless_symbols_are_open(work):
    error = edit_classes(work, "IR_PASS_POST_OPT", CALL, "-O2", status=1).stderr
    assert "'scale(int)', which LLVM has already optimised" in error
    everything = WRITE + CALL + VIRTUAL_CALL
    edit_classes(work, "IR_PASS_POST_OPT", everything, "-O2", declaration="ctx.keep_symbols_open()")
    assert work.execute() == "9 5 7 4 6 2"


def test_llvm_has_not_seen_all_calls_of_a_virtual_function(work):
    edit_classes(work, "IR_PASS_POST_OPT", VIRTUAL_CALL, "-O2")
    assert work.execute() == "5 1 4 6 2"


SHARED = """
    with module.edit() as b:
        for number, each in enumerate(module.functions):
            if each.linkage == "linkonce_odr":
"""


@pytest.mark.parametrize("lto", ["-fno-lto", "-flto=thin"])
@pytest.mark.parametrize(
    "edit",
    [
        'b.set_name(each, f"{each.name}.renamed")',
        'b.set_linkage(each, "internal")',
        'b.set_linkage(each, "private")',
        'b.replace_uses(each, b.clone_function(each, f"copy{number}"))',
    ],
)
def test_one_unit_can_take_its_inline_functions_for_itself(work, edit, lto):
    plugin = module_pass(work, "IR_PASS_PRE_OPT", SHARED + " " * 16 + edit, only="shapes.cpp")
    make(work, plugin, lto)
    assert work.execute("program") == PRINTS


@pytest.mark.parametrize("flags", ["-O0", "-ffunction-sections -fsanitize-coverage=trace-pc-guard"])
def test_the_leader_of_a_coff_group_can_become_private(work, flags):
    body = """
        with module.edit() as b:
            for each in (*module.functions, *module.variables):
                if "own_" in each.name:
                    b.set_linkage(each, "private")
    """
    source = """
        inline int own_count() { static int n; return ++n; }
        static const char *own_text() { return "own_text"; }
        int kept() { return own_text()[own_count()]; }
    """
    plugin = module_pass(work, "IR_PASS_POST_OPT", body)
    target = "--target=x86_64-pc-windows-msvc"
    work.neverc(target, plugin, *flags.split(), "-c", work.write("a.cpp", source))
    symbols = work.run("llvm-nm-22", "--extern-only", "a.o").stdout
    assert "kept" in symbols
    assert "own_" not in symbols


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_code_after_a_call_runs_when_it_returns(work, level):
    body = """
        with module.edit() as b:
            for call in module.function("main").calls:
                if call.callee.qualified_name == "risky":
                    assert call.opcode == "invoke"
                    b.position_after(call)
                    b.call(module.function("printf"), b.string("%d "), call)
    """
    source = """
        extern "C" int printf(const char *, ...);
        __attribute__((weak)) int risky(int n) { return n == 2 ? throw n : n; }
        int main() {
          for (int i = 0; i < 4; i++)
            try { printf("= %d,", i & 1 ? risky(i) : risky(i + 2)); }
            catch (int) { printf("caught,"); }
        }
    """
    work.write("a.cpp", source)
    work.run(NEVERCXX, module_pass(work, "IR_PASS_POST_OPT", body), level, "a.cpp")
    assert work.execute() == "caught,1 = 1,4 = 4,3 = 3,"


def test_a_rollback_puts_functions_back_in_their_groups(work):
    body = """
        before = str(module)
        with module.edit() as b:
            for each in module.functions:
                if each.linkage == "linkonce_odr":
                    b.set_name(each, f"{each.name}.renamed")
                    b.set_linkage(each, "internal")
            assert "comdat" in before and str(module) != before
            b.rollback()
        assert str(module) == before
    """
    make(work, module_pass(work, "IR_PASS_PRE_OPT", body, only="shapes.cpp"))


def test_c_helpers_go_into_cxx(work):
    body = r"""
        module.link_c('#include <stdio.h>\nvoid note(void) { int new = 1; printf("%d\\n", new); }')
        with module.edit() as b:
            b.position_at_start(module.function("main").blocks[0])
            b.call(module.function("note"))
            b.call(b.declare_c("int puts(const char *)"), b.string("2"))
    """
    work.write("a.cpp", "int main() {}")
    flags = ("-std=c++20", "-fno-rtti", "-fno-threadsafe-statics", "-fcoroutines", "-O1")
    work.run(NEVERCXX, module_pass(work, "IR_PASS_PRE_OPT", body), *flags, "a.cpp")
    assert work.execute() == "1\n2\n"


def test_instrumenters_leave_out_the_library_and_what_asks_for_it(work):
    source = """
        #include <new>
        #include <utility>
        namespace app {
        template <class T> struct Box { __attribute__((no_instrument_function)) void quiet(); };
        template <class T> void Box<T>::quiet() {}
        template <class T> void loud(T a, T b) { std::swap(a, b); Box<T>().quiet(); }
        }
        extern "C" { __attribute__((no_instrument_function)) void silent() { app::loud(1, 2); } }
    """
    plugin = work.plugin(
        """
        @ctx.machine_pass(phases.MIR_PASS_PREEMIT)
        def show(frame, function):
            print(function.ir_function.qualified_name, function.ir_function.may_instrument())
        """
    )
    work.write("a.cpp", source)
    assert set(work.neverc(plugin, "-c", "a.cpp").stdout.splitlines()) == {
        *("silent False", "app::loud True", "std::swap False", "app::Box::quiet False")
    }
