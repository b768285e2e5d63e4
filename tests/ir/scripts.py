"""Runs a few lines of Python as a module pass, so that one compile can check many things."""

from textwrap import dedent, indent

HEADER = """
from contextlib import contextmanager

@contextmanager
def refused(*words):
    try:
        yield
    except Exception as error:
        assert all(word in str(error) for word in words), f"{words} not in: {error}"
    else:
        raise AssertionError(f"no error with {words}")

def text(value):
    return " ".join(str(value).split())

def named(function):
    values = [*function.arguments, *function.blocks, *function.instructions]
    return {value.name: value for value in values}
"""


def module_pass(work, script, phase="IR_PASS_PRE_OPT"):
    """The option that loads `script` as the body of `run(frame, module)`."""
    body = indent(dedent(script), "    ")
    return work.plugin(
        f"ctx.module_pass(phases.{phase}, fn=self.run)",
        f"def run(self, frame, module):\n{body}\n    print('script ended')",
        header=HEADER,
    )


def run_script(work, source, script, *flags, name="in.ll"):
    """Compiles the source through the script, whose assertions must hold. Returns the final IR."""
    work.write(name, source)
    plugin = module_pass(work, script)
    result = work.neverc(plugin, "-w", "-S", "-emit-llvm", name, "-o", "out.ll", *flags)
    assert "script ended" in result.stdout
    work.run("opt-22", "-passes=verify", "-disable-output", "out.ll")
    return work.read("out.ll")


def run_program(work, source, script, *flags):
    """Builds C text through the script, and returns what the program printed."""
    return work.compile_and_run(source, module_pass(work, script), *flags)
