"""A program that every target must still run rightly after a plugin's edits."""

from pathlib import Path

WORKOUT = ("-std=gnu23", Path(__file__).parent / "inputs/workout.c")
VERIFY = ("-mllvm", "-verify-machineinstrs")


def check_workout(work, *arguments):
    """Returns what the compiler printed."""
    work.clang(*WORKOUT, "-o", "reference")
    result = work.neverc(*WORKOUT, *arguments)
    assert work.execute() == work.execute("reference")
    return result.stdout


def pick(work, **choices):
    """The choice for the target, its architecture or its family."""
    target = work.target
    family = {"x86_64": "x86", "i386": "x86"}.get(target.architecture, target.architecture[:5])
    return next(
        choices[key] for key in (target.name, target.architecture, family) if key in choices
    )


def call_text(work, name):
    return f"{pick(work, x86='call', aarch64='bl', arm='bl', riscv='call')} {name}"


def assemble_idle(work):
    """Makes idle.o, whose function `idle` changes no register."""
    back = pick(work, x86="ret", aarch64="ret", arm="bx lr", riscv="ret")
    work.write("idle.s", f".globl idle\n.type idle, %function\nidle: {back}\n")
    work.clang("-c", "idle.s")
    return "idle.o"
