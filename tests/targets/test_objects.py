"""Edits of objects and links, on every ELF target."""

import re

import pytest

from tests.support.probes import assert_refusals, notes, probe
from tests.support.targets import of_architecture, on_targets
from tests.targets.programs import WORKOUT, check_workout, pick


def object_pass(work, body):
    return probe(work, "ctx.object_pass(fn=self.run)", f"\n    def run(self, frame, obj):{body}")


def pointer_relocation(work):
    return pick(
        work,
        x86_64="R_X86_64_64",
        i386="R_386_32",
        aarch64="R_AARCH64_ABS64",
        arm="R_ARM_ABS32",
        riscv32="R_RISCV_32",
        riscv64="R_RISCV_64",
    )


def answer_code(work):
    """The bytes of a function that returns 42."""
    text = pick(
        work,
        x86="movl $42, %eax; ret",
        aarch64="mov w0, 42; ret",
        arm="movs r0, 42; bx lr",
        riscv="li a0, 42; ret",
    )
    work.write("answer.c", f'__asm__("{text}");')
    work.clang("-c", "answer.c")
    work.run("llvm-objcopy-22", "-Obinary", "-j.text", "answer.o", "answer.bin")
    return work.read_bytes("answer.bin")


@on_targets("thumb2", "riscv64")
def test_new_code_and_pointers_work(cross):
    body = f"""
        size = frame.target.scalar_layout("void *").size
        with obj.edit() as b:
            data, old = {answer_code(cross)}, obj.symbol("seven")
            code = b.add_section(".text.answer", data, ("alloc", "execute"), alignment=4)
            answer = b.add_symbol("answer_now", code, type="function")
            alias = b.add_symbol("twin", old.section, old.offset, type="function")
            table = b.add_section(".data.table", b"?" * 3 * size, ("alloc", "write"), alignment=8)
            targets = [(answer, 0), (alias, 0), (obj.symbol("text"), 2)]
            for index, (symbol, addend) in enumerate(targets):
                b.add_relocation(table, index * size, {pointer_relocation(cross)!r}, symbol, addend)
            b.add_symbol("table", table, type="object")
        addends = [each.addend for each in table.relocations]
        note(obj.machine, answer.offset, old.offset % 2, addends)
    """
    cross.write("lib.c", 'char text[] = "a word"; int seven(void) { return 7; }')
    result = cross.neverc("-O2", "-c", "lib.c", object_pass(cross, body))
    assert notes(result) == [(cross.target.architecture, 0, 0, [0, 0, 2])]
    source = """
        #include <stdio.h>
        extern struct { int (*answer)(void), (*twin)(void); char *text; } table;
        int answer_now(void);
        int main(void) {
          printf("%d %d %d %s", answer_now(), table.answer(), table.twin(), table.text);
        }
    """
    assert cross.compile_and_run(source, "lib.o") == "42 42 7 word"


@on_targets()
@pytest.mark.parametrize(
    "flags", ["-O0", "-O2 -g", "-O2 -fno-pic -no-pie", "-O2 -ffunction-sections"]
)
def test_references_are_retargeted(cross, flags):
    body = """
        with obj.edit() as b:
            for section in obj.sections:
                unwinds = section.name.startswith((".eh_frame", ".ARM.exidx"))
                is_own = "alloc" in section.flags and not unwinds
                for each in section.relocations if is_own else ():
                    if each.target and each.target.name.startswith("old_"):
                        b.retarget(each, obj.symbol(each.target.name.replace("old_", "new_")))
    """
    source = """
        #include <stdio.h>
        #define KEEP __attribute__((used, noinline))
        #define ALONE(name) KEEP __attribute__((section(".text." #name))) static int name(void)
        KEEP static volatile int padding[3] = {9}, old_data[3] = {1, 2, 3}, new_data[3] = {4, 5, 6};
        ALONE(old_code) { return padding[0]; }
        ALONE(new_code) { return padding[0] - 1; }
        int (*volatile code)(void) = old_code;
        volatile int *volatile data = &old_data[2];
        int main(void) { printf("%d %d %d %d", old_code(), code(), old_data[1], *data); }
    """
    separate = (
        ("-mno-global-merge", "-w") if cross.target.architecture in ("arm", "aarch64") else ()
    )
    plugin = object_pass(cross, body)
    assert cross.compile_and_run(source, *flags.split(), *separate, plugin) == "8 8 5 6"


@on_targets()
@pytest.mark.parametrize("flags", ["-O0 -g", "-O2 -fPIC", "-O2 -fno-pic -no-pie"])
def test_relocations_made_anew_from_what_is_read_change_nothing(cross, flags):
    body = """
        with obj.edit() as b:
            for section in obj.sections:
                for each in [each for each in section.relocations if each.symbol]:
                    copy = (each.offset, each.type, each.symbol, each.addend)
                    b.remove_relocation(each)
                    before = section.data
                    b.add_relocation(section, *copy)
                    assert section.data == before
                    print("copied")
    """
    assert check_workout(cross, *flags.split(), object_pass(cross, body)).count("copied") > 10


