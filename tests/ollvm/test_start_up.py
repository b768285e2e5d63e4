"""Another file's encrypted variables are right for readers that no constructor precedes."""

import pytest

from tests.ollvm.test_data import readable

DATA = r"""
    const char banner[] = "secret-banner\n";
    const char *greeting = "secret-greeting\n";
    char buffer[] = "secret-buffer\n";
    const unsigned key[] = {0x0a636261};
"""
READER = r"""
    extern const char banner[], *greeting;
    extern const unsigned key[];
    __attribute__((weak)) char buffer[15];
    const char *volatile through = banner;
    long call(long number, long a, const void *b, long c) {
      __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
      return number;
    }
    void by_table(void) { call(1, 1, through, 14), call(60, 0, 0, 0); }
    void by_weak(void) { call(1, 1, buffer, 14), call(60, 0, 0, 0); }
    void by_name(void) { call(1, 1, greeting, 16), call(1, 1, key, 4), call(60, 0, 0, 0); }
"""
BARE = ("-nostdlib", "-static", "-mstackrealign")


@pytest.mark.parametrize("flags", ["-O0", "-O2 -fuse-ld=lld -fdata-sections -Wl,--gc-sections"])
def test_a_program_that_runs_no_constructors(work, protect, flags):
    files = work.write("data.c", DATA), work.write("reader.c", READER)
    work.neverc("-w", *BARE, *flags.split(), *protect, "-c", *files)
    printed = {"by_table": "secret-banner\n", "by_weak": "secret-buffer\n"}
    for entry, text in (printed | {"by_name": "secret-greeting\nabc\n"}).items():
        work.clang("-w", *BARE, *flags.split(), "data.o", "reader.o", f"-Wl,-e,{entry}")
        assert work.execute() == text
        assert not readable(work, "a.out")


@pytest.mark.parametrize("mode", ["-fhosted", "-ffreestanding"])
def test_a_literal_that_goes_straight_to_assembly(work, protect, mode):
    source = READER + 'void begin(void) { call(1, 1, "folded", 6), call(60, 0, 0, 0); }'
    files = work.write("data.c", DATA), work.write("reader.c", source)
    work.neverc(*BARE, *protect, "-O2", mode, *files, "-Wl,-e,begin")
    assert work.execute() == "folded"
    assert not readable(work, "a.out", [b"folded"])


def test_a_bare_link_with_other_objects_draws_a_warning(work, protect):
    files = work.write("data.c", DATA), work.write("reader.c", READER)
    command = (*BARE, *protect, "-Wl,-e,by_name", files[0])
    assert work.neverc(*command, files[1]).stderr == ""
    work.clang("-c", files[1])
    assert "may run no constructors" in work.neverc(*command, "reader.o").stderr
    assert work.neverc(*command, "reader.o", "-ffreestanding").stderr == ""
    assert work.execute() == "secret-greeting\nabc\n"


EARLY = """
    #include <stdio.h>
    extern const char *greeting;
    static char first;
    static void early(void) { first = *greeting; }
"""
PREINIT = f"""{EARLY}
    __attribute__((used, section(".preinit_array"))) static void (*entry)(void) = early;
    int main(void) {{ putchar(first); }}
"""
RESOLVER = f"""{EARLY}
    static int get(void) {{ return first; }}
    static int (*resolve(void))(void) {{ return early(), get; }}
    int chosen(void) __attribute__((ifunc("resolve")));
    int main(void) {{ putchar(chosen()); }}
"""


@pytest.mark.parametrize("reader", [PREINIT, RESOLVER], ids=["preinit_array", "resolver"])
def test_readers_that_run_before_constructors(work, protect, reader):
    work.neverc(work.write("a.c", reader), work.write("data.c", DATA), "-O2", *protect)
    assert work.execute() == "s"
    assert not readable(work, "a.out")


@pytest.mark.parametrize(
    "library", [["./data.so"], ["data.o", "-static"]], ids=["shared", "static"]
)
def test_a_library_is_ready_before_the_program_starts(work, protect, library):
    work.neverc("-c", "-fPIC", "-fstack-protector-all", *protect, work.write("data.c", DATA))
    work.clang("-shared", "data.o", "-o", "data.so")
    work.clang(work.write("a.c", PREINIT), *library)
    assert work.execute() == "s"
    assert not readable(work, "data.so", [b"secret-greeting"])


def test_an_object_without_exported_data_can_go_in_a_library(work, protect):
    source = 'static char text[] = "secret"; char *get(void) { return text; }'
    work.neverc("-c", "-fPIE", *protect, work.write("a.c", source))
    work.clang("-shared", "a.o", "-o", "a.so")
    work.clang(work.write("b.c", "char *get(void); int main() { return *get() - 's'; }"), "./a.so")
    work.execute()
