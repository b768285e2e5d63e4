"""The target's tables, and its C ABI."""

import json

from tests.mir.machine import HEADER, build, is_arm, machine_pass


def test_the_target_describes_itself(work, target):
    body = """
        target = frame.target
        assert target.triple == frame.target_triple
        assert target.triple.startswith(target.architecture)
        module = frame.machine_function.ir_function.module
        assert f'datalayout = "{target.data_layout}"' in str(module)
        assert target.cpu == ("neoverse-n1" if arm else "haswell")
        assert ("dotprod" if arm else "avx2") in target.features
        assert not {"sve", "avx512f"} & set(target.features)
        assert {each.opcode for each in function.instructions} < set(target.opcodes)

        add = target.opcode("ADDSXri" if arm else "ADD64ri32")
        assert (add.definition_count, add.implicit_uses) == (1, ())
        assert add.implicit_definitions == (("NZCV",) if arm else ("EFLAGS",))
        assert add.operands[1] == (("register", "GPR64sp", -1) if arm else ("register", "GR64", 0))
        assert add.operands[2] == ("immediate", None, -1)
        call = target.opcode("BL" if arm else "CALL64pcrel32")
        assert "call" in call.flags and call.operands[0].kind == "label"
        assert "pseudo" in target.opcode("MOVi64imm" if arm else "MOV32r0").flags
        refused("did you mean 'COPY'", target.opcode, "COPI")

        whole, part, other, group = (
            ("X1", "W1", "X2", "GPR64") if arm else ("RDX", "DL", "RCX", "GR64"))
        register = target.register(whole.lower())
        assert (register.name, register.dwarf_number) == (whole, 1)
        assert part in register.parts and group in register.classes and whole in target.registers
        assert target.register_class(group).bits == 64
        assert other in target.register_class(group).registers
        assert target.registers_overlap(whole, part) and not target.registers_overlap(whole, other)

        assert target.scalar_layout("long double") == (16, 16)
        assert target.scalar_layout("wchar_t") == (2, 2)
        refused("did you mean 'long'", target.scalar_layout, "lang")
    """
    cpu = "-mcpu=neoverse-n1" if is_arm(target) else "-march=haswell"
    build(work, target, cpu, "-fshort-wchar", "-c", machine_pass(work, "final", body, "add"))


def test_the_target_is_known_without_a_compilation(work, target):
    methods = """
        def on_session_end(self, ctx):
            print(ctx.target.architecture, ctx.target.scalar_layout("void *").size)
    """
    plugin = work.plugin(methods=methods)
    result = work.neverc(target, "-fsyntax-only", "-xc", "/dev/null", plugin)
    assert result.stdout == ("aarch64 8\n" if is_arm(target) else "x86_64 8\n")


SIGNATURES = """
    struct pair { long a, b; };
    struct mixed { double d; int i; };
    struct floats { float x, y, z; };
    struct big { long cells[5]; };
    struct empty {};
    struct opaque;
    struct mixed scalars(char a, double b, void *c, float d, __int128 e, struct empty f);
    struct big aggregates(struct pair a, struct mixed b, struct floats c, struct big d);
    long double crowded(long a, long b, long c, long d, long e, struct pair f, long g,
                        struct pair h, long double i);
    void variadic(int a, ...);
    void incomplete(struct opaque a);
    struct big object;
"""

X86_PLACES = {
    "scalars": "XMM0+RAX: RDI XMM0 RSI XMM1 RDX+RCX ignored",
    "aggregates": "*RDI: RSI+RDX XMM0+RCX XMM1+XMM2 @0",
    "crowded": "ST0: RDI RSI RDX RCX R8 @0 R9 @16 @32",
    "variadic": "ignored: RDI",
}
AARCH64_PLACES = {
    "scalars": "X0+X1: X0 D0 X1 S1 X2+X3 ignored",
    "aggregates": "*X8: X0+X1 X2+X3 S0+S1+S2 *X4",
    "crowded": "Q0: X0 X1 X2 X3 X4 X5+X6 X7 @0 Q0",
    "variadic": "ignored: X0",
}


def test_layouts_and_signatures_follow_the_abi(work, target):
    methods = """
        def show(self, frame):
            def place(passing):
                if passing.kind == "ignored":
                    return "ignored"
                where = "+".join(passing.registers) or f"@{passing.stack_offset}"
                return "*" + where if passing.kind == "address" else where

            target = frame.target
            types = {node.name: node.type for node in frame.unit.children
                     if node.kind in ("FunctionDecl", "VarDecl")}
            assert target.layout(types["object"]) == (40, 8)
            refused("complete object type", target.layout, types["scalars"])
            refused("no function", target.signature, types.pop("object"))
            refused("lack a fixed size", target.signature, types.pop("incomplete"))
            signatures = {name: target.signature(types[name]) for name in types}
            print(json.dumps({name: f"{place(each.result)}: {' '.join(map(place, each.parameters))}"
                              for name, each in signatures.items()}))
    """
    register = 'ctx.observer(phases.SEMA_ANALYZE, when="after", fn=self.show)'
    plugin = work.plugin(register, methods, header=HEADER + "    import json\n")
    work.write("main.c", SIGNATURES)
    places = json.loads(work.neverc(target, "-c", "main.c", plugin).stdout)
    assert places == (AARCH64_PLACES if is_arm(target) else X86_PLACES)
