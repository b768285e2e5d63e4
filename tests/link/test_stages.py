"""Each stage's requests change the image, and its results agree with the image."""

import pytest

from tests.link.linking import (
    LIBRARY,
    MEMBER,
    ODD,
    PROGRAM,
    addresses,
    compile_program,
    link_plugin,
    linked,
)
from tests.support import AARCH64
from tests.support.probes import notes, probe

SYMBOL = (
    "(lambda s: (s.input and s.input.name, [f.name for f in s.referenced_by]))(link.symbol({!r}))"
)


def readelf(work, *options):
    return work.run("llvm-readelf-22", *options, "a.out").stdout


def test_who_defined_what_and_why(program):
    report = f"""
        [(f.name, f.path, f.kind, f.extracted_for, f.extracted_by and f.extracted_by.name)
         for f in link.loaded],
        {SYMBOL.format("library")}, {SYMBOL.format("printf")}, {SYMBOL.format(ODD)},
        sorted(s.input.name for s in link.symbols if s.name == "init"),
        link.symbol("_Z5scalei").size > 0, link.symbol("printf").address, link.symbol("spare"),
        [frame.read_object(f.data).symbol("library").is_defined
         for f in link.loaded if f.name == {MEMBER!r}]"""
    loaded, library, printf, odd, *rest = linked(
        program, "resolve_symbols", "pass", report, *PROGRAM
    )
    assert (MEMBER, LIBRARY, "object", "library", "main.o") in loaded
    assert ("main.o", "main.o", "object", None, None) in loaded
    assert not [entry for entry in loaded if "spare" in entry[0]]
    assert library == (MEMBER, ["main.o"])
    assert (printf[0], printf[0], "shared", None, None) in loaded
    assert printf[0].endswith("libc.so.6")
    assert odd == (MEMBER, [])
    assert rest == [["first.o", "second.o"], True, 0, None, [True]]


def test_define_alias_wrap_and_require(program):
    program.write(
        "extra.c",
        r"""
        #include <stdio.h>
        extern char stamp[] __asm__("st \"amp\" 印");
        int other(void) __asm__("other name"), __real_library(void);
        int __wrap_library(void) {
          printf("%p %d\n", stamp, other());
          return __real_library() + 100;
        }
        """,
    )
    name = 'st "amp" 印'
    steer = (
        f"link.define({name!r}, 0x1234); link.alias('other name', 'hook'); link.wrap('library');"
        "link.require('spare'); link.require('puts')"
    )
    report = f"link.symbol({name!r}).address, [f.extracted_for for f in link.loaded]"
    value, causes = linked(
        program, "resolve_symbols", steer, report, *PROGRAM, "extra.c", "-no-pie", "-fno-pie"
    )
    assert program.execute() == "0x1234 4\n142 1\n"
    assert value == 0x1234
    assert "spare" in causes

    missing = link_plugin(program, "resolve_symbols", "link.require('absent')")
    assert "requires the symbol 'absent'" in program.neverc_error(missing, *PROGRAM)
    assert "a.out" not in program.files()


@pytest.mark.parametrize("lto", [[], ["-flto"]])
def test_a_preferred_comdat_wins(work, lto):
    compile_program(work, *lto)
    report = "[(c.input.name, c.won) for c in link.comdats if c.signature == 'choice']"
    prefer = "link.prefer(next(f for f in link.inputs if f.name == 'second.o'))"
    copies = linked(work, "select_comdat", "pass", report, *PROGRAM, *lto)
    assert (copies, work.execute()) == ([("first.o", True), ("second.o", False)], "42 1\n")
    copies = linked(work, "select_comdat", prefer, report, *PROGRAM, *lto)
    assert (copies, work.execute()) == ([("second.o", True), ("first.o", False)], "42 2\n")


def test_roots_discards_and_explanations(program):
    report = "[(s.input.name, s.name) for s in link.discarded if s.output is None]"
    assert ("main.o", ".text.hook") in linked(
        program, "gc", "link.collect_garbage()", report, *PROGRAM
    )
    assert "hook" not in addresses(program)

    names = [ODD, "hook", "_Z5scalei"]
    steer = f"link.keep('hook'); [link.explain(name) for name in {names!r}]"
    report += f""", [[(s.name, s.input.name[-6:], s.root) for s in link.symbol(name).why_live]
                     for name in {names!r}]"""
    discarded, (odd, hook, scale) = linked(
        program, "gc", steer, report, *PROGRAM, "-Wl,--gc-sections"
    )
    assert "hook" in addresses(program)
    assert ("main.o", ".text.hook") not in discarded
    assert (MEMBER, ".text") in discarded
    assert [step[0] for step in odd] == [ODD, "library", "main", "_start"]
    assert [step[2] for step in odd] == [None, None, None, "entry point"]
    assert hook == [("hook", "main.o", "undefined command line flag")]
    assert [step[0] for step in scale] == ["_Z5scalei", "main", "_start"]


