"""Late calls and writes to static symbols, which LLVM has optimised for the uses that it saw."""

import pytest

PROGRAM = """
int printf(const char *, ...);
static int level = 1;
static int table[4];
__attribute__((noinline)) static int scale(unsigned x) { return x < 10 ? x * 2 : -1; }
__attribute__((noinline)) int is_low(void) { return level < 3 && level != 1; }
int main(int count, char **words) {
  level = count & 3 ? 2 : 0;
  table[count & 3] = 5;
  printf("%d ", scale(count & 7));
  printf("%d %d", is_low(), table[1]);
}
"""
ADDITIONS = {
    "scale": 'b.call(module.function("printf"), b.string("%d "), b.call(target, 50))',
    "level": "b.store(b.constant('i32', 7), target)",
    "table": "b.store(b.constant('i32', 7), b.offset_address(target, 4))",
}


def late_pass(work, name, edit, *, keep=False):
    return work.plugin(
        f"""
        def find(module):
            return module.function("{name}") or module.variable("{name}")

        @ctx.module_pass(phases.IR_PASS_PRE_OPT)
        def early(frame, module):
            if {keep}:
                with module.edit() as b:
                    b.keep(find(module))

        @ctx.module_pass(phases.IR_PASS_POST_OPT)
        def late(frame, module):
            main, target = module.function("main"), find(module)
            first, *_, last = [call for call in main.find("call") if call.callee.name == "printf"]
            with module.edit() as b:
                b.position_after(first)
                {edit}
        """
    )


@pytest.mark.parametrize("name", ADDITIONS)
def test_one_more_use_is_an_error(work, name):
    work.write("main.c", PROGRAM)
    error = work.neverc_error(late_pass(work, name, ADDITIONS[name]), "-O2", "main.c")
    assert f"to '{name}', which LLVM has already optimised" in error


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(
    ("name", "printed"), [("scale", "2 -1 1 5"), ("level", "2 0 5"), ("table", "2 1 7")]
)
def test_it_works_without_optimisation_or_with_keep(work, name, printed, level):
    plugin = late_pass(work, name, ADDITIONS[name], keep=level == "-O2")
    assert work.compile_and_run(PROGRAM, plugin, level) == printed


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("scale", "b.replace(use, b.call(target, *use.arguments))"),
        ("scale", "b.set_operand(use, 1, b.clone_function(target, 'twin'))"),
        ("level", "b.store(use.operands[0], target, flags='volatile'); b.erase(use)"),
    ],
)
def test_a_use_can_be_replaced(work, name, edit):
    find = "use = next(each for each in target.users if each.opcode != 'load')"
    plugin = late_pass(work, name, f"{find}; b.position_before(use); {edit}")
    assert work.compile_and_run(PROGRAM, plugin, "-O2") == "2 1 5"
