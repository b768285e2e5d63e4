"""IR edits inside the exception handlers of Windows and WebAssembly."""

import re

import pytest

from tests.support import EXAMPLES

MSVC = "--target=x86_64-pc-windows-msvc"
OLLVM = (
    f"-fplugin={EXAMPLES / 'ollvm/ollvm_plugin.py'}",
    "--ollvm-sub",
    "--ollvm-bcf",
    "--ollvm-fla",
)

# Nested handlers with branches and loops, and values that differ with the call that throws.
CATCHES = """
extern "C" void may_throw(int), in_handler(int), in_cleanup(int), after(int);
struct Guard { int n; ~Guard() { for (int i = 0; i < n; i++) in_cleanup(i); } };
extern "C" void run(int n) {
  int step = 1;
  try {
    may_throw(n);
    step = n + 2;
    may_throw(n - 1);
    step *= 3;
    Guard guard{n};
    may_throw(n - 2);
  } catch (int) {
    for (int i = 0; i < n; i++) {
      try { may_throw(i); step += 5; may_throw(i - 1); } catch (...) { in_handler(step++); }
    }
    in_handler(step);
  } catch (...) {
    if (n & 1) in_handler(-step);
  }
  after(step);
}
"""
STRUCTURED = """
void may_throw(int), in_handler(int), in_cleanup(int), after(int);
void run(int n) {
  int step = 1;
  __try {
    may_throw(n);
    step = n + 2;
    __try { may_throw(n - 1); } __finally { in_cleanup(step); }
  } __except (step > 0) {
    if (n & 1) in_handler(step); else in_handler(-step);
  }
  after(step);
}
"""
SOURCES = {"catches.cpp": CATCHES, "structured.c": STRUCTURED}

EDITS = {
    "calls": """
        for call in function.calls:
            if call.callee and not call.callee.is_intrinsic:
                b.position_before(call)
                b.call(hook)
    """,
    "blocks": """
        for block in function.blocks:
            b.position_at_start(block)
            b.call(hook)
    """,
    "new_blocks": """
        for jump in function.find("br", "catchret"):
            block = b.split_edge(jump, 0)
            b.position_at_start(block)
            b.call(hook)
    """,
    "split_and_demote": """
        for block in function.blocks:
            if block.first_insertion_point.opcode != "catchswitch":
                b.position_at_start(b.split(block.first_insertion_point))
                b.call(hook)
        b.demote_all(function)
        assert not function.find("phi")
    """,
    "shared_failure": """
        b.position_at_end(failure := b.add_block())
        number = b.phi("i32")
        b.call(b.declare_function("in_handler", "void (i32)"), number)
        b.call(hook)
        b.unreachable()
        flag = b.add_variable("flag_of_" + function.name, "i1")
        for i, jump in enumerate(function.find("br", "catchret", "ret")):
            head = jump.block
            tail = b.split(jump)
            b.position_before(old := head.terminator)
            b.cond_br(b.load("i1", flag, "volatile"), failure, tail)
            b.erase(old)
            b.add_incoming(number, i, head)
    """,
    "clones": """
        b.position_at_start(function.blocks[0])
        first = b.call(hook)
        for pad in function.find("catchpad", "cleanuppad"):
            b.position_after(pad)
            b.clone(first)
    """,
}


def editor(work, edit, phase="IR_PASS_POST_OPT"):
    method = f"""
def edit(self, frame, function):
    with function.edit() as b:
        hook = b.declare_function("hook", "void ()")
{edit}"""
    return work.plugin(f"ctx.function_pass(phases.{phase}, fn=self.edit)", method)


def flags_for(work, edit):
    return OLLVM if edit == "ollvm" else (editor(work, EDITS[edit]),)


def calls(work, *arguments):
    text = work.neverc("-S", "-o", "-", *arguments).stdout
    return sorted(re.findall(r"^\s+(?:callq?|jmp|bl?)\s+(in_\w+|hook)", text, re.MULTILINE))


@pytest.mark.parametrize("edit", [*EDITS, "ollvm"])
@pytest.mark.parametrize(
    ("source", "flags"),
    [
        ("catches.cpp", (MSVC,)),
        ("structured.c", ("--target=aarch64-pc-windows-msvc",)),
        ("catches.cpp", ("--target=wasm32-wasip1", "-fwasm-exceptions")),
    ],
    ids=["x86_64", "aarch64", "wasm32"],
)
def test_handlers_keep_their_code(work, source, flags, edit):
    work.write(source, SOURCES[source])
    edited = calls(work, *flags, "-O1", source, *flags_for(work, edit))
    assert {"in_handler", "in_cleanup"} <= set(edited)
    assert "hook" in edited or edit == "ollvm"


def test_a_jump_out_of_a_handler_is_refused(work):
    work.write("catches.cpp", CATCHES)
    plugin = editor(
        work,
        """
        b.position_at_end(shared := b.add_block())
        b.ret()
        for jump in function.find("br"):
            if dict(function.funclets).get(jump.block) and not jump.successors[0].phis:
                b.set_successor(jump, 0, shared)
        """,
        "IR_PASS_PRE_OPT",
    )
    assert "exception handler" in work.neverc_error(MSVC, "-c", "catches.cpp", plugin)


# Wine has the handlers of both kinds, so no library of Microsoft's is needed.
IMPORTS = """
LIBRARY vcruntime140.dll
EXPORTS __CxxFrameHandler3 __C_specific_handler _CxxThrowException __std_terminate
"""
DRIVER = """
extern "C" {
int printf(const char *, ...);
void exit(int), run(int);
void *type_info_methods asm("??_7type_info@@6B@");
void may_throw(int n) { if (n == 0) throw 1; if (n == 5) throw 1.0f; }
void hook() {}
void in_handler(int n) { printf("handler %d\\n", n); }
void in_cleanup(int n) { printf("cleanup %d\\n", n); }
void after(int n) { printf("after %d\\n", n); }
void start() { for (int n = 0; n < 9; n++) run(n); exit(0); }
int _fltused;
}
"""


@pytest.mark.campaign
@pytest.mark.parametrize("edit", [*EDITS, "ollvm"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("source", SOURCES)
def test_handlers_run_as_before(work, run_windows, source, level, edit):
    work.write(source, SOURCES[source])
    work.write("driver.cpp", DRIVER)
    work.clang(MSVC, "-c", "driver.cpp")
    work.run(
        "llvm-dlltool-22", "-m", "i386:x86-64", "-d", work.write("a.def", IMPORTS), "-l", "a.lib"
    )
    libraries = "a.lib", "/usr/x86_64-w64-mingw32/lib/libmsvcrt.a"
    link = MSVC, level, "-nostdlib", "-Wl,-entry:start,-subsystem:console", "driver.o", *libraries
    work.clang("-fuse-ld=lld", *link, source, "-o", "expected.exe")
    work.neverc(*link, source, *flags_for(work, edit))
    expected = run_windows(work, "expected.exe")
    assert "handler" in expected
    assert run_windows(work) == expected
