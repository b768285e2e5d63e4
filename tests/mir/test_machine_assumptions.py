"""After a machine edit, nothing that LLVM or the running program relies on has become false."""

import pytest

from tests.mir.machine import POINTS, build, disassemble, is_arm, machine_pass

ARM = "--target=aarch64-linux-gnu"
X86 = "--target=x86_64-linux-gnu"

LEAF = r"""
    #include <stdio.h>
    __attribute__((used)) long hits;
    volatile long seed = 42;
    __attribute__((noinline)) long leaf(long x) { volatile long y = x; return y; }
    #ifdef __x86_64__
    __asm__(".text\n.globl hook\nhook: incq hits(%rip)\nret");
    #else
    __asm__(".text\n.globl hook\nhook: adrp x16, hits\n"
            "mov x17, #1\nstr x17, [x16, :lo12:hits]\nret");
    #endif
    int main(void) { long result = leaf(seed); printf("%ld %d", result, hits > 0); }
"""


# It crashes unless the stack is aligned, and changes only the flags and XMM0.
ALIGNED = """
    void aligned(void) { volatile float __attribute__((vector_size(16))) v = {0}; hits++; }
"""


def before_load(edit):
    """A body that runs the statements before the instruction that reads the variable back."""
    return f"""
        load = [each for each in function.instructions if each.opcode in ("MOV64rm", "LDRXui")][-1]
        with function.edit() as b:
            b.position_before(load)
            {edit}
    """


STACK_USERS = {
    "text": 'b.insert_assembly("pushfq; incq hits(%rip); popfq")',
    "directives": 'b.insert_assembly("pushq $7; .cfi_adjust_cfa_offset 8; incq hits(%rip);'
    ' addq $8, %rsp; .cfi_adjust_cfa_offset -8", ["EFLAGS"])',
    "room": 'b.insert_assembly("leaq -16(%rsp), %rsp; movq $1, 8(%rsp); incq hits(%rip);'
    ' leaq 16(%rsp), %rsp", ["EFLAGS"])',
    "call": 'b.insert_assembly("call hook", ["EFLAGS"])',
    "pieces": 'for text in ("pushfq", "incq hits(%rip)", "popfq"): b.insert_assembly(text)',
    "instructions": 'b.overwrite("RSP"); b.insert("PUSH64i8", 7);'
    ' b.insert("INC64m", "RIP", 1, "NOREG", b.symbol("hits"), "NOREG"); b.insert("POP64r", "R11")',
}


@pytest.mark.parametrize("user", STACK_USERS)
@pytest.mark.parametrize(
    ("point", "level"),
    [
        ("post_isel", "-O0"),
        ("post_regalloc", "-O2"),
        ("post_prolog_epilog", "-O2"),
        ("final", "-O2"),
    ],
)
def test_the_red_zone_survives(work, point, level, user):
    plugin = machine_pass(work, point, before_load(STACK_USERS[user]), "leaf")
    build(work, X86, level, plugin, source=LEAF)
    assert work.execute() == "42 1"


@pytest.mark.parametrize("point", POINTS[:-1])
def test_the_return_address_survives_a_call(work, point):
    body = before_load('b.insert_assembly("bl hook", ["X16", "X17"])')
    build(work, ARM, "-O2", machine_pass(work, point, body, "leaf"), source=LEAF)
    assert work.execute() == "42 1"


@pytest.mark.parametrize("text", ["call aligned", "pushq %rdi; call aligned; popq %rdi"])
@pytest.mark.parametrize("point", ["post_regalloc", "preemit"])
def test_the_stack_is_aligned_for_a_c_function(work, point, text):
    body = before_load(f'b.insert_assembly("{text}", ["EFLAGS", "XMM0"])')
    build(work, X86, "-O2", machine_pass(work, point, body, "leaf"), source=LEAF + ALIGNED)
    assert work.execute() == "42 1"


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        (
            "leaq -128(%rsp), %rsp; pushq %rdi; movq 8(%rsp), %rdi; popq %rdi;"
            " leaq 128(%rsp), %rsp",
            "-O2",
        ),
        ("pushq %rdi; movq 8(%rsp), %rdi; popq %rdi", "-mno-red-zone"),
    ],
)
def test_code_that_is_safe_is_left_as_it_is(work, text, flag):
    body = before_load(f'b.insert_assembly("{text}")')
    build(work, X86, "-O2", flag, machine_pass(work, "preemit", body, "leaf"), source=LEAF)
    assert sum(line.startswith("lea") for line in disassemble(work, "leaf")) == text.count("lea")
    assert work.execute() == "42 0"


