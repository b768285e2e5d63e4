"""The guards around the seams fire. A library of a few lines stands in for LLVM."""

import re
import sys

import pytest

from tests.support import CLANG, ROOT

PROJECT = f"""
    cmake_minimum_required(VERSION 3.25)
    # Trying the compiler out would take longer than the test.
    set(CMAKE_CXX_COMPILER_FORCED ON)
    project(guarded CXX)
    set(NEVERC_ROOT "{ROOT}")
    set(NEVERC_LLVM_ROOT "${{CMAKE_SOURCE_DIR}}/llvm")
    set(NEVERC_SCRIPT_PYTHON "{sys.executable}")
    option(NEVERC_ENABLE_PYTHON_PLUGINS "" ON)
    include("{ROOT}/neverc/cmake/Seams.cmake")

    add_compile_options(-ffunction-sections "-I{ROOT}/llvm")
    add_library(stock STATIC callee.cpp caller.cpp unused.cpp)
    add_library(wrappers OBJECT wrappers.cpp)
    add_executable(program main.cpp)
    target_link_libraries(program PRIVATE wrappers stock)
    target_link_options(program PRIVATE -fuse-ld=lld LINKER:--gc-sections)
    neverc_link_wrappers(program wrappers)
    neverc_check_llvm_release("${{CMAKE_SOURCE_DIR}}/test_phases.py" program)
"""
SOURCES = {
    "callee.cpp": "int work(int x) { return x; }",
    "caller.cpp": "int work(int);\nint run() { return work(1); }",
    "unused.cpp": "int work(int);\nint unused() { return work(2); }",
    "main.cpp": "int run();\nint main() { return run(); }",
    "wrappers.cpp": """
        #include "driver/wrap.h"
        NEVERC_WRAP(int, Work, "_Z4worki", int X) { return realWork(X) - 1; }
    """,
}


def configure(work, release, *options, **keywords):
    work.write("CMakeLists.txt", PROJECT)
    for name, text in SOURCES.items():
        work.write(name, text)
    work.write("llvm/bin/llvm-config", f"#!/bin/sh\necho {release}\n").chmod(0o755)
    for tool in ("llvm-nm", "llvm-cxxfilt"):
        if not (link := work / "llvm/bin" / tool).exists():
            link.symlink_to(work.run(CLANG, f"-print-prog-name={tool}").stdout.strip())
    compiler = CLANG.replace("clang", "clang++")
    command = ["cmake", "-S.", "-Bbuild", "-GNinja", f"-DCMAKE_CXX_COMPILER={compiler}"]
    return work.run(*command, *options, **keywords)


def build_errors(work):
    return work.run("ninja", "-Cbuild", status=1).stdout


def test_a_wrapper_that_would_never_run_fails_the_build(work):
    said = configure(work, "1.0", "-DNEVERC_ACCEPTED_LLVM_RELEASE=1.0").stdout
    assert "LLVM 1.0; the tested releases are 22." in said
    work.run("ninja", "-Cbuild")
    assert work.execute("build/program") == ""

    # The function is inlined into its caller, and only a member that is not linked calls it.
    work.write("caller.cpp", "int run() { return 1; }")
    for _ in range(2):
        assert "nothing that it links from LLVM calls them:\nwork(int)\n" in build_errors(work)

    for name in ("callee.cpp", "caller.cpp"):
        work.write(name, SOURCES[name].replace("work(int", "work(long"))
    assert re.search(r"undefined symbol: .*work", build_errors(work))


def test_an_untested_release_has_to_pass_the_conformance_tests(work):
    warning = " ".join(configure(work, "99.1.0").stderr.split())
    assert "LLVM 99.1.0 is not among the tested releases (22." in warning
    assert (work / "build/untested-llvm").exists()
    test = """
        import os, subprocess
        def test_phases():
            assert subprocess.call(os.environ["NEVERC_BUILD_DIR"] + "/program") == {}
    """
    work.write("test_phases.py", test.format(1))
    assert "1 failed" in build_errors(work)
    work.write("test_phases.py", test.format(0))
    assert "1 passed" in work.run("ninja", "-Cbuild").stdout
    assert "no work to do" in work.run("ninja", "-Cbuild").stdout

    refused = configure(work, "99.1.0", "-DNEVERC_ENABLE_PYTHON_PLUGINS=OFF", status=1)
    assert "-DNEVERC_ACCEPTED_LLVM_RELEASE=99.1.0" in refused.stderr


@pytest.mark.parametrize(("members", "verdict"), [("", "7"), ("long Added = 0;", "grown")])
def test_a_class_that_has_grown_is_noticed(work, members, verdict):
    source = f"""
        #include "link/opaque_class.h"
        #include <cstdio>
        #include <new>
        struct Base {{ long Value = 7; }};
        struct Hidden : Base {{ {members} }};
        int main() {{
          const neverc::OpaqueObject<Base> Object([](void *Self) {{ new (Self) Hidden; }});
          Object.get() ? printf("%ld", Object.get()->Value) : printf("grown");
        }}
    """
    work.clang("--driver-mode=g++", f"-I{ROOT / 'llvm'}", work.write("main.cpp", source))
    assert work.execute() == verdict


def test_z3_is_left_out(work):
    work.write("in.c", "int load(int *p) { return *p; }")
    errors = work.neverc_error("--analyze", "-Xclang", "-analyzer-constraints=z3", "in.c")
    assert "neverc is built without Z3" in errors
