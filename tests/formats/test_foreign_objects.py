"""Reading and extending COFF, Mach-O and WebAssembly files, with LLVM's tools as the judge."""

import hashlib
import struct

import pytest

from tests.support.foreign import BARE_LINKS, FLAVORS, MINGW, bare_link

each_flavor = pytest.mark.parametrize("triple", FLAVORS)


def object_pass(work, *lines):
    body = "".join(f"\n        {line}" for line in lines)
    edit = f"def edit(self, frame, obj):\n    with obj.edit() as b:{body}"
    return work.plugin("ctx.object_pass(fn=self.edit)", edit)


def image_pass(work, *lines):
    body = "".join(f"\n        {line}" for line in lines)
    edit = f"def edit(self, frame, link):\n    with (obj := link.image).edit() as b:{body}"
    return work.plugin("ctx.link_pass(phases.LINK_POST_EMIT, fn=self.edit)", edit)


def global_symbols(work, path):
    """Each name, and whether it is defined."""
    lines = work.run("llvm-nm-22", "--extern-only", "--portability", path).stdout.splitlines()
    return {name: kind not in "Uw" for name, kind, *_ in map(str.split, lines)}


def relocations(work, path):
    return work.run("llvm-objdump-22", "--reloc", path).stdout.partition("RELOCATION")[2]


REPORT = """print({
            "kind": obj.kind,
            "machine": obj.machine,
            "sections": [(each.name, each.size) for each in obj.sections if each.data],
            "symbols": {s.name: s.is_defined for s in obj.symbols if s.binding != "local"},
            "counter": (c := obj.symbol("counter")) and c.section.data[c.offset :][:4],
            "start": (s := obj.symbol("start")) and (s.type, "execute" in s.section.flags),
        })"""


def check_report(work, text, path):
    report = eval(text)
    assert report["symbols"] == global_symbols(work, path)
    assert report["start"] == ("function", True)
    headers = work.run("llvm-objdump-22", "--section-headers", path).stdout.splitlines()[5:]
    listed = {(name, int(size, 16)) for _, name, size, *_ in map(str.split, headers)}
    code = {each for each in listed if each[0] in (".text", "__text", "CODE")}
    assert code
    assert code <= set(report["sections"])
    return report


@pytest.mark.parametrize("triple", BARE_LINKS)
def test_an_object_is_read_and_keeps_its_bytes(work, sources, triple):
    flags = f"--target={triple}", "-c", "-g", "-mno-incremental-linker-compatible", "start.c"
    work.clang(*flags, "-o", "clang.o")
    expected = work.read_bytes("clang.o")
    text = work.neverc(*flags, object_pass(work, REPORT), "-o", "clang.o").stdout
    report = check_report(work, text, "clang.o")
    assert (report["kind"], report["counter"]) == ("relocatable", b"\7\0\0\0")
    assert report["machine"] == triple.partition("-")[0].replace("arm64", "aarch64")
    # CodeView records the compiler's path.
    assert work.read_bytes("clang.o") == expected or "msvc" in triple


@each_flavor
def test_an_image_is_read(work, sources, triple):
    flags = *bare_link(triple), *["-Wl,-debug:symtab"] * ("msvc" in triple)
    text = work.neverc(*flags, *sources, image_pass(work, REPORT), "-o", "app.out").stdout
    assert check_report(work, text, "app.out")["kind"] == "executable"


@pytest.mark.campaign
def test_a_dll_shows_its_exports_and_imports(work):
    work.write("one.c", 'int puts(const char *); __declspec(dllexport) void one() { puts(""); }')
    plugin = image_pass(
        work, "print(obj.kind, *((s.name, s.is_defined) for s in obj.dynamic_symbols))"
    )
    text = work.neverc(*MINGW, "-shared", "one.c", plugin, "-o", "one.dll").stdout
    assert text.startswith("shared ('one', True)")
    assert "('puts', False)" in text


ADD_PARTS = (
    "prefix = '_' * (frame.object_format == 'macho')",
    "stamp = b.add_section('.build_stamp', b'v1', flags='alloc', alignment=64)",
    "b.append(stamp, b'.2 of 3\\0')",
    "b.add_symbol(prefix + 'stamp', stamp, size=10, type='object')",
    "b.add_symbol(prefix + 'stamp_end', stamp, offset=5)",
    "b.add_symbol('a_local_one', stamp, binding='local')",
    "b.add_section('.remark', b'not for the program')",
)


@pytest.mark.parametrize("triple", BARE_LINKS)
def test_added_parts_leave_the_rest_as_it_was(work, sources, triple):
    flags = f"--target={triple}", "-fno-stack-protector", "-O1", "-g", "-c", "start.c"
    work.neverc(*flags, "-o", "plain.o")
    work.neverc(*flags, object_pass(work, *ADD_PARTS))
    added = {"_" * ("apple" in triple) + name: True for name in ("stamp", "stamp_end")}
    assert global_symbols(work, "start.o") == global_symbols(work, "plain.o") | added
    assert relocations(work, "start.o") == relocations(work, "plain.o") != ""
    work.write("twice.c", "extern char stamp[]; int twice(int n) { return stamp[n]; }\n")
    work.clang("-fuse-ld=lld", *bare_link(triple), "start.o", "twice.c", "-o", "app.out")
    assert b"v1.2 of 3" in work.read_bytes("app.out")
    assert b"not for the program" in work.read_bytes("app.out")


@each_flavor
def test_an_empty_object_can_be_extended(work, triple):
    work.write("empty.c", "")
    work.neverc(f"--target={triple}", "-c", "empty.c", object_pass(work, *ADD_PARTS))
    assert len(global_symbols(work, "empty.o")) == 2