@pytest.mark.parametrize(
    ("target", "point", "text", "words"),
    [
        (
            X86,
            "preemit",
            "pushq %rdi; movq 8(%rsp), %rdi; popq %rdi",
            "put 'leaq -128(%rsp), %rsp'",
        ),
        (X86, "preemit", "movq %rdi, -8(%rsp); movq -8(%rsp), %rdi", "in the red zone"),
        (X86, "post_regalloc", "pushq %rdi", "moves the stack pointer of 'leaf' while"),
        (ARM, "preemit", "ldr x16, [sp]; bl hook", "put 'str x30, [sp, #-16]!'"),
        (ARM, "preemit", "stp x0, x1, [sp, #-16]!", "moves the stack pointer of 'leaf' while"),
    ],
)
def test_code_that_cannot_be_made_safe_is_refused(work, target, point, text, words):
    work.write("main.c", LEAF)
    plugin = machine_pass(work, point, before_load(f'b.insert_assembly("{text}")'), "leaf")
    assert words in work.neverc_error(target, "-O2", "-c", "main.c", plugin)


@pytest.mark.parametrize("edit", ["the access", "its address"])
def test_an_access_that_is_sent_elsewhere_is_ordered_there(work, target, edit):
    source = """
        #include <stdio.h>
        __attribute__((noinline)) long f(long *restrict a, long *restrict b, long x) {
          *a = x * x * x * x / 3;
          return *b + 1;
        }
        int main(void) { long a = 0, b = 5; printf("%ld", f(&a, &b, 3)); }
    """
    body = f"""
        store, load = find(function, "MOV64mr", "STRXui"), find(function, "MOV64rm", "LDRXui")
        address = store.operands[1 if arm else 0]
        with function.edit() as b:
            if "{edit}" == "the access":
                b.set_operand(load, 1, address.value)
            else:
                (copy,) = function.definitions(load.operands[1].value)
                b.set_operand(copy, 1, "X0" if arm else "RDI")
    """
    cpu = "-mcpu=cortex-a55" if is_arm(target) else "-march=atom"
    build(work, target, "-O2", cpu, machine_pass(work, "post_isel", body, "f"), source=source)
    assert work.execute() == "28"


def test_flags_are_dropped_only_when_values_change(work, target):
    source = "long f(long *p, long y) { return (*p + y) * y; }"
    printer = machine_pass(work, "post_isel", "print(function)", name="printer")
    for edit, is_kept in [
        ('b.insert("NOP" if arm else "NOOP")', True),
        ('b.set_operand(function.instructions[0], 1, "X0" if arm else "RDI")', False),
    ]:
        body = f"with function.edit() as b: b.position_at_end(function.blocks[0]); {edit}"
        plugin = machine_pass(work, "post_isel", body)
        text = build(work, target, "-O2", "-c", plugin, printer, source=source).stdout
        assert [" nsw " in text, "%ir." in text, "!tbaa" in text] == [is_kept] * 3


def test_callers_do_not_rely_on_what_a_function_left_alone_before_its_edit(work):
    source = """
        #include <stdio.h>
        volatile long seed = 3;
        __attribute__((noinline)) static long inner(long x) { return x + 1; }
        int main(void) { long a = seed, b = seed; printf("%ld", inner(seed) + a * b); }
    """
    body = """
        with function.edit() as b:
            b.position_at_end(function.blocks[0])
            for name in function.instructions[-1].free_registers("GR32"):
                b.insert("MOV32ri", name, 0)
    """
    plugin = machine_pass(work, "final", body, "inner")
    build(work, X86, "-O2", "-mllvm", "-enable-ipra", plugin, source=source)
    assert work.execute() == "13"


