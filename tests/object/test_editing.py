"""Edits of objects and images, judged by running them and by readelf."""

import re

import pytest

from tests.support import AARCH64
from tests.support.probes import assert_refusals, notes

PROGRAM = """
    #include <stdio.h>
    char greeting[] = "hello";
    int one(void) { return 1; }
    int two(void) { return 2; }
    int (*chosen)(void) = one;
    int (*cleared)(void) = one;
    int (*filled)(void) = 0, padding = 1;
    __attribute__((section(".junk"))) int junk = 3;
    extern char added_text[];
    int renamed(void);
    int main(void) {
      printf("%s %d %d %s %d", greeting, chosen(), !cleared, added_text, renamed());
    }
"""

RESTRUCTURE = """
    with obj.edit() as b:
        b.add_section(".build_stamp", b"v1")
        b.add_symbol("first_local", obj.section(".build_stamp"), binding="local")
"""


def readelf(work, *arguments):
    result = work.run("readelf", "-W", *arguments)
    assert result.stderr == ""
    return result.stdout


def test_every_edit_reaches_a_program_built_in_one_command(work, object_pass, target):
    plugin = object_pass("""
        def relocation_of(name):
            symbol = obj.symbol(name)
            return next(r for r in symbol.section.relocations if r.offset == symbol.offset)

        word = relocation_of("chosen").type
        with obj.edit() as b:
            greeting = obj.symbol("greeting")
            b.patch(greeting.section, greeting.offset, b"J")
            b.retarget(relocation_of("chosen"), obj.symbol("two"))
            b.remove_relocation(relocation_of("cleared"))
            b.remove_section(obj.section(".junk"))
            b.remove_symbol(obj.symbol("padding"))
            b.set_binding(obj.symbol("two"), "local")
            b.set_visibility(obj.symbol("chosen"), "hidden")
            b.rename_section(obj.section(".text"), ".text.moved")

            text = b.add_section(".rodata.added", b"a much longer text", flags="alloc")
            b.set_data(text, b"--")
            offset = b.append(text, b"added\\0")
            old = obj.symbol("added_text")
            new = b.add_symbol("added_text", text, offset, size=6, type="object")
            renamed = obj.symbol("renamed")
            for section in obj.sections:
                for r in section.relocations:
                    if r.symbol in (old, renamed):
                        b.retarget(r, new if r.symbol == old else obj.symbol("one"))
            b.remove_symbol(old)
            b.remove_symbol(renamed)
            b.rename_symbol(obj.symbol("one"), "renamed")

            start = b.add_section(".init_array", bytes(8), ("alloc", "write"), "init_array", 8)
            b.add_relocation(start, 0, word, b.add_symbol("constructor"))
            b.add_section(".bss.added", bytes(64), ("alloc", "write", "retain"), "nobits")
    """)
    work.write("other.c", '#include <stdio.h>\nvoid constructor(void) { printf("first "); }')
    work.neverc(target, "-c", "other.c")
    assert work.compile_and_run(PROGRAM, target, plugin, "other.o") == "first Jello 2 1 added 1"

    work.neverc(target, plugin, "-c", "main.c")
    listing = readelf(work, "-a", "main.o")
    assert re.search(r"FUNC +LOCAL +DEFAULT +\d+ two\n", listing)
    assert re.search(r"OBJECT +GLOBAL HIDDEN +\d+ chosen\n", listing)
    assert re.search(r"\.bss\.added +NOBITS +0+ \w+ 000040 00 WAR", listing)
    assert ".rela.text.moved" in listing
    assert "junk" not in listing
    assert "padding" not in listing


@pytest.mark.parametrize(
    "flags",
    [["--target=x86_64-linux-gnu", "-gz"], [f"--target={AARCH64}"], ["--target=i386-linux-gnu"]],
)
def test_groups_debug_sections_and_significant_addresses_survive(work, object_pass, flags):
    work.write(
        "in.c",
        """
        int twin(int x) { return x * 7; }
        int taken(int x) { return x * 7; }
        int (*pointer)(int) = taken;
        __asm__(".section .text.g,\\"axG\\",%progbits,g,comdat; g: .long twin - .");
        """,
    )
    flags = [*flags, "-c", "-O1", "-g", "-ffunction-sections", "-fstack-size-section", "in.c"]
    work.neverc(*flags, "-o", "plain.o")
    work.neverc(*flags, object_pass(RESTRUCTURE), "-o", "edited.o")

    def describe(name):
        tables = work.run("llvm-readobj-22", "--addrsig", "--section-groups", "-r", name).stdout
        code = work.run("llvm-objdump-22", "-dl", name).stdout
        debug = work.run("llvm-dwarfdump-22", "--all", name).stdout
        return re.sub(r"  Sym: first_local .*\n| \(\d+\)", "", tables + code + debug).replace(
            name, ""
        )

    assert "Sym: taken" in describe("plain.o")
    assert describe("edited.o") == describe("plain.o")
    assert "v1" in readelf(work, "-p", ".build_stamp", "edited.o")