def test_folding(program):
    report = """[(s.input.name, s.name, s.folded_into.input.name, s.folded_into.name)
                 for s in link.folded]"""
    twins = ("main.o", ".text.twin_b", "main.o", ".text.twin_a")
    assert twins in linked(program, "icf", "link.fold('all')", report, *PROGRAM)
    symbols = addresses(program)
    assert symbols["twin_a"] == symbols["twin_b"]
    steer = "link.keep_unique('twin_b')"
    assert twins not in linked(program, "icf", steer, report, *PROGRAM, "-Wl,--icf=all")
    symbols = addresses(program)
    assert symbols["twin_a"] != symbols["twin_b"]


def test_an_added_section_is_loaded_and_kept(work, target):
    work.write(
        "main.c",
        """
        #include <stdio.h>
        extern const char motto[];
        int main(void) { printf("%s %d\\n", motto, (int)((long)motto % 64)); }
        """,
    )
    steer = (
        "link.add_section('.motto', b'hello\\0', alignment=64, symbol='motto');"
        "link.add_section('.unused 名', b'abc', flags='alloc')"
    )
    report = """[(s.name, s.input, s.output.name) for s in link.synthetic_sections],
                [(p.input.name, p.input.path) for s in link.sections for p in s.parts
                 if s.name == '.unused 名']"""
    synthetic, unused = linked(
        work, "synthesize", steer, report, target, "main.c", "-Wl,--gc-sections"
    )
    assert work.execute() == "hello 0\n"
    assert (".dynsym", None, ".dynsym") in synthetic
    assert unused == [("<plugins>", None)]


def test_added_data_leaves_branch_protection_on(work, target):
    work.write("start.c", "void _start(void) {}")
    is_arm = "aarch64" in target
    option = "-mbranch-protection=bti" if is_arm else "-fcf-protection=branch"
    plugin = link_plugin(work, "synthesize", "link.add_section('.x', b'1', symbol='x')")
    work.neverc(target, plugin, option, "-nostdlib", "-static", "start.c")
    assert f"feature: {'BTI' if is_arm else 'IBT'}\n" in readelf(work, "-n")


def test_relaxation_can_be_turned_off(work):
    work.write("main.c", "int value;\nint _start(void) { return value; }")
    arguments = ["--target=x86_64-linux-gnu", "-fPIC", "-nostdlib", "-static", "main.c"]
    for enabled in (True, False):
        report = "len(link.thunks), sum(s.size for s in link.sections if s.name == '.got')"
        outcome = linked(work, "relax_thunks", f"link.relax({enabled})", report, *arguments)
        assert outcome == (0, 0 if enabled else 8)


def test_a_far_call_gets_a_thunk(work):
    source = """
        __attribute__((section(".far"))) int far(void) { return 7; }
        int main(void) { return far(); }
    """
    work.write("main.c", source)
    report = "[(s.name, s.address) for part in link.thunks for s in part.symbols]"
    steer = "link.place('.text', 0x800000); link.place('.far', 0x20000000)"
    thunks = linked(work, "relax_thunks", steer, report, f"--target={AARCH64}", "-no-pie", "main.c")
    symbols = addresses(work)
    assert symbols["far"] == 0x20000000
    assert sorted(thunks) == [(name, at) for name, at in symbols.items() if "Thunk_" in name]
    assert "__AArch64AbsLongThunk_far" in dict(thunks)
    work.execute(status=7)


def test_order_addresses_and_the_map(program):
    program.write("order.txt", "twin_b")
    steer = f"link.order(['library', 'gone', {ODD!r}]); link.order('hook');"
    steer += "link.set_image_base(1 << 24)"
    report = """{s.name: s.address for s in link.symbols if s.section and s.name != 'init'},
        [(s.name, s.address, s.load_address, s.size) for s in link.sections],
        (lambda p: (p.name, p.address, p.size, [(s.name, s.size) for s in p.symbols]))(
            link.symbol('hook').section),
        link.map"""
    mapped, sections, part, text = linked(
        program,
        "layout",
        steer,
        report,
        *PROGRAM,
        "-no-pie",
        "-Wl,--symbol-ordering-file=order.txt",
    )
    symbols = addresses(program)
    assert mapped.items() <= symbols.items()
    assert 1 << 24 < symbols["twin_b"] < symbols["library"] < symbols[ODD] < symbols["hook"]
    assert symbols["hook"] < symbols["_start"]
    headers = " ".join(readelf(program, "-S").split())
    _, address, load_address, size = next(entry for entry in sections if entry[0] == ".text")
    assert f".text PROGBITS {address:016x} {address - (1 << 24) - 0x1000:06x} {size:06x}" in headers
    assert load_address == address
    assert part == (".text.hook", symbols["hook"], part[2], [("hook", part[2])])
    assert f"{MEMBER}:(.text.library)" in text
    assert "Cross Reference" not in text
    assert program.execute() == "42 1\n"