# WebAssembly counts 128 segments in two bytes, and COFF has another layout for so many sections.
@pytest.mark.parametrize(
    "variables", [0, 126, pytest.param(70000, marks=pytest.mark.campaign)], ids=str
)
def test_a_program_reads_what_was_added(work, system, variables):
    flags, run = system
    alias = "b.add_symbol('alias', (f := obj.symbol('answer')).section, f.offset, type='function')"
    text = "".join(f"int v{i} = {i};\n" for i in range(variables))
    work.write("data.c", text + "int answer(void) { return 42; } int (*pointer)(void) = answer;\n")
    work.neverc(*flags, "-fdata-sections", "-c", "data.c", object_pass(work, *ADD_PARTS, alias))
    work.write(
        "main.c",
        """
        #include <stdio.h>
        extern char stamp[], stamp_end[];
        int alias(void);
        extern int (*pointer)(void);
        int main(void) {
          printf("%s|%s|%d|%d|%d", stamp, stamp_end, (int)((size_t)stamp % 64), alias(), pointer());
        }
        """,
    )
    work.neverc(*flags, "main.c", "data.o", "-o", "app.exe")
    assert run(work, "app.exe") == "v1.2 of 3|of 3|0|42|42"


def test_an_image_is_patched_and_gains_sections(work, system):
    flags, run = system
    work.write("main.c", '#include <stdio.h>\nint main(void) { printf("%s!", "before"); }\n')
    plugin = image_pass(
        work,
        "section = next(s for s in obj.sections if 'alloc' in s.flags and b'before' in s.data)",
        "b.patch(section, section.data.index(b'before'), b'behind')",
        "for i in range(20): b.add_section(f'.a_long_name_{i}', b'remark %d' % i)",
    )
    work.neverc(*flags, "main.c", plugin, "-o", "app.exe")
    assert run(work, "app.exe") == "behind!"
    dump = work.run("llvm-objdump-22", "-s", "--section=.a_long_name_19", "app.exe").stdout
    assert "remark 19" in dump


def test_a_patched_apple_image_is_signed_again(work, sources):
    plugin = image_pass(work, "b.patch(obj.section('__DATA,__data'), 0, b'patched!')")
    work.neverc(*bare_link("arm64-apple-macos13"), *sources, plugin, "-o", "app.out")
    image = work.read_bytes("app.out")
    directory = image.index(b"\xfa\xde\x0c\x02")
    hashes, _, _, count, limit = struct.unpack_from(">5I", image, directory + 16)
    pages = (image[:limit][4096 * i : 4096 * (i + 1)] for i in range(count))
    assert b"patched!" in image
    assert image[directory + hashes :] == b"".join(hashlib.sha256(page).digest() for page in pages)


@each_flavor
def test_added_sections_get_their_offsets(work, sources, triple):
    plugin = work.plugin(
        """
        ctx.object_pass(fn=self.edit)
        ctx.observer(phases.OBJECT_POST_LAYOUT, when="after", fn=self.show)
        """,
        """
        def edit(self, frame, obj):
            with obj.edit() as b:
                b.add_section(".stamp", b"here", flags="alloc")
        def show(self, frame):
            print([(s.offset, s.data) for s in frame.object_file.sections if "alloc" in s.flags])
        """,
    )
    placed = eval(work.neverc(f"--target={triple}", "-c", "start.c", plugin).stdout)
    assert placed[-1][1] == b"here"
    for offset, data in placed:
        assert work.read_bytes("start.o")[offset:].startswith(data)


@pytest.mark.parametrize(
    ("triple", "edit", "message"),
    [
        (FLAVORS[0], "b.rename_symbol(obj.symbol('start'), 'x')", "not supported for COFF files"),
        (FLAVORS[2], "obj.sections[0].relocations", "relocations is not supported for Mach-O"),
        (FLAVORS[2], "b.add_section('.seventeen_letter', b'')", "of 1 to 16 bytes, for Mach-O"),
        (FLAVORS[3], "b.remove_section(obj.section('CODE'))", "not supported for WebAssembly"),
    ],
)
def test_what_a_format_lacks_is_refused(work, sources, triple, edit, message):
    plugin = object_pass(work, edit)
    assert message in work.neverc_error(f"--target={triple}", "-c", "start.c", plugin)
    assert "start.o" not in work.files()


@each_flavor
def test_an_images_sizes_count_its_zeros(work, triple):
    work.write(
        "big.c", "int one = 1; char big[300000]; int start(int n) { return big[n] + one++; }"
    )
    flags = *bare_link(triple), *["-Wl,-debug:symtab"] * ("msvc" in triple)
    plugin = image_pass(
        work,
        "assert all(s.offset + s.size <= s.section.size for s in obj.symbols if s.section)",
        "print(sum(s.size for s in obj.sections if 'write' in s.flags))",
    )
    size = int(work.neverc(*flags, "big.c", plugin).stdout)
    # WebAssembly's memory starts out zeroed, and its files leave such data out.
    assert size == 4 if "wasm" in triple else 300004 <= size < 301000


def test_a_coff_file_that_is_cut_short_is_not_extended(work, sources):
    work.clang(*MINGW, "-c", "twice.c")
    work.write("short.o", work.read_bytes("twice.o")[:-30])
    plugin = work.plugin(
        "ctx.object_pass(fn=self.edit)",
        """
        def edit(self, frame, obj):
            short = frame.read_object(open("short.o", "rb").read())
            with short.edit() as b:
                b.add_section(".stamp", b"v1")
            short.to_bytes()
        """,
    )
    assert "not a valid COFF file" in work.neverc_error("-c", "start.c", plugin)