def test_a_call_cannot_be_sent_to_another_convention(work, target):
    source = """
        __attribute__((preserve_most)) void careful(void);
        int f(void) { careful(); return 1; }
    """
    body = """
        call = next(each for each in function.instructions if each.is_call)
        with function.edit() as b:
            refused("another calling convention", b.set_operand, call, 0, b.symbol("puts"))
    """
    build(work, target, "-O2", "-c", machine_pass(work, "preemit", body), source=source)


@pytest.mark.parametrize(
    ("point", "flags", "count"),
    [
        ("preemit", f"{X86} -fpatchable-function-entry=1", 1),
        ("final", f"{X86} -fpatchable-function-entry=3,1 -fcf-protection", 2),
        ("final", f"{X86} -pg -mfentry -fcf-protection", 2),
        ("preemit", f"{X86} -fxray-instrument -fxray-instruction-threshold=1", 2),
        ("preemit", f"{ARM} -fpatchable-function-entry=2 -mbranch-protection=bti", 3),
    ],
)
def test_entry_code_stays_first(work, point, flags, count):
    body = """
        with function.edit() as b:
            b.position_at_start(function.blocks[0])
            b.insert_assembly("brk #7" if arm else "int3")
            for each in function.instructions:
                if each.opcode.startswith(("PATCHABLE_FUNCTION_ENTER", "ENDBR")):
                    refused("instead", b.erase, each)
    """
    options = [*flags.split(), "-O2", "-c"]
    build(work, *options, machine_pass(work, point, body), source="int f(int x) { return x + 1; }")
    work.clang(*options, "main.c", "-o", "clang.o")
    ours, theirs = (disassemble(work, "f", name) for name in ("main.o", "clang.o"))
    assert ours[:count] == theirs[:count]


def test_nothing_comes_between_a_kcfi_check_and_its_call(work):
    body = """
        call = next(each for each in function.instructions if each.is_call)
        with function.edit() as b:
            refused("turn its option off", b.erase, call.previous)
            refused("KCFI has checked", b.set_operand, call, 0, "RSI")
            b.position_before(call)
            assert b.insert("NOOP").next.opcode == "KCFI_CHECK"
    """
    plugin = machine_pass(work, "final", body)
    source = "int f(int (*p)(void)) { return p() + 1; }"
    build(work, X86, "-O2", "-c", "-fsanitize=kcfi", plugin, source=source)


@pytest.mark.parametrize("registration", ["", "ctx.keep_symbols_open()"])
def test_symbols_that_were_optimised_for_their_uses(work, registration):
    source = """
        #include <stdio.h>
        static int mode;
        void set(int on) { mode = on ? 5 : 0; }
        __attribute__((noinline)) static int scale(int factor, int x) { return factor * x; }
        int sum(int factor, int x) { return factor + x; }
        int main(int count) { int scaled = scale(3, count); printf("%d %d", scaled, mode); }
    """
    methods = """
        def run(self, frame, function):
            call = next(each for each in function.instructions if each.callee == "scale")
            with function.edit() as b:
                b.position_before(call)
                mode = ("RIP", 1, "NOREG", b.symbol("mode"), "NOREG")
                for edit in (lambda: b.set_operand(call, 0, b.symbol("sum")),
                             lambda: b.insert("MOV8mi", *mode, 7)):
                    try:
                        edit()
                    except NevercError as error:
                        print("refused" if "keep_symbols_open" in str(error) else error)
    """
    register = (
        f"ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=self.run, only='main'); {registration}"
    )
    plugin = work.plugin(register, methods, header="from neverc_plugin import NevercError")
    work.write("main.c", source)
    refusals = work.neverc(X86, "-O2", "-w", "main.c", plugin).stdout.split()
    assert (refusals, work.execute()) == (([], "4 7") if registration else (["refused"] * 2, "3 0"))
