"""Seeded random programs that terminate."""

import itertools
import re

CSMITH_FLAGS = ("-w", "-I/usr/include/csmith")
# Several seeds belong to each index, since about one program in eight never ends.
SEEDS_PER_INDEX = 100


def random_program(work, index, *csmith_options):
    """Writes random.c, and returns what Clang's build of it prints."""
    for seed in itertools.count(index * SEEDS_PER_INDEX):
        work.run("csmith", "--seed", seed, *csmith_options, "-o", "random.c")
        work.clang("random.c", *CSMITH_FLAGS, "-o", "reference")
        # Those that end take milliseconds. The limit is on CPU time, so load does not matter.
        result = work.run("prlimit", "--cpu=1", "./reference", status=None)
        if result.returncode == 0:
            return result.stdout
    raise AssertionError


def split_program(text, files, choose):
    """Deals a program's variables and functions out to the files. Returns the text of each.

    `main` goes to the first. A function stays static if no other file names it.
    """
    types, variables, prototypes, code = re.split(r"/\* --- [A-Z ]+ --- \*/", text)
    variables = re.findall(r"^static (.*?)( = .*)$", variables, re.MULTILINE)
    header = types + "".join(f"extern {declarator};\n" for declarator, _ in variables)
    bodies = dict.fromkeys(files, "")
    for declarator, value in variables:
        bodies[choose.choice(files)] += f"{declarator}{value}\n"
    _, *functions, main = re.split(r"/\* -{20,} \*/", code)
    bodies[files[0]] += main
    for function in functions:
        bodies[choose.choice(files)] += function
    common = header + prototypes
    for name in re.findall(r"func_\d+\(", prototypes):
        if sum(name in body for body in bodies.values()) > 1:
            static = re.compile(rf"^static (?=.*{re.escape(name)})", re.MULTILINE)
            common = static.sub("", common)
            bodies = {file: static.sub("", body) for file, body in bodies.items()}
    return {file: common + body for file, body in bodies.items()}
