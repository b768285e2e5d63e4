"""The phases around the stages: their order, inputs, stand-ins for the linker, and the image."""

import os

import pytest

from tests.link.linking import LIBRARY, PROGRAM, addresses, compile_program, link_plugin, linked
from tests.support.probes import assert_refusals, notes, probe

STAGES = "resolve_symbols select_comdat gc icf synthesize relax_thunks layout relocate emit_image"
ENDING = "post_emit image_verify side_outputs_verify commit after_commit"
TRACE = """
    for phase in phases.ALL_PHASES:
        if phase.name.startswith("neverc.link.") and "lto" not in phase.name:
            ctx.observer(phase, when=("before", "after"), fn=lambda frame: note(
                frame.phase.name.rpartition(".")[2], frame.when, frame.link.kind))
"""
CONVERTER = """
    def convert(self, frame, file):
        made = frame.new_object()
        with made.edit() as b:
            b.add_section(".note.GNU-stack")
            text = b.add_section(".rodata", file.data + b"\\0", flags="alloc")
            b.add_symbol("greeting", text)
        return made.to_bytes()
"""


def both(names):
    return [(name, when) for name in names.split() for when in ("before", "after")]


def around(name, inside):
    return [(name, "before"), *inside, (name, "after")]


@pytest.mark.parametrize(
    ("option", "kind"),
    [
        ("-pie", "executable"),
        ("-static", "executable"),
        ("-shared", "shared"),
        ("-r", "relocatable"),
    ],
)
def test_phases_fire_in_order_and_change_nothing(work, target, option, kind):
    compile_program(work, target)
    work.neverc(target, option, *PROGRAM, "-o", "plain")
    result = work.neverc(probe(work, TRACE), target, option, *PROGRAM)
    assert work.read_bytes("a.out") == work.read_bytes("plain")
    assert (work / "a.out").stat().st_mode == (work / "plain").stat().st_mode
    seen = notes(result)
    assert (len(result.stdout.splitlines()), result.stderr) == (len(seen), "")
    assert {entry[2] for entry in seen} == {kind}
    stages = [(name, when) for when in ("before", "after") for name in STAGES.split()]
    probes = both("input_probe") * sum(entry[:2] == ("input_probe", "after") for entry in seen)
    assert len(probes) >= 2 * len(PROGRAM)
    inside = around("object_merge", stages) if option == "-r" else stages
    expected = around("full", probes + both("read_inputs") + inside) + both(ENDING)
    assert [entry[:2] for entry in seen] == expected


@pytest.mark.parametrize("linker", ["lld", "bfd"])
def test_inputs_are_converted_added_and_removed(program, linker):
    program.write("hi 文.txt", "hello")
    program.write(
        "show.c",
        """
        #include <math.h>
        #include <stdio.h>
        extern const char greeting[];
        int spare(void);
        __attribute__((constructor)) void show(void) { printf("%s %g ", greeting, sqrt(spare())); }
    """,
    )
    program.write("inputs.rsp", "'hi 文.txt' first.o")
    program.neverc("-c", "show.c", "-o", "./-show.o")
    register = """
        ctx.input_converter(".txt", fn=self.convert)
        ctx.observer(phases.LINK_INPUT_PROBE, when=("before", "after"), only=(".txt", ".a"),
                     fn=lambda frame: note(frame.link_input.name, frame.link_input.kind))

        @ctx.link_pass(phases.LINK_READ_INPUTS)
        def edit(frame, link):
            given = {file.name: file for file in link.inputs}
            link.remove_input(given["first.o"])
            link.add_input("-show.o", before=given["main.o"])
            link.add_object("second", frame.read_file("second.o"))
            note(link.add_input("-lm").kind)
            start = link.arguments.index("./-show.o")
            note(link.arguments[start:start + 7])
    """
    plugin = probe(program, register, CONVERTER)
    arguments = ["main.o", "-Wl,@inputs.rsp", LIBRARY, "-Wl,--dependency-file=deps"]
    result = program.neverc(plugin, f"-fuse-ld={linker}", *arguments)
    assert notes(result) == [
        ("hi 文.txt", "other"),
        ("hi 文.txt", "object"),
        *[(LIBRARY, "archive")] * 2,
        "library",
        ("./-show.o", "main.o", "hi 文.txt", LIBRARY, "--dependency-file=deps", "<second>", "-lm"),
    ]
    assert program.execute() == "hello 3 42 2\n"
    if linker == "lld":
        assert "hi\\ 文.txt" in program.read("deps")
        assert "<second>" not in program.read("deps")


def test_a_generic_provider_converts(program):
    register = """
        ctx.provider(phases.LINK_INPUT_PROBE, fn=lambda frame: frame.link_input.convert(
            frame.read_file("second.o")) if frame.link_input.name == "first.o" else None)
    """
    program.neverc(probe(program, register), "main.o", "first.o", LIBRARY)
    assert program.execute() == "42 2\n"


