"""How each ELF target passes values: TARGET_ABI, assigned registers, and calls made in IR."""

import random
import re

import pytest

from tests.support.probes import notes, probe
from tests.support.targets import on_targets
from tests.targets.programs import VERIFY, check_workout, pick

TYPES = """
    typedef struct { float a, b, c; } floats;
    typedef struct { double a, b; } doubles;
    typedef struct { float a; int b; } mixed;
    typedef struct { int a, b, c; } ints;
    typedef struct { long long a; int b; } wide;
    typedef struct { char a[3]; } bytes;
    typedef struct { int a[20]; } large;
    typedef long long llong;
    typedef long double ldouble;
"""
NAMES = """
    char short int int llong float float double double ldouble
    floats doubles mixed ints wide bytes large
"""


def passing_in(body):
    """The registers that a selected function finds live, and the offsets of its stack arguments."""
    live = body.partition("\nliveins:")[2].partition("frameInfo:")[0]
    fixed = body.partition("\nfixedStack:")[2].partition("\nstack:")[0]
    registers = {name.upper() for name in re.findall(r"reg: '\$(\w+)'", live)}
    return registers, {int(offset) for offset in re.findall(r"offset: (-?\d+)", fixed)}


def check_signatures(work, *flags):
    """Each function uses one parameter, so the back end shows where that one arrives."""
    choose, source, used = random.Random(1), TYPES, {}
    for number in range(150):
        types = choose.choices(NAMES.split(), k=choose.randint(1, 12))
        used[f"f{number}"] = index = choose.randrange(len(types))
        parameters = ", ".join(f"{each} p{place}" for place, each in enumerate(types))
        result = choose.choice(["void", "void", "large"])
        ending = "" if result == "void" else "__builtin_trap();"
        source += f"{types[index]} v{number}; {result} f{number}({parameters}) {{"
        source += f' v{number} = p{index}; __asm__ volatile("" ::: "memory"); {ending} }}\n'
    work.write("main.c", source)
    work.clang("-O1", *flags, "-S", "-mllvm", "-stop-after=finalize-isel", "main.c", "-o", "mir")
    bodies = {body.split()[0]: body for body in work.read("mir").split("\nname:")[1:]}
    method = f"""
        def see(self, frame, function):
            target = frame.target
            passing = target.signature(function.type).parameters[{used}[function.name]]
            parts = [[name, *target.register(name).parts] for name in passing.registers]
            note(function.name, parts, passing.stack_offset)
    """
    plugin = probe(work, 'ctx.ast_visitor("FunctionDecl", fn=self.see)', method)
    seen = notes(work.neverc(*flags, "-fsyntax-only", "main.c", plugin))
    assert len(seen) == len(used)
    for name, parts, offset in seen:
        registers, offsets = passing_in(bodies[name])
        # The address of a result in memory may be live too.
        assert all(registers & set(each) for each in parts), (name, parts, registers)
        assert len(registers) <= len(parts) + 1 or min(offsets, default=0) < 0, name
        if offset >= 0 and not parts:
            assert offset in offsets, (name, offset, offsets)


@on_targets("i386", "arm", "riscv64")
def test_signatures_agree_with_the_back_end(cross):
    check_signatures(cross)


@pytest.mark.campaign
@pytest.mark.parametrize(
    "flags",
    [
        "--target=i686-linux-gnu -mregparm=3",
        "--target=armv7a-linux-androideabi24",
        "--target=arm-none-eabi -mcpu=cortex-m4 -mfloat-abi=hard",
        "--target=riscv32-unknown-elf -march=rv32imafc -mabi=ilp32f",
        "--target=riscv32-unknown-elf -march=rv32gc -mabi=ilp32d",
        "--target=riscv32-unknown-elf -march=rv32e -mabi=ilp32e",
        "--target=riscv64-unknown-elf -march=rv64gc -mabi=lp64",
    ],
)
def test_signatures_of_other_abis(work, flags):
    check_signatures(work, *flags.split())


