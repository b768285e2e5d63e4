"""What the back end's tests share."""

from textwrap import dedent, indent

POINTS = (
    "post_isel",
    "pre_scheduler",
    "post_scheduler",
    "pre_regalloc",
    "post_regalloc",
    "post_prolog_epilog",
    "preemit",
    "final",
)

PROGRAM = """
    #include <stdio.h>
    #define KEEP __attribute__((noinline))
    long counter;
    KEEP int add(int a, int b) { return a + b; }
    KEEP int other(int a, int b) { return a * b; }
    KEEP int answer(void) { return 41; }
    KEEP int nested(int *values, int count) {
      int sum = 0;
    #pragma clang loop unroll(disable) vectorize(disable)
      for (int i = 0; i < count; i++)
    #pragma clang loop unroll(disable) vectorize(disable)
        for (int j = 0; j < values[i]; j++)
          sum += values[j] ^ i;
      return sum;
    }
    int (*volatile get_answer)(void) = answer;
    int main(int count, char **arguments) {
      int values[] = {count, 2, 3, 1};
      printf("%d %d %d", add(count + 1, 5), nested(values, 4), get_answer());
      printf(" %ld\\n", counter);
    }
"""
OUTPUT = "7 10 41 0\n"

HEADER = """
    from neverc_plugin import NevercError

    def refused(text, action, *arguments):
        try:
            action(*arguments)
        except (NevercError, RuntimeError) as error:
            assert text in str(error), f"{text!r} is not in {str(error)!r}"
        else:
            raise AssertionError(f"nothing refused with {text!r}")

    def find(function, *prefixes):
        return next(each for each in function.instructions if each.opcode.startswith(prefixes))
"""


def machine_pass(work, point, body, only=None, name="plugin"):
    """A plugin that runs `body`, which sees `frame`, `function` and `arm`, then prints "ran"."""
    method = (
        "def run(self, frame, function):\n"
        '    arm = frame.target.architecture == "aarch64"\n'
        f"{indent(dedent(body), '    ')}\n"
        '    print("ran")\n'
    )
    register = f"ctx.machine_pass(phases.MIR_PASS_{point.upper()}, fn=self.run, only={only!r})"
    return work.plugin(register, method, header=HEADER, name=name)


def build(work, *arguments, source=PROGRAM):
    """Builds a program under LLVM's own verifier, and checks that the plugin's pass ended."""
    work.write("main.c", source)
    result = work.neverc("main.c", "-mllvm", "-verify-machineinstrs", *arguments)
    assert "ran" in result.stdout
    return result


def is_arm(target):
    return "aarch64" in target


def disassemble(work, function, file="a.out"):
    """A function's instructions, with single spaces."""
    flags = (f"--disassemble-symbols={function}", "--no-show-raw-insn", "--no-leading-addr")
    text = work.run("llvm-objdump-22", *flags, file).stdout
    return [" ".join(line.split()) for line in text.split(">:\n")[1].splitlines() if line.strip()]


def random_insertions(opcodes, *, functions, spared=()):
    """A pass that tries each opcode, with random operands, in one of the functions f0, f1..."""
    return f"""
        from random import Random
        random, target = Random(function.name), frame.target
        def choose(b, described, index, chosen):
            operand = described.operands[index]
            if not operand.register_class:
                following = described.operands[index + 1 : index + 2]
                is_condition = any(each.register_class == "CCR" for each in following)
                return 14 if is_condition else random.choice([0, 1, 1, 1, 1, 8, -1, 1 << 40])
            members = target.register_class(operand.register_class).registers
            members = [each for each in members if each not in {spared}] or ["NOREG"]
            if operand.register_class == "CCR":
                return "CPSR" if index < described.definition_count else "NOREG"
            if operand.tied_to >= 0:
                name = chosen[operand.tied_to]
            elif function.has_virtual_registers and random.random() < 0.6:
                name = b.create_register(operand.register_class)
            else:
                name = random.choice(members)
            return name if index < described.definition_count else b.undefined(name)

        if not hasattr(self, "opcodes"):
            self.opcodes = {opcodes}
        for name in self.opcodes[int(function.name[1:]) :: {functions}]:
            described = target.opcode(name)
            try:
                with function.edit() as b:
                    chosen = []
                    for index in range(len(described.operands)):
                        chosen.append(choose(b, described, index, chosen))
                    b.position_at_end(function.blocks[0])
                    made = b.insert(name, *chosen)
                    for each in [*made.operands, *made.implicit_operands]:
                        if "def" in each.flags and not each.value.startswith("%"):
                            b.overwrite(each.value)
                print("inserted")
            except NevercError:
                pass
    """
