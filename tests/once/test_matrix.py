"""Each kind of subscription against each way to build: it runs once, or the build says why not.

One command line loads a plugin for each kind. Each prints its name when it is given the program's
one function, or the file that holds it.
"""

import re
import shutil

import pytest

SOURCE = """
    int marked(void) { __asm__("pause"); return 4711; }
    int main(void) { return marked() - 4711; }
"""

HEADER = """
import os

def ran():
    os.write(2, f"ran {KIND}\\n".encode())

def change(module):
    ran()
    with module.edit() as b:
        b.declare_function(f"by_{KIND}", "void ()")

def on_token(frame):
    if str(frame.token) == "0x0":
        ran()

def on_event(frame):
    ran()

def on_module(frame, module):
    if any(each.name == "main" and not each.is_declaration for each in module.functions):
        change(module)
"""

KINDS = {
    "token": "ctx.editor(phases.PREP_TOKEN, only='numeric_constant', fn=on_token)",
    "visitor": "ctx.ast_visitor('GCCAsmStmt', fn=lambda frame, node: ran())",
    "tree": "ctx.ast_editor('GCCAsmStmt', fn=lambda frame, node: ran())",
    "early": "ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=on_module)",
    "late": "ctx.module_pass(phases.IR_PASS_POST_OPT, fn=on_module)",
    "lowering": "ctx.module_pass(phases.IR_PASS_PRE_CODEGEN, fn=on_module)",
    "machine": "ctx.machine_pass(phases.MIR_PASS_PREEMIT, only='main', fn=lambda *_: ran())",
    "instruction": "ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, only='PAUSE', fn=on_event)",
    "encoding": "ctx.editor(phases.MC_EMISSION_POST_ENCODE, only='PAUSE', fn=on_event)",
    "text": "ctx.editor(phases.ASSEMBLY_PRINT, fn=on_event)",
    "object": "ctx.object_pass(fn=lambda *_: ran())",
    "lto": "ctx.module_pass(phases.LTO_POST_OPT, fn=on_module)",
    "whole": "ctx.whole_program_pass(phases.LTO_PRE_OPT, fn=on_module)",
    "stage": "ctx.link_pass(phases.LINK_GC, only='a.out', fn=lambda *_: ran())",
    "image": "ctx.link_pass(phases.LINK_POST_EMIT, only='a.out', fn=lambda *_: ran())",
}

FRONT = "token visitor tree "
MIDDLE = "early late "
BACK = "lowering machine instruction encoding object "
ASSEMBLER = "instruction encoding object "
LINK = "stage image "
COMPILE = FRONT + MIDDLE + BACK
NO_LTO = {"warned": "text lto", "refused": "whole"}
LLD = f"--ld-path={shutil.which('ld.lld-22')}"
DISTRIBUTED = (
    "-flto=thin -c a.c; a.o -Wl,--thinlto-index-only -o index; "
    "-fthinlto-index=a.o.thinlto.bc -x ir -c a.o -o native.o"
)