def test_groups_follow_their_members(work, object_pass):
    work.write(
        "in.s",
        """
        .section .kept,"aG",@progbits,kept,comdat
        .quad 0
        .section .gone,"aG",@progbits,gone,comdat
        .quad target
        .section .describes_gone,"o",@progbits,.gone
        .byte 1
        """,
    )
    plugin = object_pass("""
        with obj.edit() as b:
            b.remove_section(obj.section(".gone"))
            b.add_relocation(obj.section(".kept"), 0, "R_X86_64_64", obj.symbol("target"), 5)
    """)
    work.neverc("--target=x86_64-linux-gnu", plugin, "-c", "in.s")
    listing = readelf(work, "-Sgr", "in.o")
    assert re.findall(r"\[(\w+)\] contains (\d+)", listing) == [("kept", "2")]
    assert "target + 5" in listing
    assert "gone" not in listing


@pytest.mark.parametrize("in_source", [66000, 65000])
def test_more_sections_than_the_header_can_count(work, object_pass, in_source):
    lines = (f'.section s{i},"a"\n.globl v{i}\nv{i}: .long {i}\n' for i in range(in_source))
    work.write("many.s", "".join(lines))
    plugin = object_pass("""
        with obj.edit() as b:
            b.remove_section(obj.section("s0"))
            for i in range(1000):
                section = b.add_section(f"t{i}", i.to_bytes(4, "little"), "alloc")
                b.add_symbol(f"w{i}", section)
    """)
    work.neverc(plugin, "-c", "many.s")
    last = f"v{in_source - 1}"
    main = f"""
        #include <stdio.h>
        extern int {last}, w999;
        int main(void) {{ printf("%d %d", {last}, w999); }}
    """
    assert work.compile_and_run(main, "many.o", "-Wl,--gc-sections") == f"{in_source - 1} 999"


def test_mistakes_are_refused_and_leave_the_object_as_it_was(work, object_pass, target):
    work.write("main.c", PROGRAM)
    plugin = object_pass("""
        text, data, one = obj.section(".text"), obj.section(".data"), obj.symbol("one")
        word = data.relocations[0].type
        other = frame.new_object()
        with other.edit() as b:
            foreign = b.add_section(".foreign")

        def refused(words, edit):
            def attempt():
                with obj.edit() as b:
                    b.patch(text, 0, b"oops")
                    b.append(data, b"oops")
                    b.rename_symbol(obj.symbol("main"), "oops")
                    b.add_relocation(b.add_section(".oops", bytes(8)), 0, word, one)
                    edit(b)
            note(refusal(attempt), words)

        refused("'one' was removed, but the relocation at .data+0x", lambda b: b.remove_symbol(one))
        refused("was removed, but the relocation", lambda b: b.remove_section(text))
        refused("two global symbols are named 'two'", lambda b: b.rename_symbol(one, "two"))
        refused("two global symbols are named 'one'", lambda b: b.add_symbol("one"))
        refused("past the end of '.data'", lambda b: b.set_data(data, b"x"))
        refused("do not fit", lambda b: b.patch(text, text.size, b"x"))
        refused("do not fit", lambda b: b.patch(text, 2**64 - 1, b"xx"))
        refused("no bytes in the file", lambda b: b.append(obj.section(".bss"), b"x"))
        refused("written from the symbols", lambda b: b.remove_section(obj.section(".symtab")))
        refused("written from the symbols", lambda b: b.set_data(obj.section(".rela.text"), b""))
        refused("another object file", lambda b: b.remove_section(foreign))
        refused("already", lambda b: b.add_section(".text"))
        refused("a name", lambda b: b.add_section(""))
        refused("power of two", lambda b: b.add_section("s", alignment=3))
        refused("did you mean 'progbits'", lambda b: b.add_section("s", type="progbit"))
        refused("entry_size", lambda b: b.add_section("s", flags="merge"))
        refused("only zeros", lambda b: b.add_section("s", b"x", type="nobits"))
        refused("NUL-terminated", lambda b: b.append(obj.section(".comment"), b"x"))
        refused("inside the section", lambda b: b.add_symbol("s", text, text.size + 1))
        refused("tls section", lambda b: b.add_symbol("s", data, type="tls"))
        refused("global or weak", lambda b: b.set_binding(obj.symbol("printf"), "local"))
        refused(f"did you mean '{word}'", lambda b: b.add_relocation(data, 0, word + "x", one))
        refused("inside the section", lambda b: b.add_relocation(data, data.size - 4, word, one))
        refused("inside a transaction", lambda b: obj.to_bytes())

        b = obj.edit()
        junk, added = obj.section(".junk"), b.add_section(".added")
        b.remove_section(junk)
        note(refusal(lambda: junk.name), "erased")
        b.rollback()
        note(refusal(lambda: added.name), "erased")
        note(refusal(b.add_section, ".late"), "has ended")
        note(junk.name, ".junk")
    """)
    assert_refusals(work.neverc(target, plugin, "-c", "main.c"))
    work.clang(target, "-c", "main.c", "-o", "clang.o")
    assert work.read_bytes("main.o") == work.read_bytes("clang.o")


