"""Plugins of several kinds in CFLAGS and LDFLAGS: nothing is missed, so nothing is said."""

import pytest

from tests.support import EXAMPLES, NEVERC

PLUGINS = "checked_division trace_functions keywords ollvm/ollvm_plugin provenance crc_directive"
FILES = {
    "main.c": "int f(int), zero(void); int main(int c, char **v) { return f(2 - c) + zero(); }\n",
    "f.c": "int f(int c) { return quarter(c) - 4; }\n",
    "pch/early.h": "#include <stdio.h>\nstatic inline int quarter(int a) { return 4 / a; }\n",
    "zero.S": '.globl zero\nzero: xor %eax, %eax\nret\n.section .note.GNU-stack,"",@progbits\n',
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(app C ASM)
        include(CheckSymbolExists)
        check_symbol_exists(puts stdio.h HAVE_PUTS)
        if(NOT HAVE_PUTS)
          message(FATAL_ERROR "a check failed")
        endif()
        add_library(f f.c)
        target_precompile_headers(f PRIVATE pch/early.h)
        add_executable(app main.c zero.S)
        target_link_libraries(app f)
    """,
    "meson.build": """
        project('app', 'c')
        c = meson.get_compiler('c')
        assert(c.has_header('stdio.h') and c.has_function('puts') and c.sizeof('int') == 4)
        f = static_library('f', 'f.c', c_pch: 'pch/early.h')
        executable('app', 'main.c', 'zero.S', link_with: f)
    """,
}


@pytest.mark.parametrize(
    "configure", ["cmake -GNinja -B", pytest.param("meson setup", marks=pytest.mark.campaign)]
)
def test_checks_assembly_precompiled_headers_and_archives_are_quiet(work, configure):
    for name, text in FILES.items():
        work.write(name, text)
    flags = " ".join(["-Werror", *(f"-fplugin={EXAMPLES / name}.py" for name in PLUGINS.split())])
    env = {"CC": NEVERC, "CFLAGS": flags, "ASMFLAGS": flags, "LDFLAGS": flags}
    work.run(*configure.split(), "out", env=env)
    assert "warning" not in work.run("ninja", "-C", "out").stdout
    assert work.run(work / "out/app").stderr.count("-> quarter") == 1
    assert "early.h:2:" in work.run(work / "out/app", "x", status=None).stderr
