"""The strings that the fuzzer passes, by the name of the parameter that takes them.

None of them names a place outside the working folder. What could become a path, a compiler option
or a command comes from CONFINED alone, and is never made up or taken from the compiler.
"""

import re

from tools.generate.model import Slot

CONFINED = {
    "path": [
        "scratch",
        "scratch.c",
        "subject.c",
        "subject.h",
        "absent/x",
        ".",
        "",
        "文 件",
        "a\nb",
    ],
    "program": ["true"],
    "command": ["true"],
    "triple": ["x86_64-linux-gnu", "aarch64-linux-gnu", ""],
    "language": ["c", "assembler", "c-header", "object", "nonsense", ""],
    "pipeline": [
        *("instcombine", "sroa,simplifycfg", "default<O1>", "globaldce", "inline", "verify"),
        *("function(dce)", "loop(licm)", "loop-mssa(licm)", "loop-unroll", "cgscc(", "no-such", ""),
    ],
    "option": ["-O1", "-g", "-DX=1", "-D", "-O", "-c", "-S", "-fPIC", "--no-such", "scratch.c", ""],
}
TAKE_OPTIONS = {"flags", "option", "options", "argument", "arguments"}

C_TEXT = [
    *("expr()", 'callExpr(hasType(qualType().bind("x"))).bind("y")', "decl(", "Expr", "Decl"),
    *("1", "x", "0.5", '"s"', "opaque + 1", "$0", "$0 + $1", "($0) = 2", "&$0", "*$0", "$0;"),
    *("int", "char *", "struct pair", "struct absent", "void", "int[3]", "int (*)(int)", "long"),
    *("int fresh;", "int fresh(void) { return 1; }", "static int opaque;", "typedef int fresh;"),
    *("return;", "return 1;", "break;", "goto stop;", "stop: ;", "case 1: ;", "int x = 1;", ";"),
    *("{", "}", "(", ")", "({ 1; })", '"', "/*", "'", "\\", "#if 1", "#define x 1\n", "a ## b"),
    *("fuzzed", "fuzzed(1)", "__LINE__", '_Pragma("once")', "swapping(2)", "sizeof(int[opaque])"),
]
IR_TEXT = [
    *("i1", "i8", "i32", "i64", "i128", "ptr", "double", "float", "void", "label", "token", "i0"),
    *("metadata", "<4 x i32>", "<2 x ptr>", "<vscale x 2 x i64>", "[3 x i8]", "{i32, ptr}", "{}"),
    *("i32 (i32)", "void ()", "i32 (ptr, ...)", "%struct.pair", "ptr addrspace(1)", "x86_fp80"),
    *("define i32 @fresh() { ret i32 1 }", "@opaque = global i8 0", "declare i8 @main()"),
    *("int fresh(int x) { return x + 1; }", "int main(void) { return 0; }", "nop"),
]
ASSEMBLY = [
    *("nop", "ret", "nop; nop", "fresh:", "jmp fresh", "b fresh", "call main", "bl main", ".text"),
    *("movl $1, %eax", "mov x0, #1", ".byte 1", ".data", ".p2align 4", ".cfi_endproc", ".if 1"),
    *(".macro m", ".rept 2", ".long fresh - main", ".popsection", ".end", "$0"),
]
ODD = ["", " ", "%s%n", "文", "\udcff", "a\nb", "a\0b", "x" * 5000, "0", "llvm.x", "\x01x"]
SYMBOLS = "main mixing opaque printf fresh .text .data *"
REGISTERS = ["eax", "rax", "RDI", "rsp", "EFLAGS", "xmm0", "x0", "W1", "SP", "LR", "%0", "%99999"]

BY_DOMAIN = {
    "ir": {
        "text": IR_TEXT,
        "opcode": "add sub mul udiv srem shl and fadd fdiv trunc zext sext bitcast ptrtoint "
        "inttoptr sitofp fptoui fpext addrspacecast call",
        "predicate": "eq ne slt uge oeq uno true",
        "ordering": "unordered monotonic acquire release acq_rel seq_cst",
        "operation": "xchg add nand umax fadd",
        "linkage": "external internal private weak common appending available_externally "
        "linkonce_odr extern_weak",
        "visibility": "default hidden protected",
        "constraints": ["", "r", "=r", "=r,0", "=*m", "~{memory}", "!i", "i", "={ax}", "=x,q"],
        "convention": "c fast cold ccc fastcc preserve_most ghccc amdgpu_kernel x86_intrcc",
        "kind": "dbg prof range tbaa llvm.loop annotation fresh",
        "name": "fresh main opaque noinline naked optnone alwaysinline byval sret align nounwind "
        "target-cpu target-features llvm.trap llvm.ctpop llvm.memcpy llvm.used llvm.global_ctors "
        "llvm.module.flags llvm.dbg.cu llvm.stacksave llvm.frameaddress",
    },
    "mir": {
        "text": ASSEMBLY,
        "opcode": "NOOP COPY PHI KILL IMPLICIT_DEF INLINEASM DBG_VALUE BUNDLE G_ADD MOV32ri "
        "MOV64rr JMP_1 RET64 CFI_INSTRUCTION HINT B RET ADDXri MOVi32imm",
        **dict.fromkeys(("name", "like", "clobbers"), (*REGISTERS, "GR32", "GPR64", "main")),
    },
    "prep": {"name": "fresh TWICE fresh(x) fresh(x,...) subject.h __LINE__ defined"},
    "sema": {"name": "fresh opaque main aligned section cleanup alias packed weak constructor"},
    "target": dict.fromkeys(("name", "left", "right", "registers"), REGISTERS),
    "mc": {"text": ASSEMBLY, "opcode": "NOOP MOV32ri JMP_1 RET64 HINT B ADDXri PHI"},
    "link": {"text": SYMBOLS},
    "lto": {"text": SYMBOLS},
    "object": {
        "name": "fresh main .text .data .bss .symtab .strtab .rela.text .eh_frame",
        "type": "progbits nobits note symtab rela group R_X86_64_64 R_X86_64_PC32 R_AARCH64_ABS64",
    },
}

NAME = re.compile(r"[.%]?\w[\w.]{0,60}")


def confined(function, member):
    """The only strings that the parameter may get, or None if any word will do."""
    name = member.python_name
    if name in CONFINED:
        return CONFINED[name]
    if member.type.tag == "path" or re.search("path|file|folder|director|put|suffix", name):
        return CONFINED["path"]
    if name in TAKE_OPTIONS or (isinstance(function, Slot) and function.table == "DRIVER"):
        return CONFINED["option"]
    return None


def likely(domain, name):
    """Strings that have a fair chance to be accepted."""
    found = BY_DOMAIN.get(domain, {})
    words = found.get(name) or found.get("text") or C_TEXT
    return words.split() if isinstance(words, str) else words