@on_targets("thumb2", "riscv64")
def test_arguments_move_to_any_assignable_register(cross):
    candidates = pick(
        cross,
        x86_64="RAX RCX RDX RSI RDI R8 R9 R10 R11 XMM0 XMM1 XMM2 XMM9",
        i386="EAX ECX EDX XMM0 XMM1 XMM2 XMM5",
        aarch64="X0 X1 X2 X3 X12 X13 D0 D1 D2 D20",
        arm="R0 R1 R2 R3 R12 S0 S1 S2 S5 D0 D1 D3 D20",
        riscv="X5 X10 X11 X12 X17 X28 X31 F0_D F10_D F11_D F31_F",
    )
    method = f"""
        def shuffle(self, frame, module):
            choose = random.Random(SEED)
            for function in module.functions:
                for _ in range(0 if function.convention_obstacle else 300):
                    offer = ["", *{candidates.split()}[:: choose.choice([1, 2])]]
                    names = [name and choose.choice(offer) for name in function.argument_registers]
                    names = [name if choose.random() < 0.6 else "" for name in names]
                    assign = function.assign_argument_registers
                    if any(names) and refusal(assign, names) == "accepted":
                        print("assigned")
                        break
    """
    register = "ctx.module_pass(phases.IR_PASS_PRE_CODEGEN, fn=self.shuffle)"
    for seed, level in enumerate(["-O2", "-Os", "-O1"]):
        plugin = probe(cross, register, method, f"import random; SEED = {seed}")
        assert check_workout(cross, level, "-g", *VERIFY, plugin).count("assigned") >= 4


@on_targets("thumb1", "riscv64")
def test_new_calls_pass_values_as_c_does(cross):
    cross.write(
        "other.c",
        r"""
        #include <stdio.h>
        void bare(unsigned a, long long b, double c) {
          printf("%d %lld %d ", a == 0xfffffffe, b, (int)c);
        }
        void typed(signed char a, unsigned short b, float c) { printf("%d %d %d ", a, b, (int)c); }
        """,
    )
    cross.clang("-O2", "-c", "other.c")
    helper = """
        #include <stdio.h>
        struct pair { float a; int b; };
        static __attribute__((noinline)) struct pair make(int n) { return (struct pair){n, n}; }
        void helper(short n, double x) { printf("%d", make(n).b + (int)x); }
    """
    method = f"""
        def run(self, frame, module):
            module.link_c({helper!r})
            main = module.function("main")
            with module.edit() as b:
                b.position_before(main.blocks[0].first_insertion_point)
                wide = b.load("i64", module.variable("wide"))
                narrow = lambda type: b.convert(wide, type)
                bare = b.declare_function("bare", "void (i32, i64, double)")
                b.call(bare, narrow("i32"), wide, 2.5)
                typed = b.declare_c("void typed(signed char, unsigned short, float)")
                b.call(typed, narrow("i8"), narrow("i16"), 3.5)
                b.call(module.function("helper"), narrow("i16"), 9.5)
    """
    source = "long long wide = 0x1fffffffe; int main(void) {}"
    for phase, options in (("IR_PASS_PRE_OPT", "-O0"), ("IR_PASS_POST_OPT", "-O2")):
        plugin = cross.plugin(f"ctx.module_pass(phases.{phase}, fn=self.run)", method)
        printed = cross.compile_and_run(source, "other.o", options, plugin)
        assert printed == "1 8589934590 2 -2 65534 3 7"


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("--target=amd64-linux-gnu", "x86_64"),
        ("-m32", "i386"),
        ("--target=arm64-linux-gnu", "aarch64"),
        ("--target=armv7a-linux-androideabi24", "arm"),
        ("--target=arm-none-eabi -mcpu=cortex-m4", "arm thumb-mode"),
        ("--target=riscv64-unknown-elf -march=rv32imac", "riscv32"),
    ],
)
def test_each_architecture_has_one_name(work, options, name):
    see = "note(' '.join([f.target.architecture, *{'thumb-mode'} & set(f.target.features)]))"
    plugin = probe(work, f"ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=lambda f, module: {see})")
    work.write("main.c", "")
    early = work.plugin("ctx.target.features", name="early")
    result = work.neverc(*options.split(), "-c", "main.c", early, plugin)
    assert (notes(result), result.stderr) == ([name], "")
