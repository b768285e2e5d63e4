"""The object phases, their powers, and other formats."""

import pytest

from tests.support.probes import assert_refusals, notes, probe

MAIN = '#include <stdio.h>\nint main(void) { printf("old text"); }'
STAMP = """
    with obj.edit() as b:
        b.add_section(".build_stamp", b"v1")
"""
OBSERVE = """
    for phase in phases.ALL_PHASES:
        if phase.name.startswith("neverc.object."):
            ctx.observer(phase, when=("before", "after"), fn=self.observe)
"""


def test_each_phase_and_what_its_frame_holds(work, object_pass, target):
    work.write("main.c", MAIN)
    observer = probe(
        work,
        OBSERVE,
        """
        def observe(self, frame):
            stamp = "unread"
            if refusal(lambda: frame.object_file) == "accepted":
                section = frame.object_file.section(".build_stamp")
                stamp = section and section.offset
            note(frame.phase.name[14:], frame.when, frame.file_format, stamp,
                 b"v1" in frame.object_bytes, os.path.exists(frame.object_path))
        """,
        header="import os",
        name="observer",
    )
    seen = notes(work.neverc(target, observer, object_pass(STAMP), "-c", "main.c"))
    offset = work.read_bytes("main.o").index(b"v1")
    assert seen == [
        ("probe", "before", None, "unread", False, False),
        ("probe", "after", "elf", "unread", False, False),
        ("read", "before", "elf", "unread", False, False),
        ("read", "after", "elf", None, False, False),
        ("pre_write", "before", "elf", None, False, False),
        ("pre_write", "after", "elf", 0, False, False),
        ("post_layout", "before", "elf", 0, False, False),
        ("post_layout", "after", "elf", offset, False, False),
        ("write", "before", "elf", offset, False, False),
        ("write", "after", "elf", offset, True, False),
        ("post_write", "before", "elf", offset, True, False),
        ("post_write", "after", "elf", offset, True, False),
        ("final_verify", "before", "elf", offset, True, False),
        ("final_verify", "after", "elf", offset, True, False),
        ("commit", "before", "elf", offset, True, False),
        ("commit", "after", "elf", offset, True, True),
    ]
    unedited = notes(work.neverc(target, observer, "-c", "main.c"))
    assert "final_verify" not in [phase for phase, *_ in unedited]


@pytest.mark.parametrize(
    "registration",
    [
        "ctx.editor(phases.OBJECT_POST_WRITE, fn=self.swap)",
        "ctx.provider(phases.OBJECT_WRITE, fn=self.provide)",
        "ctx.interceptor(phases.OBJECT_WRITE, fn=self.intercept)",
        "ctx.editor(phases.OBJECT_PRE_WRITE, fn=self.patch)",
    ],
)
def test_powers_over_the_output(work, target, registration):
    methods = """
        def swap(self, frame):
            frame.set_object_bytes(frame.object_bytes.replace(b"old text", b"new text"))
        def provide(self, frame):
            frame.set_object_bytes(frame.object_file.to_bytes().replace(b"old text", b"new text"))
        def intercept(self, frame, proceed):
            proceed()
            self.swap(frame)
        def patch(self, frame):
            with frame.object_file.edit() as b:
                b.patch(frame.object_file.section(".rodata.str1.1"), 0, b"new")
    """
    assert work.compile_and_run(MAIN, target, work.plugin(registration, methods)) == "new text"


@pytest.mark.parametrize(
    ("registration", "message"),
    [
        (
            "ctx.editor(phases.OBJECT_POST_WRITE, "
            "fn=lambda frame: frame.set_object_bytes(frame.object_bytes[:99]))",
            "the object of 'main.c': not a valid ELF file",
        ),
        ("ctx.provider(phases.OBJECT_WRITE, fn=lambda frame: None)", "gave no bytes"),
        ("ctx.object_pass(fn=lambda frame, obj: 1 // 0)", "ZeroDivisionError"),
        ("ctx.object_pass(fn=lambda frame, obj: obj.edit() and None)", "left a transaction open"),
        ("ctx.observer(phases.OBJECT_COMMIT, fn=lambda frame: frame.emit_error('no'))", "no"),
        ("ctx.observer(phases.OBJECT_COMMIT, 'after', fn=lambda frame: 1 // 0)", "ZeroDivision"),
    ],
)
def test_a_failure_leaves_no_object(work, registration, message):
    work.write("main.c", MAIN)
    work.write("main.o", "stale")
    assert message in work.neverc_error(work.plugin(registration), "-c", "main.c")
    assert work.files() == {"main.c", "plugin.py"}


