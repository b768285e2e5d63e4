"""Running out of memory or threads is an error, and a walk does not bring it about."""

import os
import resource
import subprocess

import pytest

from tests.support import NEVERC

ADDRESS_SPACE = 600 << 20


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


def assert_clean_failure(work, messages, resource_name):
    assert f"neverc: error: out of {resource_name}\n" in messages
    assert "crash" not in messages
    assert not {name for name in work.files() if name.endswith((".o", ".out", ".tmp"))}


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.s", ".fill 0x7fffffff, 8, 1\n"), ("a.c", "char data[1 << 28] = {[(1 << 28) - 1] = 1};\n")],
)
def test_llvm_runs_out_of_memory(work, name, text):
    work.write(name, text)
    assert_clean_failure(work, work.neverc_error("-c", name, preexec_fn=limit_memory), "memory")


def test_the_host_runs_out_of_memory(work):
    work.write("a.c", "int x;")
    plugin = work.plugin("ctx.virtual_file('big.h', bytes(200 << 20))")
    messages = work.neverc_error(plugin, "-c", "a.c", preexec_fn=limit_memory)
    assert_clean_failure(work, messages, "memory")
    assert "inside plugin 'test.plugin', at register" in messages


def test_python_can_still_catch_it(work):
    work.write("a.c", "int x;")
    plugin = work.plugin("try: bytearray(2 << 30)\nexcept MemoryError: print('caught')")
    assert work.neverc(plugin, "-c", "a.c", preexec_fn=limit_memory).stdout == "caught\n"


def test_no_thread_can_start(work):
    # A thread's stack is as large as the limit on the main one.
    def limit():
        limit_memory()
        resource.setrlimit(resource.RLIMIT_STACK, (ADDRESS_SPACE, ADDRESS_SPACE))

    work.write("a.c", "int main(void) { return 0; }")
    messages = work.neverc_error("a.c", "-Wl,--threads=2", preexec_fn=limit)
    assert_clean_failure(work, messages, "threads")
    assert "cannot start a thread" in work.neverc_error(work.plugin(), "a.c", preexec_fn=limit)


WALKER = """
    def look(frame, call):
        print(call.parent.kind, len(frame.unit.walk("CallExpr")))

    ctx.ast_visitor("CallExpr", fn=look)
    ctx.match("callExpr()", fn=lambda frame, match: print("matched"))
    ctx.ast_editor("CallExpr", fn=lambda frame, call: None)
    ctx.observer(phases.SEMA_RECORD_LAYOUT, fn=lambda frame: None)
"""


def test_a_walk_takes_no_memory_for_each_element(work):
    def peak_kilobytes(plugin):
        command = [NEVERC, plugin, "-fsyntax-only", work / "a.c"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as compiler:
            return compiler.stdout.read(), os.wait4(compiler.pid, 0)[2].ru_maxrss

    work.write("a.c", f"char data[] = {{{'1,' * 1_000_000}}};\nint f(void) {{ return f(); }}\n")
    _, idle = peak_kilobytes(work.plugin(name="idle"))
    printed, walking = peak_kilobytes(work.plugin(WALKER))
    assert printed == b"ReturnStmt 1\nmatched\n"
    # One pointer for each element would be 7,800.
    assert walking - idle < 6000


def test_the_elements_of_a_long_list_have_their_parents(work):
    work.write("a.c", f"int x, y, *p[][2] = {{{'{&x, 0},' * 100} [200] = {{&y}}}};\n")
    plugin = work.plugin(
        """
        @ctx.ast_visitor("DeclRefExpr")
        def look(frame, use):
            print(use.name, use.parent.parent.kind, use.ancestor("VarDecl").name)
        """
    )
    lines = work.neverc(plugin, "-fsyntax-only", "a.c").stdout.splitlines()
    assert lines == ["x InitListExpr p"] * 100 + ["y InitListExpr p"]