@pytest.mark.parametrize("flags", [["-g"], ["-static", "-s"], ["-no-pie", "-Wl,--emit-relocs"]])
def test_linked_images(work, object_pass, target, flags):
    main = '#include <stdio.h>\nint main(void) { puts("marker: old"); }'
    work.compile_and_run(main, target, *flags)
    work.write("empty.s", "")
    plugin = object_pass("""
        image = frame.read_object(open("a.out", "rb").read())
        rodata = image.section(".rodata")
        with image.edit() as b:
            b.patch(rodata, rodata.data.index(b"marker: old"), b"marker: new")
        open("patched", "wb").write(image.to_bytes())
        with image.edit() as b:
            b.add_section(".stamp", b"stamped")
            b.remove_section(image.section(".comment"))
            b.add_symbol("in_rodata", rodata, 4)
            note(refusal(b.add_section, ".more", flags="alloc"), "no room")
            note(refusal(b.append, rodata, b"x"), "would move '.rodata'")
            note(refusal(b.set_data, rodata, b"x"), "would move '.rodata'")
            note(refusal(b.remove_section, rodata), "would move")
            for symbol in list(image.dynamic_symbols)[:1]:
                note(refusal(b.remove_symbol, symbol), "dynamic symbol")
            for relocation in [r for s in image.sections for r in s.relocations][:1]:
                note(refusal(b.remove_relocation, relocation), "linked image")
        open("extended", "wb").write(image.to_bytes())
        note(hex(image.symbol("in_rodata").value), hex(rodata.address + 4))
    """)
    assert_refusals(work.neverc(plugin, "-c", "empty.s"))
    assert work.read_bytes("patched") == work.read_bytes("a.out").replace(b": old", b": new")
    (work / "extended").chmod(0o755)
    assert work.execute("extended") == "marker: new\n"
    listing = readelf(work, "-Ss", "-p", ".stamp", "extended")
    assert "stamped" in listing
    assert "in_rodata" in listing
    assert ".comment" not in listing
    offsets = [
        re.findall(r"^0\w+ +\w+ (R_\w+)", readelf(work, "-r", name), re.MULTILINE)
        for name in ("a.out", "extended")
    ]
    assert offsets[0] == offsets[1]


def test_a_new_object_links(work, object_pass, target):
    work.write("empty.s", "")
    plugin = object_pass("""
        new = frame.new_object()
        with new.edit() as b:
            b.add_symbol("blob", b.add_section(".rodata", b"made\\0", "alloc"), size=5)
        open("blob.o", "wb").write(new.to_bytes())
        note(new.machine == obj.machine)
    """)
    assert notes(work.neverc(target, plugin, "-c", "empty.s")) == [True]
    main = "#include <stdio.h>\nextern char blob[];\nint main(void) { puts(blob); }"
    assert work.compile_and_run(main, target, "blob.o") == "made\n"
