"""Plugins' options on the command line, and the two phases for arguments."""

import pytest

LEVEL = """
    ctx.option("--level", kind="separate", value_type="string", help="How far to go", {})
    ctx.observer(phases.DRIVER_PARSED_ARGUMENTS, fn=lambda f: print(f.option_values("--level")))
    """


def test_options_may_stand_anywhere(work, main, printed):
    plugin = work.plugin(LEVEL.format('multiplicity="append"'))
    work.write("flags", "--level response")
    work.write("flags.cfg", "--level=configured -fplugin=<CFGDIR>/plugin.py")
    arguments = ("--level", "-first", "@flags", plugin, "--config=./flags.cfg", main)
    assert printed(*arguments) == [("configured", "-first", "response")]
    assert work.execute() == "0"


def test_options_are_never_the_value_of_a_compiler_option(work, main, printed):
    plugin = work.plugin(LEVEL.format(""))
    arguments = ("-c", main, "-o", "--level", "-MD", "-MT", "-fplugin=absent.py", "-MF", "deps")
    assert printed(plugin, *arguments) == [()]
    assert "--level" in work.files()


def test_a_misspelt_option(work, main):
    errors = work.neverc_error(work.plugin(LEVEL.format("")), "--levle=1", main)
    assert "unknown argument '--levle=1'; did you mean '--level" in errors


def test_questions_do_not_need_required_options(work, main):
    plugin = work.plugin(LEVEL.format("required=True"))
    assert "--level" in work.neverc_error(plugin, main)
    assert work.neverc(plugin, "-dumpversion").stdout == work.clang("-dumpversion").stdout
    text = work.neverc(plugin, "--help").stdout
    assert text.index("-Xlinker") < text.index("--list-phases") < text.index("How far to go")


def test_listings(work):
    phases = [line.split()[0] for line in work.neverc("--list-phases").stdout.splitlines()]
    assert phases[0].endswith("driver.raw_arguments")
    assert "DRIVER" in work.neverc("--list-interfaces").stdout.split()


@pytest.mark.parametrize(
    "arguments", ["-fpass-plugin=x.so", "-Xclang -load -Xclang x.so", "-Xclang -fpass-plugin=x.so"]
)
def test_plugins_of_clang_and_llvm_are_explained(work, main, arguments):
    errors = work.neverc_error(*arguments.split(), "-c", main)
    assert "cannot load 'x.so'" in errors
    assert "is for C++ plugins" in errors


def test_raw_arguments_know_their_origin(work, main, at, printed):
    plugin = at("observer", "RAW_ARGUMENTS", "print([tuple(a) for a in frame.arguments])")
    work.write("outer", "-O1 @inner -w")
    work.write("inner", b"-DX=\xff")
    work.write("a.cfg", "# Comment\n-Wall -g")
    configuration = str(work / "a.cfg")
    assert printed(plugin, "@outer", "--config=./a.cfg", "-c", main) == [
        [
            ("-Wall", "configuration_file", configuration, 1),
            ("-g", "configuration_file", configuration, 2),
            (plugin, "command_line", None, 1),
            ("-O1", "response_file", "outer", 1),
            ("-DX=\udcff", "response_file", "inner", 1),
            ("-w", "response_file", "outer", 3),
            ("-c", "command_line", None, 4),
            (main, "command_line", None, 5),
        ]
    ]


def test_editing_raw_arguments(work, main, at, printed):
    editor = at(
        "editor",
        "RAW_ARGUMENTS",
        """
        def find(value):
            return [argument.value for argument in frame.arguments].index(value)
        frame.replace_argument(find("--gcc-only"))
        frame.replace_argument(find("--answer"), "-DVALUE=TENS+2", "--level", "added")
        frame.insert_arguments(0, "-DTENS=40")
        frame.add_arguments("-o", "renamed")
        print(tuple(frame.arguments[0]))
        """,
        name="editor",
    )
    arguments = (editor, work.plugin(LEVEL.format("")), "--gcc-only", "--answer", "--", main)
    assert printed(*arguments) == [("-DTENS=40", "plugin", "test.editor", 0), ("added",)]
    assert work.execute("renamed") == "42"


