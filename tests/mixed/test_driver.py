"""neverc++ is clang++, by itself and in build systems."""

import pytest

from tests.build.helpers import one_line
from tests.mixed.helpers import CLANGXX, NEVERCXX, PRINTS, copy_project
from tests.support import AARCH64, BUILD, NEVERC, RESOURCE_DIR

SOURCES = ("main.cpp", "shapes.cpp", "util.o")


@pytest.mark.parametrize("flags", [("-O2", "-g"), ("-O1", "-flto=thin")])
def test_the_program_is_clangs(work, flags):
    copy_project(work)
    work.neverc("-fexceptions", "-c", "util.c")
    work.run(
        CLANGXX, "-fuse-ld=lld", "-resource-dir", RESOURCE_DIR, *flags, *SOURCES, "-o", "clang"
    )
    work.run(NEVERCXX, *flags, *SOURCES)
    assert work.read_bytes("a.out") == work.read_bytes("clang")
    assert work.execute() == PRINTS


@pytest.mark.parametrize("name", ["neverc++", "c++", "g++", "clang++-22"])
def test_any_name_with_two_pluses_links_the_library(work, name):
    (work / name).symlink_to(NEVERC)
    work.write("a.cpp", "int main() { try { throw 7; } catch (int n) { return n - 7; } }")
    work.run(work / name, "a.cpp")
    work.execute()
    assert "undefined symbol: __cxa_" in work.neverc_error("a.cpp")


def test_the_name_can_give_the_target_too(work):
    (work / f"{AARCH64}-neverc++").symlink_to(NEVERC)
    work.write("a.c", "int f(int x) { return x; }")
    text = work.run(work / f"{AARCH64}-neverc++", "-S", "-emit-llvm", "a.c", "-o", "-").stdout
    assert '"aarch64-unknown-linux-gnu"' in text
    assert "@_Z1fi(" in text


CMAKE_PROJECT = """
    cmake_minimum_required(VERSION 3.20)
    project(mixed C CXX)
    find_package(NeverC 0.1 REQUIRED)
    add_executable(program main.cpp shapes.cpp util.c)
    target_compile_options(program PRIVATE -O1 -fexceptions)
    neverc_use_plugin(program everywhere.py)
    neverc_use_plugin(program ${{NeverC_PREFIX}}/pluginsdk/python/examples/ollvm/ollvm_plugin.py
      --ollvm-fla --ollvm-bcf)
    neverc_use_plugin(program checker.py C_ONLY)
    set_target_properties(program PROPERTIES INTERPROCEDURAL_OPTIMIZATION {lto})
"""


def write_reporter(work, name, word):
    hook = f"""
        def on_task_begin(self, ctx):
            if ctx.kind != "lto":
                print("{word}:", ctx.task_name.rpartition("/")[2])
    """
    work.plugin(methods=hook, name=name)


def configure(work, cxx, lto="OFF", **options):
    copy_project(work)
    work.write("CMakeLists.txt", CMAKE_PROJECT.format(lto=lto))
    write_reporter(work, "everywhere", "first")
    write_reporter(work, "checker", "checker")
    compilers = (f"-DCMAKE_C_COMPILER={NEVERC}", f"-DCMAKE_CXX_COMPILER={cxx}")
    return work.run(
        "cmake", "-GNinja", "-Bout", f"-DCMAKE_PREFIX_PATH={BUILD}", *compilers, **options
    )


@pytest.mark.parametrize("lto", ["OFF", "ON"])
def test_cmake_attaches_plugins_to_both_languages(work, lto):
    def seen_by(word, output):
        return {line.split()[1] for line in output.splitlines() if line.startswith(f"{word}:")}

    configure(work, NEVERCXX, lto)
    output = work.run("cmake", "--build", "out").stdout
    assert seen_by("first", output) == {"main.cpp", "shapes.cpp", "util.c", "program"}
    assert seen_by("checker", output) == {"util.c", "program"}
    assert work.execute("out/program") == PRINTS
    write_reporter(work, "everywhere", "second")
    assert len(seen_by("second", work.run("cmake", "--build", "out").stdout)) == 4


def test_cmake_does_not_leave_files_to_another_compiler(work):
    message = one_line(configure(work, CLANGXX, status=1).stderr)
    assert "Add C_ONLY" in message
    assert f"-DCMAKE_CXX_COMPILER={NEVERCXX}" in message
