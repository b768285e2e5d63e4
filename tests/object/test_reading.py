"""What the OBJECT table reads is what llvm-readobj reads."""

import json

import pytest

from tests.support.probes import assert_refusals, notes

SOURCE = """
    #include <stdio.h>
    __attribute__((visibility("hidden"))) int hidden = 1;
    __attribute__((weak)) int weak(void) { return 2; }
    __attribute__((common)) int common;
    _Thread_local int first = 1, second = 2;
    static int local(void) { return first + second; }
    int (*pointers[3])(void) = {local, weak, local};
    int main(void) { return puts("hi") + hidden + common < 0; }
"""

DUMP = """
    note(obj.kind, obj.machine, obj.entry)
    note([(s.name, s.address, s.offset, s.size, s.alignment) for s in obj.sections])
    for table in obj.symbols, obj.dynamic_symbols:
        note([(s.name, s.value, s.size, s.binding, s.is_defined) for s in table])
    note(sorted((r.section.address + r.offset, r.type, r.symbol.name if r.symbol else "")
                for s in obj.sections for r in s.relocations))
    note([(s.address, s.load_address, s.offset, s.file_size, s.memory_size, s.writable,
           s.executable) for s in obj.segments])
"""


def read_independently(work, name):
    options = ["-hSlrs", "--dyn-syms", "--elf-output-style=JSON"]
    (elf,) = json.loads(work.run("llvm-readobj-22", *options, name).stdout)
    sections = [each["Section"] for each in elf["Sections"][1:]]
    tables = [[each["Symbol"] for each in elf[key][1:]] for key in ("Symbols", "DynamicSymbols")]
    relocations = [each["Relocation"] for table in elf["Relocations"] for each in table["Relocs"]]
    segments = [each["ProgramHeader"] for each in elf["ProgramHeaders"]]

    def plain(name):
        return name["Name"].partition("@")[0].replace("-", "")

    def describe(symbol):
        binding, defined = symbol["Binding"]["Name"].lower(), symbol["Section"]["Value"] != 0
        return plain(symbol["Name"]), symbol["Value"], symbol["Size"], binding, defined

    def place(segment):
        keys = ("VirtualAddress", "PhysicalAddress", "Offset", "FileSize", "MemSize")
        flags = segment["Flags"]["Value"]
        return *(segment[key] for key in keys), bool(flags & 2), bool(flags & 1)

    return elf["ElfHeader"]["Entry"], [
        [
            (s["Name"]["Name"], s["Address"], s["Offset"], s["Size"], s["AddressAlignment"] or 1)
            for s in sections
        ],
        *([describe(symbol) for symbol in table] for table in tables),
        sorted((r["Offset"], r["Type"]["Name"], plain(r["Symbol"])) for r in relocations),
        [place(segment) for segment in segments if segment["Type"]["Name"] == "PT_LOAD"],
    ]


@pytest.mark.parametrize(
    ("kind", "flags"),
    [
        ("relocatable", ["-c", "-g"]),
        ("executable", ["-no-pie"]),
        ("shared", ["-Wl,--pack-dyn-relocs=relr"]),
    ],
)
def test_whole_files(work, object_pass, target, kind, flags):
    work.write("in.c", SOURCE)
    work.write("empty.s", "")
    work.neverc(target, "in.c", *flags, "-o", "file")
    plugin = object_pass('\n    obj = frame.read_object(open("file", "rb").read())' + DUMP)
    header, *parts = notes(work.neverc(plugin, "-c", "empty.s"))
    entry, expected = read_independently(work, "file")
    assert header == (kind, target.removeprefix("--target=").partition("-")[0], entry)
    assert parts == expected


def test_details(work, object_pass, target):
    work.write("in.c", SOURCE + '__asm__(".section .in_group,\\"aG\\",@progbits,key,comdat");')
    plugin = object_pass("""
        note({s.name: (s.type, s.visibility, s.section and s.section.name, s.offset)
              for s in obj.symbols})
        note({s.name: (s.type, s.flags, s.group and s.group.name) for s in obj.sections})
        note(obj.section(".tdata").data, obj.section(".bss"), obj.symbol("missing"))
        note([s.name for s in obj.section(".tdata").symbols if s.type == "tls" and s.size])
        start = obj.symbol("pointers").offset
        note([(r.offset - start, r.addend == obj.symbol("local").offset)
              for r in obj.symbol("pointers").section.relocations if r.symbol.name == ".text"])
    """)
    symbols, sections, found, in_section, relocations = notes(
        work.neverc(target, plugin, "-c", "in.c")
    )
    assert symbols["hidden"] == ("object", "hidden", ".data", 0)
    assert symbols["second"] == ("tls", "default", ".tdata", 4)
    assert symbols["common"] == ("common", "default", None, 0)
    assert symbols["puts"] == ("untyped", "default", None, 0)
    assert symbols["weak"] == ("function", "default", ".text", 0)
    assert sections[".text"] == ("progbits", ("alloc", "execute"), None)
    assert sections[".tdata"] == ("progbits", ("write", "alloc", "tls"), None)
    assert sections[".in_group"] == ("progbits", ("alloc",), "key")
    assert sections[".llvm_addrsig"] == ("llvm_addrsig", ("exclude",), None)
    assert found == (bytes([1, 0, 0, 0, 2, 0, 0, 0]), None, None)
    assert in_section == ["first", "second"]
    assert relocations == [(0, True), (16, True)]


def test_damaged_files_are_refused_or_read(work, object_pass):
    work.write("in.c", SOURCE + '__asm__(".section .in_group,\\"aG\\",@progbits,key,comdat");')
    plugin = object_pass("""
        import random
        whole = obj.to_bytes()
        note(refusal(frame.read_object, b""), "not ELF")
        note(refusal(frame.read_object, whole[:20]), "no ELF header")
        note(refusal(frame.read_object, whole[:-1]), "not a valid ELF file")
        choose = random.Random(1)
        for _ in range(3000):
            damaged = bytearray(whole)
            for _ in range(3):
                damaged[choose.randrange(len(whole))] = choose.choice([0, 1, 2, 3, 4, 9, 17, 255])
            try:
                copy = frame.read_object(damaged)
                with copy.edit() as b:
                    b.add_section(".new", b"x")
                    b.remove_section(choose.choice(list(copy.sections)))
                copy.to_bytes()
            except NevercError:
                pass
    """)
    assert_refusals(work.neverc(plugin, "-c", "in.c"))
