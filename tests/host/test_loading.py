"""Loading plugins: mistakes in them, their descriptors and their order."""

import pytest

from tests.support import TARGETS

HEAD = "from neverc_plugin import Plugin\n"
MARK = '@Plugin(id="test.x", name="X", version="1.0.0")\n'

NATIVE = """
    #include "neverc/plugin.h"
    const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *core) {{
      static NevercPluginDescriptor plugin = {{NEVERC_PLUGIN_HEADER, "test.c", "C", "1.0.0"}};
      {};
      return &plugin;
    }}
"""


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "it declares no plugin; put @Plugin("),
        (f"{MARK}class A: pass\n{MARK}class B: pass", "more than one plugin (A and B)"),
        (f"{MARK}def f(): pass", "@Plugin goes on a class"),
        (f"{MARK}class A:\n def on_sesion_begin(self, c): 0", "did you mean 'on_session_begin'?"),
        (f"{MARK}class A:\n def on_task_start(self, c): 0", "did you mean 'on_task_begin'?"),
        (f"{MARK}class A:\n def regsiter(self, c): 0", "did you mean 'register'?"),
        (f"{MARK}class A:\n def register(self): 0", "it must take (self, ctx)"),
        (f"{MARK}class A:\n async def register(self, c): 0", "must be a plain function"),
        (f"{MARK}class A:\n def __init__(self): 1 / 0", 'plugin.py", line 4, in __init__'),
        ("def f(:", "SyntaxError"),
        ("x\0 \0=\0", "if it is UTF-16, save it as UTF-8"),
        ("import absent", "No module named 'absent'"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_mistakes_in_a_script(work, source, message):
    error = work.neverc_error(work.python_plugin(HEAD + source), "-c", "a.c")
    assert error.startswith("neverc: error: cannot load plugin")
    assert message in error
    assert "neverc_plugin/_" not in error


@pytest.mark.parametrize(
    ("field", "good", "bad"),
    [
        ("id", ["a", "a-b.c_d.0", "a" * 255], ["", "A.b", "a..b", "a.", "-a", "a_.b", "a" * 256]),
        ("name", ["名字"], ["", " \t"]),
        (
            "version",
            ["0.0.0", "1.2.3-rc.1+001", "99999999999999999999.0.0-0a"],
            ["1.0", "01.0.0", "1.0.0-01", "1.0.0-", "1.0.0+", "v1.0.0", "1.0.0 "],
        ),
        ("concurrency", ["process_serial"], ["parallel"]),
    ],
)
def test_identities_are_checked(work, field, good, bad):
    for value in good + bad:
        fields = {"id": "test.x", "name": "X", "version": "1.0.0", field: value}
        plugin = work.python_plugin(f"{HEAD}@Plugin(**{fields!r})\nclass A: pass")
        result = work.neverc(plugin, "-fsyntax-only", "a.c", status=int(value in bad))
        assert (f"argument '{field}'" in result.stderr) == (value in bad)


def test_files_that_are_no_plugins(work):
    work.write("folder/x", "")
    for path, message in (
        ("absent.py", "No such file"),
        ("folder", "it is a folder"),
        ("a.c", "neither a shared object nor named *.py"),
    ):
        assert message in work.neverc_error(f"-fplugin={path}", "-c", "a.c")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int x;", "it does not export neverc_plugin_entry"),
        ("void llvmGetPassPluginInfo(void) {}", "it is a Clang or LLVM C++ plugin"),
        ("extern int _ZN5clang1xE; int *p = &_ZN5clang1xE;", "it is a Clang or LLVM C++ plugin"),
        (NATIVE.format("plugin.AbiVersion++; plugin.StructSize += 8"), "upgrade neverc"),
        (NATIVE.format("plugin.StructSize = 8"), "expected StructSize"),
        (NATIVE.format("plugin.Name = 0"), "argument 'name': expected a value, got null"),
        (NATIVE.format("return 0"), "neverc_plugin_entry returned null"),
        (NATIVE.format('core->Fail(NEVERC_STATUS_FAILED, "no 100%"); return 0'), ": no 100%\n"),
    ],
)
def test_mistakes_in_a_native_plugin(work, source, message):
    assert message in work.neverc_error(work.c_plugin(source), "-c", "a.c")


def test_an_id_belongs_to_one_file(work):
    first = work.plugin("print('registered')")
    assert work.neverc(first, first, "-c", "a.c").stdout == "registered\n"
    second = work.python_plugin(work.read("plugin.py"), "other")
    assert "its ID 'test.plugin' is already that of" in work.neverc_error(
        first, second, "-c", "a.c"
    )


def named(work, name, *dependencies, version="1.0.0"):
    return work.python_plugin(
        f"""
        from neverc_plugin import Dependency, Plugin
        @Plugin(id="{name}", name="N", version="{version}",
                dependencies=[Dependency(*each) for each in {dependencies!r}])
        class Named:
            def register(self, ctx):
                print("{name}", end="")
        """,
        name,
    )


def test_dependencies_order_plugins_and_the_rest_keep_their_places(work):
    plugins = [
        named(work, "a", ("c",)),
        named(work, "b", ("absent", "*", "after")),
        named(work, "c"),
        named(work, "d", ("c", "*", "before")),
        named(work, "e", ("a", "*", "after")),
    ]
    assert work.neverc(*plugins, "-c", "a.c").stdout == "bdcae"


def test_unmet_dependencies(work):
    error = work.neverc_error(named(work, "a", ("b",)), "-c", "a.c")
    assert "plugin 'a' requires the plugin 'b'" in error
    cycle = [named(work, "a", ("b",)), named(work, "b", ("c",)), named(work, "c", ("b",))]
    error = work.neverc_error(*cycle, "-c", "a.c")
    assert "form a cycle: 'b' runs after 'c' runs after 'b'" in error
    error = work.neverc_error(named(work, "a", ("b", "~1")), "-c", "a.c")
    assert "expected a version range" in error


@pytest.mark.parametrize(
    ("version", "matching", "other"),
    [
        ("1.10.0", ">=1.9, <2 !=1.9.0", ">1.10"),
        ("2.0.0-rc.2", "<2.0.0 >2.0.0-rc >2.0.0-3", ">=2.0.0-rc.10"),
        ("1.0.0+build", "1.0.0", "!=1"),
    ],
)
def test_version_ranges(work, version, matching, other):
    base = named(work, "b", version=version)
    work.neverc(base, named(work, "a", ("b", matching)), "-c", "a.c")
    error = work.neverc_error(base, named(work, "a", ("b", other)), "-c", "a.c")
    assert f"needs 'b' in version {other}" in error


def test_libraries_that_dlopen_would_misreport(work):
    work.write("entry.c", "void neverc_plugin_entry(void) {}")
    messages = set()
    for target in TARGETS:
        work.neverc(f"--target={target}", "-shared", "-nostdlib", "entry.c", "-o", "entry.so")
        (work / "entry.so").write_bytes(work.read_bytes("entry.so")[:1000])
        messages.add(work.neverc_error("-fplugin=entry.so", "-c", "a.c").split("': ")[1][:15])
    assert messages == {"it is built for", "it is cut short"}


@pytest.mark.parametrize("name", ["X.PY", "x.Py"])
def test_the_suffix_of_a_script_may_be_in_capitals(work, name):
    work.plugin("print('loaded')")
    (work / "plugin.py").rename(work / name)
    assert work.neverc(f"-fplugin={name}", "-fsyntax-only", "-xc", "/dev/null").stdout == "loaded\n"
