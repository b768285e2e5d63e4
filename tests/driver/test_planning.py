"""The phases that choose the toolchain, the inputs and the jobs."""

from tests.support import NEVERC, RESOURCE_DIR


def test_choosing_the_target_and_search_paths(work, at, printed):
    work.write("main.c", '#include "a.h"\n#include <b.h>\nint main(void) { return A + B + c(); }')
    work.write("quoted/a.h", "#define A 1\nint c(void);")
    work.write("system/b.h", "#define B 2")
    work.write("libraries/c.c", "int c(void) { return -3; }")
    work.neverc("--target=aarch64-linux-gnu", "-c", "libraries/c.c", "-o", "libraries/libextra.a")
    plugin = at(
        "editor",
        "SELECT_TOOLCHAIN",
        """
        frame.set_target("aarch64-linux-gnu")
        frame.add_search_path("include", "quoted")
        frame.add_search_path("system_include", "system")
        frame.add_search_path("library", "libraries")
        frame.add_search_path("program", "tools")
        tools = frame.toolchain
        print({name: getattr(tools, name) for name in tools.__match_args__})
        print(repr(frame.target_triple))
        """,
    )
    toolchain, triple = printed(plugin, "-Imine", "main.c", "-lextra")
    assert toolchain["triple"] == triple == "aarch64-unknown-linux-gnu"
    assert toolchain["sysroot"] is None
    assert toolchain["resource_dir"] == str(RESOURCE_DIR)
    assert toolchain["linker"].endswith("ld.lld")
    assert toolchain["include_paths"][:4] == ("mine", "quoted", "system", f"{RESOURCE_DIR}/include")
    assert toolchain["library_paths"][0] == "libraries"
    assert "aarch64" in toolchain["library_paths"][1]
    assert toolchain["program_paths"][0] == "tools"
    assert work.read_bytes("a.out")[18] == 183
    assert work.execute() == ""


def test_choosing_the_sysroot(work, at):
    work.write("root/usr/include/stdio.h", "theirs")
    plugin = at("editor", "SELECT_TOOLCHAIN", 'frame.set_sysroot("root")')
    assert work.neverc(plugin, "-E", "-P", "-", input="#include <stdio.h>").stdout.split() == [
        "theirs"
    ]


def test_choosing_the_linker(work, main, at):
    work.neverc(at("editor", "SELECT_TOOLCHAIN", 'frame.set_linker("ld.bfd")'), main)
    assert b"Linker: " not in work.read_bytes("a.out")
    assert work.execute() == "0"


def test_looking_at_the_plan_has_no_effects(work, main, at):
    plugin = at("observer", "BUILD_ACTIONS", "frame.toolchain, frame.input_files")
    log = work.neverc(plugin, "-v", "-MJ", "entry", main, env={"TMPDIR": work.path}).stderr
    assert log.count("InstalledDir") == work.read("entry").count('"directory"') == 1
    assert work.files() == {main, "plugin.py", "entry", "a.out"}


def test_editing_the_steps_of_inputs(work, at, printed):
    work.write("main.weird", "extern int one, two; int main(void) { return one + two - 3; }")
    work.write("broken.c", "oops")
    work.write("one.s", ".data\n.globl one\none: .long 1\n")
    work.write("two.txt", "int two = 2;")
    work.write("three.c", "")
    plugin = at(
        "editor",
        "BUILD_ACTIONS",
        """
        print([tuple(file) for file in frame.input_files][0])
        frame.set_input_language("main.weird", "cpp-output")
        frame.remove_input_file("broken.c")
        frame.add_input_file("two.txt", "c")
        frame.add_input_file("three.c")
        print([tuple(file) for file in frame.input_files])
        """,
    )
    steps = ("preprocessor", "compiler", "backend", "assembler", "linker")
    assert printed(plugin, "-Werror", "main.weird", "broken.c", "one.s", "-lm") == [
        ("main.weird", "object", ("linker",)),
        [
            ("main.weird", "cpp-output", steps[1:]),
            ("one.s", "assembler", steps[3:]),
            ("two.txt", "c", steps),
            ("three.c", "c", steps),
        ],
    ]
    assert work.execute() == ""


def test_reading_the_jobs(work, main, at, printed):
    work.write("b.s", "")
    body = """
        print([(j.kind, j.command[0], j.inputs, [tuple(o) for o in j.outputs]) for j in frame.jobs])
        """
    plugin = at("observer", "BUILD_JOBS", body, 'when=("before", "after")')
    assert printed(plugin, "-c", "-MD", main, "b.s") == [
        [],
        [
            ("compile", str(NEVERC), (main,), [("main.o", None), ("main.d", None)]),
            ("assemble", str(NEVERC), ("b.s",), [("b.o", None)]),
        ],
    ]


def test_editing_the_jobs(work, main, at):
    plugin = at(
        "editor",
        "BUILD_JOBS",
        """
        compile, link = frame.jobs
        compile.set_command([*compile.command, "-include", "made.h"])
        link.set_command([*link.command, "-o", "program"])
        frame.add_job(["cp", "template", "made.h"], outputs=["made.h"], before=compile)
        frame.add_job(["false"]).remove()
        frame.add_job(["cp", "program", "a copy; $x"], inputs=["program"], outputs=["a copy; $x"])
        """,
    )
    work.write("template", "#define VALUE 9")
    assert ' "cp" "program" "a copy; \\$x"' in work.neverc(plugin, "-###", main).stderr
    work.neverc(plugin, main)
    assert work.execute("a copy; $x") == "9"

    work.write("template", "oops")
    work.neverc_error(plugin, main)
    assert work.files() == {main, "plugin.py", "template", "made.h"}


def test_an_added_job_that_fails(work, main, at):
    body = """
        frame.add_job(["sh", "-c", "touch partial; exit 3"], outputs=["partial"])
        frame.add_job(["no-such-program"])
        """
    errors = work.neverc_error(at("editor", "BUILD_JOBS", body), "-c", main)
    assert "sh command failed with exit code 3" in errors
    assert "unable to execute 'no-such-program'" in errors
    assert "partial" not in work.files()


def test_a_removed_job_cannot_be_used(work, main, at):
    body = 'job = frame.jobs[0]; job.remove(); frame.add_job(["true"], before=job)'
    assert "a removed one" in work.neverc_error(at("editor", "BUILD_JOBS", body), main)
