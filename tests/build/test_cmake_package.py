"""find_package(NeverC)."""

import pytest

from tests.build.helpers import NATIVE_PLUGIN, one_line
from tests.support import BUILD, NEVERC

PROJECT = """
    cmake_minimum_required(VERSION 3.20)
    project(user C)
    find_package(NeverC 0.1 REQUIRED)
    neverc_add_plugin(native native.c)
    add_executable(program main.c)
    neverc_use_plugin(program native)
    neverc_use_plugin(program "my plugin.py" --say one --say [[a "b" \\ $c; d>]] --say one)
"""


def configure(work, compiler, *options, **keywords):
    work.write("CMakeLists.txt", PROJECT)
    work.write("native.c", NATIVE_PLUGIN)
    work.write("main.c", "int main(void) { return 0; }\n")
    found = (f"-DCMAKE_PREFIX_PATH={BUILD}", f"-DCMAKE_C_COMPILER={compiler}")
    return work.run("cmake", "-B", "out put", *found, *options, **keywords)


def write_python_plugin(work, word):
    source = f"""
        from neverc_plugin import Plugin

        @Plugin(id="test.say", name="Say", version="1.0.0")
        class Say:
            def register(self, ctx):
                ctx.option("--say", kind="separate", value_type="string", multiplicity="append")

            def on_task_begin(self, ctx):
                print("{word}", ctx.kind, *ctx.option_values("--say"), sep="|")
    """
    work.python_plugin(source, "my plugin")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_plugins_are_built_attached_and_tracked(work, generator):
    def build():
        return work.run("cmake", "--build", "out put").stdout

    write_python_plugin(work, "first")
    configure(work, NEVERC, "-G", generator)
    output = build()
    assert output.count("native plugin ran") == 2
    assert 'first|translation_unit|one|a "b" \\ $c; d>|one\n' in output
    assert "first|link|" in output
    work.execute("out put/program")
    assert "plugin ran" not in build()

    write_python_plugin(work, "second")
    assert "second|translation_unit|" in build()
    work.write("native.c", NATIVE_PLUGIN.replace("ran", "changed"))
    assert build().count("native plugin changed") == 2
    assert "plugin changed" not in build()


def test_attaching_a_plugin_needs_neverc(work):
    write_python_plugin(work, "unused")
    message = one_line(configure(work, "cc", status=1).stderr)
    assert "neverc_use_plugin needs neverc as the C compiler" in message
    assert f"-DCMAKE_C_COMPILER={NEVERC}" in message