@pytest.mark.parametrize("phase", ["RAW_ARGUMENTS", "PARSED_ARGUMENTS"])
def test_interceptors_wrap_the_editors(work, main, at, phase):
    editor = at("editor", phase, 'frame.add_arguments("-DB=A+1")', name="editor")
    body = 'frame.add_arguments("-DA=1"); proceed(); frame.add_arguments("-DVALUE=B+1")'
    log = work.neverc("-v", editor, at("interceptor", phase, body), main).stderr
    assert "-D A=1 -D B=A+1 -D VALUE=B+1" in log
    assert work.execute() == "3"


def test_options_by_name(work, main, at, printed):
    plugin = at(
        "editor",
        "PARSED_ARGUMENTS",
        """
        print([tuple(option) for option in frame.compiler_options])
        print([frame.compiler_option_values(name) for name in ("-D", "-std", "-std=", "-o")])
        print(frame.remove_compiler_option("-D"))
        frame.add_arguments("-D", "VALUE=7", "-lm")
        """,
    )
    assert printed(plugin, "-DVALUE=1", "--define-macro", "B", "--std", "c11", main) == [
        [
            ("-D", ("VALUE=1",), ("-DVALUE=1",)),
            ("-D", ("B",), ("--define-macro", "B")),
            ("-std=", ("c11",), ("--std", "c11")),
            ("<input>", (main,), (main,)),
        ],
        [("VALUE=1", "B"), ("c11",), ("c11",), ()],
        2,
    ]
    assert work.execute() == "7"
    assert work.neverc(plugin, "-Werror", "-c", main).stderr == ""


@pytest.mark.parametrize(
    ("phase", "call", "complaint"),
    [
        ("RAW_ARGUMENTS", "add_arguments('-fplugin=other.py')", "cannot add another plugin"),
        ("RAW_ARGUMENTS", "replace_argument(3)", "index"),
        ("RAW_ARGUMENTS", "insert_arguments(4, '-g')", "index"),
        ("RAW_ARGUMENTS", "compiler_options", "not parsed yet"),
        ("RAW_ARGUMENTS", "jobs", "no jobs are planned yet"),
        ("PARSED_ARGUMENTS", "insert_arguments(0, '-g')", "only at neverc.driver.raw_arguments"),
        ("PARSED_ARGUMENTS", "add_arguments('-o')", "complete options of the compiler"),
        ("PARSED_ARGUMENTS", "add_arguments('--nonsense')", "'--nonsense'"),
        ("SELECT_TOOLCHAIN", "set_target('')", "empty string"),
        ("BUILD_ACTIONS", "set_input_language('main.c', 'cobol')", "'cobol'"),
        ("BUILD_ACTIONS", "remove_input_file('other.c')", "'other.c' is not an input"),
        ("BUILD_JOBS", "add_arguments('-g')", "not at neverc.driver.build_jobs"),
        ("BUILD_JOBS", "add_job([])", "no program"),
        ("BUILD_JOBS", "jobs[0].run()", "only at neverc.driver.execute_job"),
        ("BUILD_JOBS", "jobs[0].warning_count", "not a compile whose built-in work has begun"),
        ("BUILD_JOBS", "dependencies", "only at neverc.driver.dependencies"),
    ],
)
def test_mistakes_fail_cleanly(work, main, at, phase, call, complaint):
    work.write("main.o", "stale")
    assert complaint in work.neverc_error(at("editor", phase, f"frame.{call}"), "-c", main)
    assert work.files() == {main, "plugin.py"}


def test_a_native_plugin_edits_arguments(work, main, native_editor):
    work.neverc(native_editor(work, "-DVALUE=5"), main)
    assert work.execute() == "5"