# Commands, the kinds that run once, and those that are warned or refused. All others stay quiet.
# A command that starts with "plain" loads no plugin, and one with "!" is another program.
BUILDS = [
    ("-E a.c -o a.i", "token", {}),
    ("-M a.c", "token", {}),
    ("-fsyntax-only a.c", FRONT, {}),
    ("--analyze a.c", FRONT, {}),
    ("-S a.c", FRONT + MIDDLE + "lowering machine instruction text", {"warned": "encoding"}),
    ("-S -emit-llvm a.c", FRONT + MIDDLE, {}),
    ("-c a.c", COMPILE, {"warned": "text"}),
    ("a.c", COMPILE + LINK, NO_LTO),
    ("-c -save-temps a.c", COMPILE + "text", {}),
    ("-c -no-integrated-cpp a.c", COMPILE, {"warned": "text"}),
    ("-c -fembed-bitcode a.c", COMPILE, {"warned": "text"}),
    (
        "-c -fno-integrated-as a.c",
        FRONT + MIDDLE + "lowering machine text object",
        {"warned": "instruction encoding"},
    ),
    ("-E a.c -o a.i; -c a.i", COMPILE, {"warned": "text"}),
    ("plain -E a.c -o a.i; -c a.i", "visitor tree " + MIDDLE + BACK, {"warned": "token text"}),
    ("plain -E a.c -o a.i; -fsyntax-only a.i", "visitor tree", {}),
    ("-x c-header a.c -o a.pch", FRONT, {}),
    ("-gmodules -x c-header a.c -o a.pch", FRONT, {}),
    ("-gmodules -c a.c", COMPILE, {"warned": "text"}),
    (
        "plain -x c-header a.c -o a.pch; -include-pch a.pch -c -emit-llvm empty.c",
        "visitor " + MIDDLE,
        {"warned": "token", "refused": "tree"},
    ),
    ("plain -x c-header a.c -o a.pch; -include-pch a.pch -fsyntax-only empty.c", "visitor", {}),
    (
        "-fmodules -fmodules-cache-path=cache -c -emit-llvm imports.c",
        "visitor " + MIDDLE,
        {"warned": "token", "refused": "tree"},
    ),
    ("plain -S a.c; -c a.s", ASSEMBLER, {}),
    ("plain -S a.c -o a.S; -c a.S", ASSEMBLER, {}),
    (
        "plain -S -fno-addrsig a.c; -c -fno-integrated-as a.s",
        "object",
        {"warned": "instruction encoding"},
    ),
    ("-S a.c; -c a.s", COMPILE + "text", {"warned": "encoding"}),
    ("-c -emit-llvm a.c; -c a.bc", COMPILE, {"warned": "text"}),
    ("-S -emit-llvm a.c; -c -emit-llvm a.ll; -c -save-temps a.bc", COMPILE + "text", {}),
    ("-c -emit-llvm a.c; -c -flto a.bc; a.o", COMPILE + LINK + "lto whole", {"warned": "text"}),
    ("-c -flto a.c -o a.bc; -c a.bc", COMPILE, {"warned": "text"}),
    ("plain -c -emit-llvm a.c; -c a.bc", MIDDLE + BACK, {"warned": "token tree text"}),
    ("plain -c a.c; a.o", LINK, {"warned": "lto", "refused": "whole"}),
    ("plain -c a.c; -r a.o -o part.o", "", {}),
    ("-Wl,--version -o version", "", {}),
    ("-c a.c; -r a.o -o part.o; part.o", COMPILE + LINK, NO_LTO),
    ("-c a.c; !llvm-ar-22 rc a.a a.o; a.a", COMPILE + LINK, NO_LTO),
    ("-flto a.c", COMPILE + LINK + "lto whole", {"warned": "text"}),
    ("-flto -save-temps a.c", COMPILE + LINK + "lto whole", {"warned": "text"}),
    (
        "-flto -c a.c; !llvm-ar-22 rc a.a a.o; a.a",
        COMPILE + LINK + "lto whole",
        {"warned": "text"},
    ),
    ("-flto=thin a.c", COMPILE + LINK + "lto", {"warned": "text", "refused": "whole"}),
    ("plain -flto -c a.c; a.o", BACK + LINK + "lto whole", {}),
    ("plain -flto -ffat-lto-objects -c a.c; a.o", LINK, {"warned": "lto", "refused": "whole"}),
    (
        "plain -flto -ffat-lto-objects -c a.c; -flto -ffat-lto-objects a.o",
        BACK + LINK + "lto whole",
        {},
    ),
    (
        "plain -flto -c a.c; a.o -Wl,--lto-emit-llvm -o all.bc; !cp all.bc all.o; all.o",
        BACK + LINK + "lto whole",
        {},
    ),
    (DISTRIBUTED, COMPILE + "lto", {"warned": "text lto " + BACK, "refused": "whole"}),
    (f"plain -c a.c; {LLD} a.o", "image", {"warned": "lto", "refused": "whole stage"}),
    (f"plain -flto -c a.c; {LLD} a.o", "image", {"refused": BACK + "lto whole stage"}),
]


def build(work, commands, plugins):
    """What the commands print on standard error, up to the first that fails."""
    printed = ""
    for command in commands.split("; "):
        words = command.split()
        if command.startswith("!"):
            work.run(*command[1:].split())
            continue
        arguments = words[1:] if words[0] == "plain" else [*plugins, *words]
        result = work.neverc("--target=x86_64-linux-gnu", *arguments, status=None)
        printed += result.stderr
        assert result.returncode == ("error: " in result.stderr), result.stderr
        if result.returncode:
            break
    return printed


def named(level, printed):
    return set(re.findall(rf"{level}: .*\btest\.(\w+)", printed))


@pytest.mark.parametrize(("commands", "once", "said"), BUILDS, ids=[each[0] for each in BUILDS])
def test_each_kind_runs_once_or_is_told_why_not(work, commands, once, said):
    work.write("a.c", SOURCE + "    enum { ZERO = 0x0 };\n")
    work.write("empty.c", "")
    work.write("imports.c", '#include "a.c"\n')
    work.write("module.modulemap", 'module a { header "a.c" }\n')
    plugins = {
        kind: work.plugin(register, header=f"KIND = {kind!r}\n{HEADER}", name=kind)
        for kind, register in KINDS.items()
    }
    refused = set()
    while True:
        printed = build(work, commands, [plugins[kind] for kind in KINDS if kind not in refused])
        if not named("error", printed):
            break
        refused |= named("error", printed)
    assert "error" not in printed
    assert refused == set(said.get("refused", "").split())
    assert named("warning", printed) == set(said.get("warned", "").split())
    assert sorted(re.findall(r"^ran (\w+)", printed, re.MULTILINE)) == sorted(once.split())