def test_a_replacement_linker(program):
    register = """
        @ctx.linker()
        def link_with_gnu_ld(frame, link):
            subprocess.run(["ld.bfd", *link.arguments, "-o", link.staged_path], check=True)

        @ctx.link_pass(phases.LINK_POST_EMIT)
        def stamp(frame, link):
            note(b"LLD" in link.image.section(".comment").data, refusal(lambda: link.map))
    """
    plugin = probe(program, register, header="import subprocess")
    ((by_lld, no_map),) = notes(program.neverc(plugin, *PROGRAM))
    assert (by_lld, program.execute()) == (False, "42 1\n")
    assert "a result of the built-in LLD" in no_map
    steering = link_plugin(program, "gc", name="other")
    error = program.neverc_error(plugin, steering, *PROGRAM)
    assert "'test.other' needs neverc.link.gc" in error


def test_an_interceptor_can_cache_the_link(program):
    register = """
        @ctx.interceptor(phases.LINK_FULL)
        def cache(frame, proceed):
            if Path("cached").exists():
                frame.link.set_image_bytes(Path("cached").read_bytes())
            else:
                proceed()
                Path("cached").write_bytes(frame.link.image_bytes)
    """
    plugin = probe(program, register, header="from pathlib import Path")
    program.neverc(plugin, *PROGRAM, "-o", "first")
    program.neverc(plugin, "main.o", "-o", "again")
    assert program.execute("again") == "42 1\n"


def test_a_merged_object_can_be_replaced(program):
    register = """
        @ctx.interceptor(phases.LINK_OBJECT_MERGE)
        def hide(frame, proceed):
            proceed()
            merged = frame.read_object(frame.link.image_bytes)
            with merged.edit() as b:
                b.set_binding(merged.symbol("hook"), "local")
            frame.link.set_image_bytes(merged.to_bytes())
    """
    program.neverc(probe(program, register), "-r", *PROGRAM, "-o", "all.o")
    assert " t hook\n" in program.run("llvm-nm-22", "all.o").stdout
    program.neverc("all.o")
    assert program.execute() == "42 1\n"


@pytest.mark.parametrize("linker", ["lld", "bfd"])
def test_the_image_is_edited_then_committed_with_its_side_outputs(program, linker):
    register = """
        @ctx.link_pass(phases.LINK_POST_EMIT)
        def edit(frame, link):
            choice = link.image.symbol("choice")
            with link.image.edit() as b:
                b.patch(choice.section, choice.offset, b"\\7")
                b.add_section(".stamp", b"first")
            link.set_image_bytes(link.image_bytes.replace(b"first\\0", b"FIRST\\0"))
            with link.image.edit() as b:
                b.set_data(link.image.section(".stamp"), b"second")
            frame.write_output("extra", "text")

        def look(frame):
            link = frame.link
            note(link.image.section(".stamp").data, os.path.exists("extra"),
                 [(o.path, os.path.getsize(o.staged_path) > 0) for o in link.side_outputs],
                 link.staged_path == "a.out")

        for phase in (phases.LINK_IMAGE_VERIFY, phases.LINK_SIDE_OUTPUTS_VERIFY,
                      phases.LINK_COMMIT, phases.LINK_AFTER_COMMIT):
            ctx.observer(phase, fn=look)
    """
    plugin = probe(program, register, header="import os")
    result = program.neverc(plugin, f"-fuse-ld={linker}", *PROGRAM, "-Wl,-Map=map")
    sides = [("map", True), ("extra", True)]
    staged = (b"second", False, sides, linker == "bfd")
    assert notes(result) == [staged] * 3 + [(b"second", True, sides, True)]
    assert program.execute() == "42 7\n"


def test_an_image_for_a_device_can_be_read(program):
    report = "link.image.kind, link.kind"
    outcome = linked(program, "post_emit", "pass", report, *PROGRAM, "-no-pie", "-o", os.devnull)
    assert outcome == ("executable", "executable")


