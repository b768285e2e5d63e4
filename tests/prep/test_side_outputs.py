"""Files that plugins write and read."""

import pytest

PER_JOB = """
    def on_task_begin(self, ctx):
        ctx.write_output(ctx.output_path + ".log", "replaced")
        ctx.write_output(ctx.output_path + ".log", "begin 中 ")

    def on_task_end(self, ctx):
        ctx.write_output(ctx.output_path + ".log", b"end \\xff\\0", append=True)
"""


def test_each_side_output_shares_the_fate_of_its_job(work):
    work.write("good.c", "int good;")
    work.write("bad.c", "int bad = ;")
    work.write("bad.o.log", "stale")
    work.neverc_error(work.plugin(methods=PER_JOB), "-c", "good.c", "bad.c")
    assert work.files() == {"plugin.py", "good.c", "bad.c", "good.o", "good.o.log"}
    assert work.read_bytes("good.o.log") == "begin 中 ".encode() + b"end \xff\0"


def test_outputs_outside_jobs_appear_only_at_the_end(work):
    work.write("main.c", "int x;")
    methods = """
        def on_session_begin(self, ctx):
            ctx.write_output("report.txt", f"{ctx.output_path} ")

        def on_session_end(self, ctx):
            ctx.write_output("report.txt", f"{ctx.file_exists('report.txt')}", append=True)
            ctx.write_output("-", "streamed")
    """
    assert work.neverc(work.plugin(methods=methods), "-c", "main.c").stdout == "streamed"
    assert work.read("report.txt") == "None False"


def test_a_late_failure_takes_side_outputs_with_it(work):
    work.write("main.c", "int x;")
    methods = f"""{PER_JOB}
    def on_session_end(self, ctx):
        ctx.write_output("report.txt", "text")
        raise ValueError("late")
    """
    assert "ValueError: late" in work.neverc_error(work.plugin(methods=methods), "-c", "main.c")
    assert work.files() == {"plugin.py", "main.c"}


@pytest.mark.parametrize(
    ("hook", "path", "message"),
    [
        ("on_session_begin", "./a.c", "'./a.c' is an input or an output of the compiler"),
        ("on_task_begin", "b.c", "'b.c' is an input or an output of the compiler"),
        ("on_task_begin", "link.o", "'link.o' is an input or an output of the compiler"),
        ("on_task_begin", "hard.txt", "'hard.txt' is an input or an output of the compiler"),
        ("on_task_begin", "soft.txt", "'soft.txt' is an input or an output of the compiler"),
        ("on_task_begin", "plugin.py", "'plugin.py' is an input or an output of the compiler"),
        ("on_task_begin", "shared.txt", "'shared.txt' belongs to another job"),
        ("on_task_begin", "no/folder.txt", "cannot write 'no/folder.txt': No such file"),
        ("on_task_begin", ".", "'.' is a folder"),
    ],
)
def test_paths_that_cannot_be_written(work, hook, path, message):
    work.write("a.c", "int a;")
    work.write("b.c", "int b;")
    (work / "link.c").symlink_to("b.c")
    (work / "hard.txt").hardlink_to(work / "a.c")
    (work / "soft.txt").symlink_to("a.c")
    plugin = work.plugin(methods=f"def {hook}(self, ctx): ctx.write_output({path!r}, 'x')")
    assert message in work.neverc_error(plugin, "-c", "a.c", "link.c")
    assert (work.read("a.c"), work.read("link.c")) == ("int a;", "int b;")
    assert "TestPlugin" in work.read("plugin.py")


def test_two_plugins_cannot_share_a_path(work):
    work.write("main.c", "int x;")
    methods = "def on_task_begin(self, ctx): ctx.write_output('log', 'x')"
    plugins = [work.plugin(methods=methods, name=name) for name in ("one", "two")]
    assert "another plugin has written 'log'" in work.neverc_error(*plugins, "-c", "main.c")


def test_files_that_are_read_become_dependencies(work):
    work.write("main.c", '#include "table.h"\nint main(void) { return SIZE - 3; }')
    work.write("table.bin", b"\0\xff\n")
    plugin = work.plugin(
        """
        ctx.virtual_file("fixed.h", "int fixed;")
        ctx.virtual_file("table.h", self.table)
        """,
        """
        def table(self, frame):
            assert frame.read_file("fixed.h") == b"int fixed;"
            assert frame.file_exists("fixed.h") and frame.file_exists("main.c")
            assert not frame.file_exists("absent.h")
            for name, message in ("absent.h", "No such file"), ("table.h", "is computed when"):
                try:
                    frame.read_file(name)
                except Exception as error:
                    assert message in str(error)
                else:
                    raise AssertionError(name)
            return f"#define SIZE {len(frame.read_file('table.bin'))}"
        """,
    )
    work.neverc(plugin, "-MD", "-MF", "main.d", "main.c")
    work.execute()
    assert "table.bin" in work.read("main.d")
