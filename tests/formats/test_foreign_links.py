"""The built-in linker for Windows, Apple and WebAssembly."""

import pytest

from tests.support import BUILD
from tests.support.foreign import BARE_LINKS, FLAVORS, bare_link

each_flavor = pytest.mark.parametrize("triple", FLAVORS)


def build_both(work, *arguments, outputs=("app.out",)):
    """Checks that Clang with LLD makes the same files. Images hold their own names."""
    work.clang("-fuse-ld=lld", *arguments, "-o", outputs[0])
    expected = [work.read_bytes(name) for name in outputs]
    for name in outputs:
        (work / name).unlink()
    assert work.neverc(*arguments, "-o", outputs[0], env={"PATH": ""}).stderr == ""
    assert [work.read_bytes(name) for name in outputs] == expected


@pytest.mark.parametrize("triple", BARE_LINKS)
def test_images_are_clangs(work, sources, triple):
    build_both(work, *bare_link(triple), "-O2", *sources)


@each_flavor
@pytest.mark.parametrize("mode", ["-flto", pytest.param("-flto=thin", marks=pytest.mark.campaign)])
def test_images_are_clangs_under_lto(work, sources, triple, mode):
    build_both(work, *bare_link(triple), "-O2", mode, *sources)


def test_a_dll_comes_with_its_import_library(work):
    work.write("one.c", "__declspec(dllexport) int one(void) { return 1; }\n")
    flags = "--target=x86_64-pc-windows-msvc", "-nostdlib", "-shared", "-Wl,-noentry,-brepro"
    build_both(work, *flags, "one.c", outputs=("one.dll", "one.lib"))


def test_each_linker_answers_to_its_name(work):
    for name in ("lld-link", "ld64.lld", "wasm-ld"):
        expected = work.run(f"{name}-22", "--version").stdout
        assert work.run(BUILD / "lib/neverc" / name, "--version").stdout == expected


@pytest.mark.parametrize(
    ("triple", "option"),
    list(zip(FLAVORS, ["-Map=side", "-debug,-pdb:side", "-map,side", "-Map=side"], strict=True)),
)
def test_a_late_failure_leaves_no_output(work, sources, triple, option):
    plugin = work.plugin(methods="def on_session_end(self, ctx): ctx.emit_error('too late')")
    command = *bare_link(triple), *sources, f"-Wl,{option}", "-o", "app.out"
    work.neverc(*command)
    assert {"side", "app.out"} <= work.files()
    assert "too late" in work.neverc_error(*command, plugin)
    assert work.files() == {*sources, "plugin.py"}


@each_flavor
def test_bitcode_is_not_linked_without_its_plugin(work, sources, triple):
    plugin = work.plugin(
        "ctx.object_pass(fn=self.stamp)",
        """
        def stamp(self, frame, obj):
            with obj.edit() as b:
                b.add_section(".stamp", b"stamped in the link")
        """,
    )
    work.neverc(f"--target={triple}", "-fno-stack-protector", "-flto", "-c", *sources, plugin)
    link = *bare_link(triple), "-flto", "start.o", "twice.o", "-o", "app.out"
    assert "name the plugin and its options on the link too" in work.neverc_error(*link)
    assert "test.plugin" in work.clang("-fuse-ld=lld", *link, status=1).stderr
    work.neverc(*link, plugin)
    assert b"stamped in the link" in work.read_bytes("app.out")


@each_flavor
def test_a_link_pass_sees_inputs_and_adds_an_object(work, sources, triple):
    plugin = work.plugin(
        """
        ctx.link_pass(phases.LINK_READ_INPUTS, fn=self.add)
        ctx.observer(phases.LINK_LTO_RESOLVE, fn=self.resolve)
        """,
        """
        def add(self, frame, link):
            print(link.kind, *(each.kind for each in link.inputs if each.path))
            obj = frame.new_object()
            name = "_table" if frame.object_format == "macho" else "table"
            with obj.edit() as b:
                b.add_symbol(name, b.add_section(".table", b"from a plugin", flags="alloc"))
            link.add_object("table", obj.to_bytes())

        def resolve(self, frame):
            print(*sorted(each.name for each in frame.lto_input.symbols if each.name.isalpha()))
        """,
    )
    work.write("start.c", "extern char table[]; char *start(void) { return table; }\n")
    work.neverc(f"--target={triple}", "-c", "twice.c")
    command = *bare_link(triple), "-flto", "start.c", "twice.o", plugin, "-o", "app.out"
    assert work.neverc(*command).stdout == "executable bitcode object\nstart table\n"
    assert b"from a plugin" in work.read_bytes("app.out")


COUNT_CALLS = """
def count(self, frame, module):
    module.link_c(HELPER)
    with module.edit() as b:
        for function in module.functions:
            if function.name in ("one", "two") and not function.is_declaration:
                b.position_at_start(function.blocks[0])
                b.call(module.function("count_call"))
"""
HELPER = """
static int calls;
__attribute__((constructor)) static void begin(void) { calls += 100; }
int count_call(void) { return ++calls; }
"""


@pytest.mark.parametrize(
    ("phase", "mode"),
    [("IR_PASS_PRE_OPT", "-O2"), ("LTO_PRE_OPT", "-flto"), ("LTO_PRE_OPT", "-flto=thin")],
)
def test_files_share_one_helper(work, system, phase, mode):
    flags, run = system
    register = f"ctx.module_pass(phases.{phase}, fn=self.count)"
    plugin = work.plugin(register, COUNT_CALLS, header=f"HELPER = {HELPER!r}")
    work.write("one.c", "void one(void) {}\n")
    work.write("two.c", "void two(void) {}\n")
    work.write(
        "main.c",
        """
        #include <stdio.h>
        void one(void), two(void);
        int count_call(void);
        int main(void) { one(); two(); printf("%d", count_call()); }
        """,
    )
    work.neverc(*flags, mode, "one.c", "two.c", "main.c", plugin, "-o", "app.exe")
    assert run(work, "app.exe") == "103"


@pytest.mark.parametrize("triple", [each for each in FLAVORS if "apple" not in each])
def test_helpers_that_differ_do_not_link(work, sources, triple):
    plugin = work.plugin(
        "ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=self.add)",
        """
        def add(self, frame, module):
            module.link_c(f'const char *file(void) {{ return "{frame.task_name}"; }}')
        """,
    )
    assert "helpers_must_agree_on.file" in work.neverc_error(*bare_link(triple), *sources, plugin)


def test_wasm_opt_is_no_second_link(work, sources):
    work.write("tools/wasm-opt", "#!/bin/sh\necho optimised\n").chmod(0o755)
    plugin = work.plugin(
        """
        ctx.module_pass(phases.LTO_PRE_OPT, fn=lambda frame, module: None)
        ctx.link_pass(phases.LINK_POST_EMIT, fn=lambda frame, link: print("linked", flush=True))
        """
    )
    command = *bare_link("wasm32-wasip1"), "-Btools", "-O2", "-flto", *sources, plugin
    assert work.neverc(*command).stdout == "linked\noptimised\n"