@on_targets(among=of_architecture("arm"))
def test_addends_in_instructions_are_the_assemblers(cross):
    def assemble(name, addend, *plugins):
        lines = [f"bl far{addend:+}", f".word far{addend:+}"]
        if cross.target.name != "thumb1":
            lines.append(f"b.w far{addend:+}")
            lines += [
                f"{line}(far{addend:+})" for line in ("movw r0, :lower16:", "movt r0, :upper16:")
            ]
        text = "\\n".join(lines).replace(".w ", " " if cross.target.name == "arm" else ".w ")
        cross.write(f"{name}.c", f'__asm__("{text}");')
        cross.neverc("-c", f"{name}.c", *plugins)
        return cross.run("llvm-readelf-22", "-x.text", f"{name}.o").stdout

    for old, new in ((4, 0x5A5C), (0x1234, -0x7654), (-40, 8)):
        body = f"""
        with obj.edit() as b:
            for each in (text := obj.section(".text")).relocations:
                copy = (each.offset, each.type, each.symbol, each.addend + {new - old})
                b.remove_relocation(each)
                assert "accepted" != refusal(b.add_relocation, text, *copy[:3], 1 << 33)
                b.add_relocation(text, *copy)
        """
        assert assemble("edited", old, object_pass(cross, body)) == assemble("wanted", new)


@on_targets()
def test_a_removed_function_takes_its_records_along(cross):
    body = """
        with obj.edit() as b:
            b.remove_section(obj.section(".text.spare"))
    """
    cross.write(
        "spare.h", "int puts(const char *); int spare(int x) { while (x--) puts(0); return 1; }"
    )
    options = ("-O2", "-g", "-ffunction-sections", "-include", "spare.h")
    # Without a system, the unwinder cannot be linked.
    tables = () if cross.target.is_bare else ("-funwind-tables",)
    check_workout(cross, *options, *tables, object_pass(cross, body))
    assert "spare" not in cross.run("llvm-nm-22", "a.out").stdout


@on_targets(among=of_architecture("riscv32", "riscv64"))
def test_halves_of_an_address_stay_together(cross):
    body = """
        text, other = obj.section(".text"), obj.symbol("other")
        kinds = {each.type: each for each in text.relocations}
        with obj.edit() as b:
            note(refusal(b.retarget, kinds["R_RISCV_PCREL_LO12_I"], other), "belongs to another")
            count, call = len(text.relocations), kinds["R_RISCV_CALL_PLT"]
            b.remove_relocation(call)
            assert len(text.relocations) == count - 2
    """
    cross.write("main.c", "int g(int), other; static volatile int v; int f() { return g(v) + 1; }")
    assert_refusals(cross.neverc("-O2", "-fPIC", "-c", "main.c", object_pass(cross, body)))


@on_targets("thumb1", "riscv64")
def test_the_link_adds_code_data_and_symbols(cross):
    methods = f"""
        def add(self, frame, link):
            link.add_section(".text.added", {answer_code(cross)}, ("alloc", "execute"), 4, "answer")
            link.add_section(".rodata.added", b"text\\0", "alloc", symbol="text")
            link.define("limit", 0x80000000)
            link.wrap("seven")
        def see(self, frame, link):
            image = link.image
            main = image.symbol("main")
            bit = main.value - main.offset - main.section.address
            marks = [s.name for s in link.symbols if s.name.startswith(("$", ".L0", ".Lpcrel"))]
            note(image.machine, bit, image.symbol("limit").value, marks)
    """
    register = """
        ctx.link_pass(phases.LINK_SYNTHESIZE, fn=self.add)
        ctx.observer(phases.LINK_LAYOUT, "after", lambda frame: None)
        ctx.link_pass(phases.LINK_POST_EMIT, fn=self.see)
    """
    source = """
        #include <stdio.h>
        extern char text[];
        int answer(void), seven(void), (*volatile pointer)(void) = answer;
        int __wrap_seven(void) { return 8; }
        int main(void) { printf("%d %d %d %s", answer(), pointer(), seven(), text); }
    """
    cross.write("main.c", source)
    cross.clang("-c", "main.c")
    result = cross.neverc("main.o", probe(cross, register, methods))
    assert cross.execute() == "42 42 8 text"
    is_thumb = cross.target.name.startswith("thumb")
    assert notes(result) == [(cross.target.architecture, is_thumb, 0x80000000, [])]


@pytest.mark.parametrize("abi", ["-march=rv32e -mabi=ilp32e", "-march=rv32imafc -mabi=ilp32f"])
def test_additions_take_the_abi_of_the_objects(work, abi):
    work.write("main.c", "extern char text[]; char *_start(void) { return text; }")
    work.clang("--target=riscv32-unknown-elf", *abi.split(), "-c", "main.c")
    add = 'lambda frame, link: link.add_section(".added", b"1", symbol="text")'
    plugin = work.plugin(f"ctx.link_pass(phases.LINK_SYNTHESIZE, fn={add})")
    work.neverc("--target=riscv32-unknown-elf", "-nostdlib", "main.o", plugin)
    assert " text\n" in work.run("llvm-nm-22", "a.out").stdout


@on_targets(among=of_architecture("i386", "arm", "riscv64")[:3])
def test_packed_relocations_of_an_image_are_read(cross):
    places = "r.section.address + r.offset for r in link.relocations if 'RELATIVE' in r.type"
    see = f"note(sorted({places}))"
    plugin = probe(cross, f"ctx.link_pass(phases.LINK_POST_EMIT, fn=lambda frame, link: {see})")
    (seen,) = notes(cross.neverc(*WORKOUT, "-Wl,-z,pack-relative-relocs", plugin))
    listing = cross.run("llvm-readobj-22", "-r", "a.out").stdout
    assert seen == sorted(int(each, 16) for each in re.findall(r"(0x\w+) R_\w+_RELATIVE", listing))
    assert len(seen) > 3