def test_each_power_is_kept_to_its_phase(work):
    work.write("main.c", MAIN)
    plugin = probe(
        work,
        """
        ctx.editor(phases.OBJECT_PRE_WRITE, fn=self.early)
        ctx.editor(phases.OBJECT_POST_WRITE, fn=self.late)
        """,
        """
        def early(self, frame):
            note(refusal(frame.set_object_bytes, b""), "only at neverc.object.write")
            note(refusal(frame.set_file_format, "coff"), "no plugin writes the format 'coff'")
        def late(self, frame):
            note(refusal(frame.object_file.edit), "use an object pass")
            note(refusal(frame.set_file_format, "elf"), "only at neverc.object.probe")
        """,
    )
    assert_refusals(work.neverc(plugin, "-c", "main.c"))


@pytest.mark.parametrize(
    "arguments", [["main.s"], ["main.c", "-fno-integrated-as"], ["main.c", "-save-temps"]]
)
def test_passes_run_once_whoever_assembles(work, object_pass, arguments):
    work.write("main.c", MAIN)
    work.neverc("-S", "main.c")
    work.neverc(object_pass(STAMP), "-c", *arguments)
    assert "v1" in work.run("readelf", "-p", ".build_stamp", "main.o").stdout


def test_an_object_on_standard_output(work, object_pass):
    work.write("main.c", MAIN)
    plugin = object_pass(STAMP)
    work.neverc(plugin, "-c", "main.c")
    with (work / "piped.o").open("wb") as piped:
        work.neverc(plugin, "-c", "main.c", "-o", "-", stdout=piped)
    assert work.read_bytes("piped.o") == work.read_bytes("main.o")


TEXT_FORMAT = """
    def read(self, frame, data, obj):
        name, text = data.removeprefix(b"TEXT ").split(b"=")
        with obj.edit() as b:
            b.add_symbol(name.decode(), b.add_section(".rodata", text + b"\\0", "alloc"))

    def write(self, frame, obj):
        return b" ".join(s.name.encode() for s in obj.symbols if s.binding == "global")
"""


@pytest.mark.parametrize(
    ("content", "registration"),
    [
        ("TEXT blob=read", "ctx.object_reader('text', magic=b'TEXT ', fn=self.read)"),
        (
            "blob=read",
            """
            ctx.provider(phases.OBJECT_PROBE, fn=lambda frame: frame.set_file_format("text"))
            ctx.provider(phases.OBJECT_READ, only="text",
                         fn=lambda frame: self.read(frame, frame.object_bytes, frame.object_file))
            """,
        ),
    ],
)
def test_an_outside_assemblers_format_becomes_elf(work, content, registration):
    work.write("blob.s", "")
    script = f'#!/bin/sh\nuntil [ "$1" = -o ]; do shift; done\nprintf "{content}" > "$2"\n'
    work.write("tools/as", script).chmod(0o755)
    assemble = ["-c", "-fno-integrated-as", "-Btools", "blob.s"]
    idle = work.plugin("ctx.object_pass(fn=lambda frame, obj: None)", name="idle")
    assert "nor in a format that a plugin reads" in work.neverc_error(idle, *assemble)
    work.neverc(work.plugin(registration, TEXT_FORMAT), *assemble)
    main = "#include <stdio.h>\nextern char blob[];\nint main(void) { puts(blob); }"
    assert work.compile_and_run(main, "blob.o") == "read\n"


def test_read_object_uses_the_readers(work, object_pass):
    work.write("main.c", MAIN)
    reader = "ctx.object_reader('text', magic=b'TEXT ', fn=self.read)"
    user = object_pass("note(frame.read_object(b'TEXT a=b').symbol('a').section.data)")
    result = work.neverc(work.plugin(reader, TEXT_FORMAT, name="reader"), user, "-c", "main.c")
    assert notes(result) == [b"b\0"]


def test_a_writer_is_chosen_by_suffix_or_by_a_pass(work, object_pass, target):
    work.write("main.c", MAIN)
    writer = work.plugin(
        "ctx.object_writer('names', suffix='.names', fn=self.write)", TEXT_FORMAT, name="writer"
    )
    work.neverc(target, writer, "-c", "main.c", "-o", "main.names")
    assert work.read("main.names") == "main printf"
    work.neverc(target, writer, "-c", "main.c")
    assert work.read_bytes("main.o").startswith(b"\x7fELF")
    chooser = object_pass("frame.set_file_format('names')")
    work.neverc(target, writer, chooser, "-c", "main.c")
    assert work.read("main.o") == "main printf"
    assert "linker cannot read the format" in work.neverc_error(target, writer, chooser, "main.c")
