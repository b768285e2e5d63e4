"""Inlining one call, and outlining a region. The random edits of test_transactions.py undo both."""

import pytest

from tests.ir.scripts import module_pass, run_program, run_script

PROGRAM = r"""
    #include <stdio.h>
    struct big { long a[8]; };
    #define APART __attribute__((noinline))
    APART long sum(struct big copy) { copy.a[0] += 100; return copy.a[0] + copy.a[7]; }
    APART int scratch(int n) { volatile char room[n]; room[0] = 3; return room[0]; }
    APART int find(const char *restrict s, int c) {
      for (int i = 0; s[i]; i++)
        if (s[i] == c)
          return i;
      return -1;
    }
    int main(int argc, char **) {
      struct big value = {{argc, [7] = 5}};
      long total = 0;
      for (int i = 0; i < 2000; i++)
        total += sum(value) + scratch(20000 * argc) + find("needle", "dxe"[i % 3]);
      printf("%ld %ld", total, value.a[0]);
    }
"""
THROWING = r"""
    #include <stdio.h>
    struct Loud { int n; ~Loud() { printf("~%d ", n); } };
    [[gnu::noinline]] void raise(int n) { if (n == 1) throw n; if (n == 2) throw 2.0; }
    [[gnu::noinline]] int inner(int n) {
      Loud guard{n};
      try { raise(n); } catch (double) { return -2; }
      return 10;
    }
    [[gnu::noinline]] int plain(int n) { return inner(n) + 1; }
    int main() {
      for (volatile int n = 0; n < 3; n = n + 1) {
        int stage = 1;
        try { Loud guard{7}; printf("%d ", inner(0)); stage = 2; printf("%d ", plain(n)); }
        catch (int) { printf("caught at %d ", stage); }
      }
    }
"""
INLINE_ALL = """
    with module.edit() as b:
        for function in module.functions:
            for call in function.calls:
                if call.callee and call.callee.linkage == "external" and call.callee.blocks:
                    assert all(block.function == function for block in b.inline(call))
"""
# Each region is all that one block dominates, the innermost first.
OUTLINE_ALL = """
    from neverc_plugin.ffi import NevercError
    made = 0
    for function in [each for each in module.functions if each.blocks]:
        for first in reversed(function.blocks[1:]):
            if first.function != function or not first.is_reachable:
                continue
            rest = [each for each in function.blocks if each.is_reachable and first.dominates(each)]
            with module.edit() as b:
                try:
                    call = b.outline([first, *rest])
                except NevercError as error:
                    assert "argument 'blocks'" in str(error), error
                    continue
            assert (call.function, first.function) == (function, call.callee)
            made += 1
    assert made
"""
SETTINGS = [
    ("IR_PASS_PRE_OPT", "-O0 -g"),
    ("IR_PASS_PRE_OPT", "-O2"),
    ("IR_PASS_POST_OPT", "-O2 -g"),
]
CHECKED = ("-fverify-intermediate-code", "-w")


@pytest.mark.parametrize(("phase", "flags"), SETTINGS)
@pytest.mark.parametrize("script", [INLINE_ALL, OUTLINE_ALL], ids=["inline", "outline"])
@pytest.mark.parametrize(
    ("name", "source"), [("a.c", PROGRAM), ("a.cpp", THROWING)], ids=["c", "exceptions"]
)
def test_the_program_does_the_same(work, name, source, script, phase, flags):
    common = (work.write(name, source), *flags.split(), *CHECKED, "-lstdc++")
    work.clang(*common, "-o", "reference")
    work.neverc(module_pass(work, script, phase), *common)
    assert work.execute() == work.execute("reference")
    if "-g" in flags:
        work.run("llvm-dwarfdump-22", "--verify", "a.out")


def test_inlining_leaves_no_call_and_tells_the_debugger(work):
    ir = run_script(work, PROGRAM, INLINE_ALL, "-g", name="in.c")
    main = ir[ir.index("@main(") :].partition("\n}")[0]
    assert not any(f"@{name}(" in main for name in ("sum", "scratch", "find"))
    assert "inlinedAt:" in ir


def test_a_function_pass_can_inline(work):
    plugin = work.plugin(
        "ctx.function_pass(phases.IR_PASS_CGSCC_LATE, fn=self.run)",
        """
        def run(self, frame, function):
            with function.edit() as b:
                for call in function.calls:
                    if call.callee and call.callee.blocks and call.callee.linkage == "external":
                        b.inline(call)
        """,
    )
    expected = work.compile_and_run(PROGRAM, "-w")
    assert work.compile_and_run(PROGRAM, "-O2", plugin, *CHECKED) == expected
    assert "call i32 @find" not in work.ir(PROGRAM, "-O2", "-w", plugin)


OVERFLOWING = """
    int printf(const char *, ...);
    int grows(int x) { return x > 5 ? x + 0 * printf("") + 1 > x : 2; }
    int main(int argc, char **) { printf("%d", grows(argc * 0 + 10)); }
"""


@pytest.mark.parametrize(
    "move",
    ["b.inline(grows.call_sites[0])", "b.outline([add.block])"],
    ids=["inline", "outline"],
)
def test_promises_that_an_edit_has_broken_do_not_travel(work, move):
    script = f"""
        grows = module.function("grows")
        add = grows.find("add")[-1]
        with module.edit() as b:
            b.set_operand(add, 1, 2**31 - 1)
            {move}
    """
    assert run_program(work, OVERFLOWING, script, "-O2", "-w") == "0"


def test_calls_that_cannot_be_inlined_are_refused(work):
    source = """
        int outside(void);
        __attribute__((weak)) int weak(void) { return 1; }
        __attribute__((target("avx2"))) int wide(void) { return 2; }
        int again(int n) { return n ? again(n - 1) : 0; }
        int jumps(int n) { void *to = &&end; goto *to; end: return n; }
        int caller(void) { return outside() + weak() + wide() + again(1) + jumps(1); }
    """
    script = """
        reasons = ["a body", "another definition", "processors", "recursive", "blockaddress"]
        before = str(module)
        with module.edit() as b:
            for call, reason in zip(module.function("caller").calls, reasons, strict=True):
                with refused(reason):
                    b.inline(call)
        assert str(module) == before
    """
    run_script(work, source, script, name="in.c")


def test_regions_that_cannot_be_outlined_are_refused(work):
    source = """
        declare i32 @setjmp(ptr) returns_twice
        define void @f(i1 %c, ptr %p) {
        entry:
          br i1 %c, label %left, label %right
        left:
          br label %right
        right:
          %twice = call i32 @setjmp(ptr %p)
          ret void
        }
    """
    script = """
        f = module.function("f")
        entry, left, right = f.blocks
        with module.edit() as b:
            for blocks, reason in [
                ([], "at least one"),
                ([entry], "`split` it first"),
                ([left, right], "also entered at"),
                ([right], "depends on its function's frame"),
            ]:
                with refused(reason):
                    b.outline(blocks)
            assert b.outline([left], "f").callee.name.startswith("f.")
        with f.edit() as b, refused("edit the module"):
            b.outline([right])
    """
    run_script(work, source, script)
