"""--generated-code=, as gdb and a reader see it."""

import re

import pytest

from tests.split.support import count_parts
from tests.support import EXAMPLES, NEVERC

OPTION = "--generated-code=gen"

REGISTER = r"""
    ctx.virtual_file("lib/half.h", "static int half(int n) {\n  return n / 2;\n}\n")
    ctx.keyword("unless", role="statement", fn=lambda f, text: f"if (!({text}))")
    ctx.keyword("swap", role="statement", fn=self.swap)
    ctx.keyword("twice", role="statement", fn=lambda f, code: f"{{ {code}\ncalls++;\n{code} }}")
    ctx.keyword("adder", role="declaration", fn=self.adder)
    ctx.pragma("counter", fn=lambda f, name: f"int {name};\nvoid bump(void) {{\n  {name}++;\n}}")
"""
METHODS = r"""
    def swap(self, frame, text):
        a, b = frame.split_arguments(text)
        return f"{{ int kept = {a};\n  {a} = {b};\n  {b} = kept; }}"

    def adder(self, frame, name):
        return f"int {name}(int a, int b) {{\n  unless (a) bump();\n  return half(a + b) * 2;\n}}"
"""
SOURCE = """\
    #include "lib/half.h"
    #pragma counter calls
    adder(add)
    enum [[derive(to_string)]] color { RED, GREEN };
    int main(void) {
      int x = 0, y = 4;
      unless (y) return 1;
      swap(x, y)
      twice(
        x++;
      )
      x = add(y, x);
      return *color_to_string(x - 5) != 'G';
    }
"""


@pytest.fixture
def plugins(work):
    work.write("main.c", SOURCE)
    return [work.plugin(REGISTER, METHODS), f"-fplugin={EXAMPLES / 'derive.py'}"]


def gdb(work, *commands, program="a.out"):
    options = [word for command in commands for word in ("-ex", command)]
    result = work.run("gdb", "-nx", "-batch", *options, program, env={"DEBUGINFOD_URLS": ""})
    assert "No such file" not in result.stdout + result.stderr
    return result.stdout


def shown_lines(output):
    return [line.strip() for line in re.findall(r"^\d+\t(.*)", output, re.MULTILINE)]


def test_steps_go_through_every_kind_of_text(work, plugins):
    work.neverc(*plugins, OPTION, "-g", "main.c")
    lines = shown_lines(gdb(work, "break main", "run", *["step"] * 18))
    assert lines == [
        "int x = 0, y = 4;",
        "unless (y) return 1;",
        "swap(x, y)",
        "x = y;",
        "y = kept; }",
        "x++;",
        "calls++;",
        "x++;",
        "x = add(y, x);",
        "unless (a) bump();",
        "calls++;",
        "}",
        "return half(a + b) * 2;",
        "return n / 2;",
        "return *color_to_string(x - 5) != 'G';",
        "switch (value_) {",
        'case GREEN: return "GREEN";',
        "}",
        "}",
    ]


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["-gdwarf-4"],
        ["-gsplit-dwarf"],
        ["-flto"],
        ["-flto=thin"],
        ["-O1", "-fno-inline", "-fno-optimize-sibling-calls", "--split-compile=small-parts"],
        ["--incremental=cache"],
    ],
    ids=" ".join,
)
def test_breakpoints_and_backtraces(work, plugins, flags):
    work.neverc(*plugins, OPTION, "-g", *flags, "main.c")
    output = gdb(work, "break bump", "break half", "run", "backtrace", "up", "continue")
    assert re.search(r"#0 +bump \(\) at gen/counter-\w+\.c:3\n", output)
    assert re.search(
        r"#1 .* add \(.*\) at gen/adder-\w+\.c:2\n#2 .* main \(\) at main.c:12", output
    )
    assert re.search(r"half \(.*\) at gen/half-\w+\.h:2", output)
    assert shown_lines(output) == ["calls++;", "unless (a) bump();", "return n / 2;"]


def test_reused_parts_follow_the_new_text(work, plugins):
    flags = ("-g", "-O1", "-fno-inline", "--split-compile=small-parts", "--incremental=cache")
    for constants in ("RED, GREEN", "RED, GREEN, BLUE"):
        work.write("main.c", SOURCE.replace("RED, GREEN", constants))
        work.neverc(*plugins, OPTION, *flags, "-c", "main.c")
        assert count_parts(work, "main.o") > 1
        work.neverc("main.o")
        listed = gdb(work, "list color_to_string", "break bump", "run")
        assert ("BLUE" in listed) == ("BLUE" in constants)
        assert shown_lines(listed)[-1] == "calls++;"


