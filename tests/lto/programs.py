"""Building the program in conftest.py, editing it, and looking into its image."""

BOTH = ("-O2", "main.c", "lib.c")
WAYS = ["-flto", "-flto=thin", "-flto -Wl,--lto-partitions=2"]

# A method that raises every 41 in a module's instructions by `step`.
RAISE_41 = """
def raise_41(self, frame, module, step=1):
    with module.edit() as b:
        for function in module.functions:
            for inst in function.instructions:
                for index, operand in enumerate(inst.operands):
                    if operand.integer == 41:
                        b.set_operand(inst, index, 41 + step)
"""


def symbols(work):
    """The kind of each symbol of a.out, as nm's letter."""
    return {line[19:]: line[17] for line in work.run("llvm-nm-22", "a.out").stdout.splitlines()}


def code_of(work, function):
    return work.run("llvm-objdump-22", f"--disassemble-symbols={function}", "a.out").stdout