@pytest.mark.parametrize(
    ("register", "words"),
    [
        (
            "ctx.linker(fn=lambda frame, link: None)",
            "took over neverc.link.full for 'a.out', but wrote no",
        ),
        ("ctx.linker(fn=lambda frame, link: link.set_image_bytes(b'junk'))", "not a valid ELF"),
        (
            "ctx.linker(fn=lambda frame, link: link.set_image_bytes(frame.read_file('main.o')))",
            "it is an unlinked object",
        ),
        (
            "ctx.link_pass(phases.LINK_POST_EMIT, fn=lambda frame, link: link.set_image_bytes("
            "link.image_bytes[:24] + bytes([1] * 8) + link.image_bytes[32:]))",
            "its entry point is not in its code",
        ),
        ("ctx.input_converter('.o', fn=lambda frame, file: b'junk')", "an object, an archive"),
        ("ctx.link_pass(phases.LINK_GC, fn=lambda frame, link: 1 / 0)", "ZeroDivisionError"),
        *[
            (
                f"ctx.observer(phases.LINK_{phase}, when='after', fn=lambda f: f.emit_error('no'))",
                "error: no [test.plugin]",
            )
            for phase in ("LAYOUT", "SIDE_OUTPUTS_VERIFY", "AFTER_COMMIT")
        ],
    ],
)
def test_a_failure_leaves_no_output(program, register, words):
    plugin = probe(program, register)
    before = program.files()
    for stale in ("a.out", "map"):
        program.write(stale, "stale")
    assert words in program.neverc_error(plugin, *PROGRAM, "-Wl,-Map=map,--dependency-file=deps")
    assert program.files() == before


def test_an_outside_linker_has_no_stages(program):
    error = program.neverc_error(link_plugin(program, "icf"), "-fuse-ld=bfd", *PROGRAM)
    assert "plugin 'test.plugin' needs neverc.link.icf, a stage of the built-in LLD" in error
    plugin = link_plugin(program, "read_inputs", "link.keep('hook')")
    assert "needs the built-in LLD" in program.neverc_error(plugin, "-fuse-ld=bfd", *PROGRAM)
    assert "a.out" not in program.files()


def test_plugin_options_on_a_link_only_command(program):
    register = """
        ctx.option("--root", kind="separate", value_type="string")
        ctx.editor(phases.LINK_GC, fn=lambda frame: frame.link.keep(frame.option_value("--root")))
    """
    program.neverc("--root", "spare", *PROGRAM, probe(program, register))
    assert "spare" in addresses(program)


def test_mistakes_are_refused(program):
    register = """
        note(refusal(ctx.link_pass, phases.IR_PASS_PRE_OPT, fn=lambda f, l: None), "link.post_emit")
        note(refusal(ctx.need_link_results, phases.LINK_COMMIT), "link.resolve_symbols")
        note(refusal(ctx.input_converter, "txt", fn=lambda f, i: b""), "a dot")

        @ctx.link_pass(phases.LINK_GC)
        def early(frame, link):
            given = {file.name: file for file in link.inputs}
            link.define("twice", 1)
            link.remove_input(given["second.o"])
            for words, call in [
                ("has not linked", lambda: link.symbols),
                ("has not been written", lambda: link.image),
                ("only link.input_probe", lambda: frame.link_input),
                ("only at neverc.link.full", lambda: link.set_image_bytes(b"")),
                ("an empty string", lambda: link.keep("")),
                ("already", lambda: link.define("twice", 2)),
                ("LLD's syntax", lambda: link.alias('a"b', "main")),
                ("LLD's syntax", lambda: link.place("a=b", 0)),
                ("'#'", lambda: link.order(["#main"])),
                ("power of two", lambda: link.add_section(".x", b"", alignment=3)),
                ("another flag", lambda: link.add_section(".x", b"", flags="tls")),
                ("COMDAT group", lambda: link.prefer(given["main.o"])),
                ("been removed", lambda: link.remove_input(given["second.o"])),
                ("the library", lambda: given["-lc"].convert(given["main.o"].data)),
                ("not a readable file", lambda: given["-lc"].data),
                ("not a valid ELF", lambda: link.add_object("x", given["main.o"].data[:200])),
                ("-lNAME", lambda: link.add_input("-l")),
            ]:
                note(refusal(call), words)

        ctx.need_link_results(phases.LINK_LAYOUT)
        ctx.observer(phases.LINK_GC, fn=lambda f: note(refusal(f.link.keep, "x"), "observer"))

        @ctx.link_pass(phases.LINK_POST_EMIT)
        def late(frame, link):
            note(refusal(link.keep, "hook"), "the linker has run")
            note(refusal(link.add_input, "x.o"), "the linker has run")
            note(refusal(lambda: link.symbol("main").why_live), "explain")
            with link.image.edit():
                note(refusal(link.set_image_bytes, b""), "a transaction is open")
    """
    assert_refusals(program.neverc(probe(program, register), *PROGRAM))
    assert program.execute() == "42 1\n"


@pytest.mark.parametrize("option", ["-Wl,--entry=0x10", "-Wl,--oformat=binary"])
def test_the_users_odd_image_is_not_held_against_a_plugin(work, option):
    work.write("start.c", 'const char text[] = "motto"; void _start(void) {}')
    steer = "link.set_image_bytes(link.image_bytes.replace(b'motto', b'lotto'))"
    work.neverc(link_plugin(work, "post_emit", steer), "-nostdlib", "-static", option, "start.c")
    assert b"lotto" in work.read_bytes("a.out")
