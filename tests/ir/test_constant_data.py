"""The bytes of constants, and constants that are computed from addresses."""

import pytest

from tests.ir.scripts import module_pass, run_script
from tests.support.foreign import BARE_LINKS, WASI, bare_link, run_wasi
from tests.support.targets import on_targets

DATA = r"""
    #define AT(name) name [[gnu::section("at_" #name)]]
    typedef short four __attribute__((vector_size(8)));
    struct padded { char c; long long n; unsigned bits : 11; short s[3]; } AT(padded) =
        {1, -2, 0x5a5, {3, 4, 0x1234}};
    struct { float f; double d[2]; long double l; } AT(reals) = {1.5f, {-0.1, -0.0}, 1e100L};
    four AT(lanes) = {1, -2, 0x304, 4};
    _BitInt(100) AT(wide) = -12345678901234567890123wb;
    __WCHAR_TYPE__ AT(text)[40] = L"wide \u4e2d";
    union { char c; int n; } AT(partial) = {7};
"""
VARIABLES = ("padded", "reals", "lanes", "wide", "text", "partial")


@pytest.mark.parametrize("triple", ["x86_64-linux-gnu", "i686-linux-gnu", "aarch64_be-linux-gnu"])
def test_the_bytes_are_those_of_clangs_object(work, triple):
    script = """
        with module.edit() as b:
            for each in module.variables:
                data, addresses = module.bytes_of(each.initializer)
                assert not addresses
                again = b.from_bytes(each.value_type, data)
                assert module.bytes_of(again)[0] == data
                assert again == each.initializer or "undef" in str(each)
                print(each.name, data.hex())
    """
    flags = (f"--target={triple}", "-std=gnu23", "-c", work.write("data.c", DATA))
    printed = work.neverc(module_pass(work, script), *flags).stdout
    work.clang(*flags)
    for name in VARIABLES:
        work.run("llvm-objcopy-22", f"--dump-section=at_{name}=bytes", "data.o", "copy.o")
        assert f"{name} {work.read_bytes('bytes').hex()}\n" in printed


@pytest.mark.parametrize(("triple", "byte"), [("aarch64", 0b0011), ("aarch64_be", 0b1100)])
def test_lanes_of_bits_are_packed(work, triple, byte):
    script = f"""
        bits = module.variable("bits").initializer
        assert module.bytes_of(bits)[0] == bytes([{byte}])
        with module.edit() as b:
            assert b.from_bytes(bits.type, bytes([{byte}])) == bits
    """
    source = "@bits = global <4 x i1> <i1 1, i1 1, i1 0, i1 0>"
    run_script(work, source, script, f"--target={triple}-linux-gnu")


def test_addresses_are_listed_apart(work):
    source = """
        int numbers[4], puts(const char *), own(void);
        struct { char tag; int *second; int (*print)(const char *); long place; } mixed =
            {9, &numbers[1], puts, (long)own};
    """
    script = """
        mixed = module.variable("mixed").initializer
        data, addresses = module.bytes_of(mixed)
        assert data == bytes([9]) + bytes(31)
        assert [(each.offset, each.value) for each in addresses] == list(
            zip([8, 16, 24], mixed.elements[-3:])
        )
        assert module.function("puts").is_library_function
        assert not module.function("own").is_library_function
        assert module.variable("numbers").is_preemptible
        with module.edit() as b:
            assert b.from_bytes(mixed.type, data, addresses) == mixed
            with refused("'data'", "32 bytes"):
                b.from_bytes(mixed.type, b"short")
            with refused("'addresses'", "ptr at 4"):
                b.from_bytes(mixed.type, data, [(4, addresses[0].value)])
            with refused("256 MiB"):
                module.bytes_of(b.zero("[1073741824 x i8]"))
    """
    run_script(work, source, script, "-fPIC", name="in.c")


READER = """
    extern const __UINTPTR_TYPE__ encoded;
    extern const int relative[2];
    __attribute__((visibility("hidden"))) int answer = 42, other = 7;
    int check(void) {
      return *(int *)(encoded - 0x1234567) * 100 +
             *(int *)((__UINTPTR_TYPE__)relative + relative[1] - 99);
    }
"""
WRITER = """
    if not module.variable("answer"):
        return
    with module.edit() as b:
        encoded, relative = module.variable("encoded"), module.variable("relative")
        b.set_initializer(encoded, b.encoded_address(module.variable("answer"), 0x1234567))
        distance = b.relative_address(module.variable("other"), relative, 99)
        b.set_initializer(relative, b.aggregate("[2 x i32]", [0, distance]))
"""
MAIN = 'int printf(const char *, ...); int main(void) { printf("%d", check()); }'


@on_targets("x86_64", "arm")
def test_the_linker_fills_in_encoded_and_relative_addresses(cross):
    assert cross.compile_and_run(READER + MAIN, module_pass(cross, WRITER)) == "4207"


def test_webassembly_has_them_for_data(work):
    work.neverc(*WASI, module_pass(work, WRITER), work.write("main.c", READER + MAIN))
    assert run_wasi(work) == "4207"


@pytest.mark.parametrize("triple", BARE_LINKS)
def test_every_format_links_them(work, triple):
    source = work.write("main.c", READER + "int start(void) { return check(); }")
    work.neverc(*bare_link(triple), module_pass(work, WRITER), source)


SYMBOLS = """
    int exported; static int local; _Thread_local int own;
    __attribute__((weak, visibility("hidden"))) extern int absent;
    int *use(int n) { return n ? &local : &absent; }
"""


def test_what_no_relocation_says_is_refused(work):
    script = """
        exported, local, own, absent = map(module.variable, ("exported", "local", "own", "absent"))
        with module.edit() as b:
            table = b.add_variable("table", "i32")
            with refused("'table' cannot hold the distance to @exported", "another image"):
                b.set_initializer(table, b.relative_address(exported, table))
            with refused("missing"):
                b.set_initializer(table, b.relative_address(absent, table))
            with refused("the base has to be in that variable"):
                b.add_variable("far", "i32", b.relative_address(local, table))
            with refused("thread-local"):
                b.encoded_address(own, 1)
            with refused("each thread has its own"):
                b.add_variable("pointer", "ptr", own)
            with refused("'key'"):
                b.encoded_address(local, -1)
            with refused("the address of a symbol"):
                b.encoded_address(b.zero("ptr"), 1)
            assert not module.variable("far") and table.initializer.integer == 0
    """
    run_script(work, SYMBOLS, script, "-fPIC", name="in.c")


def test_webassembly_adds_nothing_to_a_function(work):
    script = """
        with module.edit() as b, refused("an offset from @use", "WebAssembly"):
            b.add_variable("table", "i32", b.encoded_address(module.function("use"), 4))
    """
    run_script(work, SYMBOLS, script, "--target=wasm32-wasip1", name="in.c")


def test_a_later_edit_cannot_put_the_target_out_of_reach(work):
    script = """
        with module.edit() as b:
            table = b.add_variable("table", "i32", linkage="external")
            b.set_initializer(table, b.relative_address(module.variable("local"), table))
            b.set_linkage(module.variable("local"), "external")
    """
    errors = work.neverc_error(module_pass(work, script), "-fPIC", "-c", work.write("a.c", SYMBOLS))
    assert "'table' cannot hold the distance to @local" in errors
