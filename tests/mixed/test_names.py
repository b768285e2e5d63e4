"""The names of C++ symbols."""

import pytest

from tests.mixed.helpers import NEVERCXX, module_pass

SOURCE = """
    namespace geo {
    template <class T> struct Box {
      Box(T);
      T area(int) const;
      bool operator<(Box) const;
    };
    template <class T> Box<T>::Box(T) {}
    template <class T> T Box<T>::area(int n) const { return n; }
    template <class T> bool Box<T>::operator<(Box) const { return false; }
    template struct Box<int>;
    namespace { __attribute__((used)) int hidden(int n) { return n; } }
    __attribute__((abi_tag("v2"))) int tagged() { return 0; }
    int area(int n) { return n; }
    int area(double) { return 1; }
    int (*chooser(int))(int) { return area; }
    }
    int area(long) { return 2; }
    extern "C" int plain(void) { return 3; }
"""
QUALIFIED = {
    *("geo::Box::Box", "geo::Box::area", "geo::Box::operator<", "geo::hidden", "geo::tagged"),
    *("geo::area", "geo::chooser", "area", "plain"),
}


def test_every_kind_of_symbol_is_demangled_as_cxxfilt_does(work):
    plugin = work.plugin(
        """
        ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=lambda frame, each: show("ir", [each]))
        ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=lambda frame, each: show("machine", [each]))
        ctx.module_pass(
            phases.LTO_PRE_OPT, fn=lambda frame, _: show("lto", frame.lto_inputs[0].symbols)
        )
        ctx.object_pass(lambda frame, obj: show("object", obj.symbols))
        ctx.observer(
            phases.LINK_RESOLVE_SYMBOLS, when="after", fn=lambda f: show("link", f.link.symbols)
        )
        """,
        header="""
        def show(kind, symbols):
            for each in symbols:
                print(kind, each.name, each.demangled_name, sep="|")
        """,
    )
    work.write("a.cpp", SOURCE)
    lines = work.run(NEVERCXX, plugin, "-flto", "-shared", "-fPIC", "a.cpp").stdout.splitlines()
    kinds, names, demangled = zip(*(line.split("|") for line in lines), strict=True)
    assert work.run("llvm-cxxfilt-22", *names).stdout.splitlines() == list(demangled)
    area = "geo::Box<int>::area(int) const"
    found = {kind for kind, name in zip(kinds, demangled, strict=True) if name == area}
    assert found == {"ir", "lto", "machine", "object", "link"}


@pytest.mark.parametrize("triple", ["x86_64-linux-gnu", "x86_64-pc-windows-msvc"])
def test_a_qualified_name_has_only_scopes(work, triple):
    plugin = module_pass(
        work, "IR_PASS_PRE_OPT", "for each in module.functions: print(each.qualified_name)"
    )
    work.write("a.cpp", SOURCE)
    listing = work.neverc(plugin, f"--target={triple}", "-S", "-emit-llvm", "a.cpp").stdout
    assert set(listing.splitlines()) == QUALIFIED


@pytest.mark.parametrize(
    ("only", "selected"),
    [
        ("geo::area", {"_ZN3geo4areaEi", "_ZN3geo4areaEd"}),
        ("geo::area(double)", {"_ZN3geo4areaEd"}),
        ("_ZN3geo4areaEi", {"_ZN3geo4areaEi"}),
        ("area", {"_Z4areal"}),
        ("geo::Box::area", {"_ZNK3geo3BoxIiE4areaEi"}),
        ("geo::tagged", {"_ZN3geo6taggedB2v2Ev"}),
        ("geo", set()),
    ],
)
def test_only_takes_any_spelling(work, only, selected):
    plugin = work.plugin(
        f"""
        only = {only!r}
        ctx.function_pass(phases.IR_PASS_PRE_OPT, only=only, fn=lambda _, f: print("ir", f.name))
        ctx.machine_pass(phases.MIR_PASS_PREEMIT, only=only, fn=lambda _, f: print("mir", f.name))
        ctx.observer(
            phases.CODEGEN_MIR_TO_MC, only=only, fn=lambda f: print("mc", f.machine_function.name)
        )
        """
    )
    work.write("a.cpp", SOURCE)
    lines = work.neverc(plugin, "-c", "a.cpp").stdout.splitlines()
    assert set(lines) == {f"{kind} {name}" for kind in ("ir", "mir", "mc") for name in selected}


def test_a_diagnostic_about_a_method_has_its_place(work):
    plugin = work.plugin(
        """
        @ctx.machine_pass(phases.MIR_PASS_PREEMIT, only="geo::Box::area")
        def point(frame, function):
            frame.emit_remark("here", at=function)
        """
    )
    work.write("a.cpp", SOURCE)
    assert work.neverc(plugin, "-c", "a.cpp").stderr.startswith("a.cpp:8:30: remark: here")


def test_a_module_is_no_part_of_a_qualified_name(work):
    work.write("m.cppm", "export module m; export namespace geo { int area() { return 1; } }")
    plugin = work.plugin(
        "ctx.function_pass(phases.IR_PASS_PRE_OPT, only='geo::area', fn=lambda _, f: print(f.name))"
    )
    assert work.neverc(plugin, "-std=c++20", "-c", "m.cppm").stdout == "_ZN3geoW1m4areaEv\n"