def test_plain_g_writes_nothing_and_stays_at_the_use(work, plugins):
    work.neverc(*plugins, "-g", "main.c")
    assert work.files() == {"main.c", "plugin.py", "a.out"}
    output = gdb(work, "break bump", "run", "up")
    assert shown_lines(output) == ["#pragma counter calls", "adder(add)"]


@pytest.mark.parametrize(
    "flags",
    [
        ["-O0"],
        ["-O2"],
        ["-fsanitize=undefined"],
        ["-fsanitize=undefined", "-fsanitize-ignorelist=list"],
        ["-fprofile-instr-generate", "-fcoverage-mapping"],
        ["-fprofile-instr-generate", "-fprofile-list=list"],
        ["-fxray-instrument", "-fxray-always-instrument=list"],
    ],
    ids=" ".join,
)
def test_only_debug_information_changes(work, plugins, flags):
    work.write("list", "src:main.c\n")
    results = []
    for option in ([], [OPTION]):
        compile_ = work.neverc(*plugins, *option, *flags, "-g", "-Weverything", "-c", "main.c")
        work.run("objcopy", "--strip-debug", "main.o")
        results.append((compile_.stderr, work.read_bytes("main.o")))
    assert "no previous prototype for function 'bump'" in results[0][0]
    assert results[0] == results[1]


def test_builds_in_two_folders_are_the_same(work, plugins):
    for name in ("one", "other 中"):
        folder = work.write(f"{name}/main.c", SOURCE).parent
        options = (f"--generated-code={folder}/gen", f"-ffile-prefix-map={folder}=.")
        work.neverc(*plugins, *options, "-g", folder / "main.c", cwd=folder, env={"PWD": folder})
    assert work.read_bytes("one/a.out") == work.read_bytes("other 中/a.out")
    output = gdb(work, "cd one", "break bump", "break half", "run", "continue", program="one/a.out")
    assert shown_lines(output) == ["calls++;", "return n / 2;"]


def test_each_program_keeps_its_own_text(work):
    plugin = f"-fplugin={EXAMPLES / 'derive.py'}"
    work.write(
        "main.c", "enum [[derive(to_string)]] e { N };\nint main() { return !e_to_string(N); }"
    )
    builds = [
        work.start(NEVERC, plugin, OPTION, "-g", f"-DN={name}", "main.c", "-o", name)
        for name in ("OLD", "NEW")
    ]
    assert [(each.communicate()[1], each.returncode) for each in builds] == [("", 0)] * 2
    for name in ("OLD", "NEW"):
        output = gdb(work, "break e_to_string", "run", "next", program=name)
        assert shown_lines(output)[-1] == f'case {name}: return "{name}";'


def test_the_listing_has_every_use(work, plugins):
    work.write("src/main.c", SOURCE)
    work.neverc(*plugins, OPTION, "-fsyntax-only", work / "src/main.c")
    listing = work.read("gen/src/main.c.generated")
    assert "main.c:7:3: unless(y)\nif (!(y))\n" in listing
    assert "// <virtual>/lib/half.h\n" in listing
    paths = re.findall(r"^// in (.*)", listing, re.MULTILINE)
    assert len(paths) == 6
    assert all(work.read(path) in listing for path in paths)


@pytest.mark.parametrize(
    ("launcher", "flags"),
    [
        (["ccache"], []),
        ([], ["--incremental=cache"]),
        ([], [f"-fplugin={EXAMPLES / 'compile_cache.py'}", "--cache-dir", "cache"]),
    ],
)
@pytest.mark.parametrize("option", [OPTION, "--editor-headers=gen"])
def test_caches_do_not_lose_the_files(work, plugins, launcher, flags, option):
    written = []
    for _ in range(2):
        work.run("rm", "-rf", "gen")
        command = (*launcher, NEVERC, *plugins, *flags, option, "-g", "-c", "main.c")
        work.run(*command, env={"CCACHE_DIR": work / "cache"})
        written.append({name for name in work.files() if name.startswith("gen/")})
    assert written[0] == written[1] != set()


def test_a_folder_that_cannot_be_made_fails_the_compile(work, plugins):
    for option in ("--generated-code=", "--editor-headers="):
        errors = work.neverc_error(*plugins, f"{option}main.c/gen", "-c", "main.c")
        assert re.search("cannot make the folder '.*main.c/gen", errors)
        assert "needs the name of a folder" in work.neverc_error(*plugins, option, "-c", "main.c")
    assert work.files() == {"main.c", "plugin.py"}
