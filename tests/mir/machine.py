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