def test_a_script_with_assignments_and_load_addresses(work):
    work.write("start.c", "extern char top[]; char *data = top; void _start(void) {}")
    script = """
        top = 0x9000;
        SECTIONS {
          .text 0x1000 : { begin = .; *(.text*) LONG(0) }
          . = ALIGN(16);
          .data 0x5000 : AT(0x2000) { *(.data*) }
          /DISCARD/ : { *(.eh_frame* .note* .comment) }
        }
    """
    work.write("rom.ld", script)
    report = """[(s.name, s.address, s.load_address, len(s.parts))
                 for s in link.sections if s.address],
                link.symbol('top').address, link.symbol('top').input"""
    arguments = ["-nostdlib", "-static", "-Wl,--build-id=none", "-T", "rom.ld", "start.c"]
    sections = [(".text", 0x1000, 0x1000, 1), (".data", 0x5000, 0x2000, 1)]
    assert linked(work, "layout", "pass", report, *arguments) == (sections, 0x9000, None)


def test_relocation_options(program):
    report = "{(r.section.name, r.symbol and r.symbol.name) for r in link.relocations}"
    plain = linked(program, "relocate", "pass", report, *PROGRAM)
    assert (".got.plt", "printf") in plain
    assert (".text", "library") not in plain
    assert not {"BIND_NOW", "(RELR)"} & set(readelf(program, "-d").split())
    steer = "link.keep_relocations(); link.pack_relocations(); link.bind_now()"
    assert (".text", "library") in linked(program, "relocate", steer, report, *PROGRAM)
    assert {"BIND_NOW", "(RELR)"} <= set(readelf(program, "-d").split())
    assert program.execute() == "42 1\n"


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_results_under_lto(work, target, lto):
    compile_program(work, target, lto, "-O1")
    report = """[(f.name, f.kind) for f in link.loaded], link.symbol('hook').input.name,
                link.symbol('hook').address, link.symbol('twin_a')"""
    loaded, home, address, twin = linked(
        work, "layout", "link.keep('hook')", report, target, lto, "-Wl,--gc-sections", *PROGRAM
    )
    assert {("main.o", "bitcode"), (MEMBER, "bitcode"), (home, "object")} <= set(loaded)
    assert ".lto." in home
    assert (address, twin) == (addresses(work)["hook"], None)
    assert work.execute() == "42 1\n"


def test_only_the_reports_that_someone_needs_are_made(program):
    register = """
        ctx.observer(phases.LINK_LAYOUT, fn=lambda frame: None)
        ctx.need_link_results(phases.LINK_GC)
        ctx.link_pass(phases.LINK_POST_EMIT, fn=lambda frame, link: note(
            len(link.discarded) > 0, refusal(lambda: link.map), refusal(lambda: link.folded)))
    """
    ((discarded, no_map, no_folds),) = notes(
        program.neverc(probe(program, register), *PROGRAM, "-Wl,--gc-sections")
    )
    assert discarded
    assert "observe neverc.link.layout 'after'" in no_map
    assert "observe neverc.link.icf 'after'" in no_folds


def test_members_of_one_name_are_not_mixed_up(work):
    work.write("main.c", "int one(void); int main(void) { return one(); }")
    work.write("a/same.c", "int two(void); int one(void) { return two(); }")
    work.write("b/same.c", "int two(void) { return 0; }")
    for folder in "ab":
        work.neverc("-c", f"{folder}/same.c", "-o", f"{folder}/same.o")
    work.run("llvm-ar-22", "qc", "lib.a", "a/same.o", "b/same.o")
    report = "(lambda f: (f.extracted_for, refusal(lambda: f.data)))(link.symbol('two').input)"
    cause, data = linked(work, "resolve_symbols", "pass", report, "main.c", "lib.a")
    assert cause == "one"
    assert "'lib.a(same.o)' names several members" in data


def test_a_partial_link_is_neither_collected_nor_folded(work):
    work.write("part.c", "int one(void) { return 1; } int same(void) { return 1; }")
    plugin = link_plugin(work, "gc", "link.collect_garbage(); link.fold('all')")
    work.neverc(plugin, "-r", "-ffunction-sections", "part.c", "-o", "part.o")
    assert set(addresses(work, "part.o")) == {"one", "same"}


@pytest.mark.parametrize("option", ["--demangle", "--no-demangle"])
def test_a_mangled_name_is_explained(work, option):
    work.write("in.c", "[[clang::overloadable]] void f(int) {} int main(void) { f(1); }")
    steer = "link.collect_garbage(); link.explain('_Z1fi')"
    report = "link.symbol('_Z1fi').why_live[0].name"
    flags = ("-std=c23", "-ffunction-sections", f"-Wl,{option}")
    assert linked(work, "gc", steer, report, *flags, "in.c") == "_Z1fi"
