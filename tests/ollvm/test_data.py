"""--ollvm-strings, --ollvm-constants and --ollvm-calls: what they hide, in running programs."""

import re
from pathlib import Path

import pytest

from tests.support.foreign import BARE_LINKS, MINGW, WASI, bare_link, run_wasi, wine
from tests.support.targets import on_targets

INPUTS = Path(__file__).parent / "inputs"
SOURCES = ("-w", INPUTS / "secrets.c", INPUTS / "other_file.c")
THREE = ("--ollvm-strings", "--ollvm-constants", "--ollvm-calls")
SIX = (*THREE, "--ollvm-sub", "--ollvm-bcf", "--ollvm-fla")
WORDS = ["secret".encode(codec) for codec in ("ascii", "utf-16-le", "utf-32-le")]
NUMBERS = [bytes.fromhex(each)[::-1] for each in ("811cc0de", "600dc0de", "51dec0de", "3333c0de")]
KEY = bytes.fromhex("dec03a9107ee5c18")


def readable(work, name, secrets=WORDS):
    image = work.read_bytes(name).replace(b"secrets", b"")
    return [secret for secret in secrets if secret in image]


def check(work, *flags, run=lambda work, name: work.execute(name)):
    work.clang(
        *SOURCES,
        *(each for each in flags if "ollvm" not in each),
        "-fuse-ld=lld",
        "-o",
        "plain.exe",
    )
    work.neverc(*SOURCES, *flags, "-o", "hidden.exe")
    assert run(work, "hidden.exe") == run(work, "plain.exe")
    assert readable(work, "plain.exe", [*WORDS, KEY]) == [*WORDS, KEY] or "mingw" in flags[0]
    assert not readable(work, "hidden.exe", [*WORDS, *NUMBERS, KEY])


@pytest.mark.parametrize(
    "flags", ["-O0 -g", "-O2", "-Os -fPIC", "-O2 -fno-pic -no-pie", "-O2 -flto", "-O2 -flto=thin"]
)
def test_secrets_are_hidden_and_the_program_runs(work, plugin, flags):
    check(work, *flags.split(), plugin, *THREE)


@on_targets("aarch64")
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_all_six_passes_on_every_target(cross, plugin, level):
    check(cross, level, plugin, *SIX)


def test_webassembly(work, plugin):
    check(work, *WASI, "-O2", plugin, *SIX, run=run_wasi)


@pytest.mark.campaign
def test_windows(work, plugin, tmp_path_factory):
    with wine(tmp_path_factory.mktemp("wine")) as run:
        check(work, *MINGW, "-O2", plugin, *SIX, run=run)


@pytest.mark.campaign
@pytest.mark.parametrize("sanitizer", ["address", "undefined", "thread", "memory"])
def test_sanitizers_find_nothing(work, plugin, sanitizer):
    work.clang(*SOURCES, "-o", "plain")
    work.neverc(*SOURCES, "-O1", f"-fsanitize={sanitizer}", "-fno-sanitize-recover", plugin, *SIX)
    assert work.execute() == work.execute("plain")
    assert not readable(work, "a.out", [b"secret-"])


@pytest.mark.parametrize("triple", BARE_LINKS)
def test_every_format_links_without_a_library(work, plugin, triple):
    source = """
        __attribute__((noinline)) int pick(const char *s, int n) { return n > 2 ? s[n] : *s; }
        int start(int n) { return n ? pick("secret-one", n) : pick("secret-two", 0x1234); }
    """
    work.neverc(*bare_link(triple), plugin, *THREE, work.write("a.c", source), "-o", "a.exe")
    assert not readable(work, "a.exe")


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_the_link_alone_can_hide_them(work, plugin, lto):
    work.clang(*SOURCES, "-o", "plain")
    work.neverc(*SOURCES, "-O2", lto, "-c")
    work.neverc("secrets.o", "other_file.o", "-O2", plugin, *THREE)
    assert work.execute() == work.execute("plain")
    assert not readable(work, "a.out", [*WORDS, *NUMBERS, KEY])


def test_the_optimiser_cannot_fold_them_back(work, plugin):
    work.neverc(*SOURCES[:2], "-O2", plugin, *THREE, "-S", "-emit-llvm", "-o", "a.ll")
    work.write("stripped.ll", work.read("a.ll").replace(" volatile ", " "))
    work.neverc("-O3", "-c", "stripped.ll")
    assert not readable(work, "stripped.o", [*WORDS, *NUMBERS, KEY])
    assert not re.search(
        r"R_X86_64_PLT32\s+classify", work.run("objdump", "-r", "stripped.o").stdout
    )


def test_calls_and_branches_are_indirect(work, plugin):
    work.neverc(*SOURCES, "-O1", plugin, "--ollvm-calls")
    listing = work.run("objdump", "--disassemble=main", "a.out").stdout
    assert set(re.findall(r"call .*<(\w+)", listing)) <= {"printf", "puts"}
    listing = work.run("objdump", "--disassemble=digest", "a.out").stdout
    assert set(re.findall(r"\t(j\w+)", listing)) == {"jmp"}


EXPORTS = """
    const char *greeting = "secret-greeting";
    const char banner[] = "secret-banner";
    char buffer[] = "secret-buffer";
"""
EARLY_READER = """
    #include <stdio.h>
    extern const char *greeting, banner[];
    extern char buffer[];
    __attribute__((constructor(0))) static void first(void) {
      buffer[0] = 'S';
      printf("%s %s ", greeting, banner);
    }
    void finish(void) { puts(buffer); }
"""


@pytest.mark.parametrize("reader", ["reader.o", "./libreader.so"])
def test_the_earliest_constructors_of_other_files_see_plain_text(work, plugin, reader):
    work.clang("-w", "-fPIC", "-c", work.write("reader.c", EARLY_READER))
    work.clang("-shared", "reader.o", "-o", "libreader.so")
    source = work.write("main.c", EXPORTS + "void finish(void); int main(void) { finish(); }")
    work.neverc(reader, source, "-O2", plugin, "--ollvm-strings")
    assert work.execute() == "secret-greeting secret-banner Secret-buffer\n"
    assert not readable(work, "a.out")


def test_a_shared_library_hides_what_it_does_not_export(work, plugin):
    flags = ("-O2", "-fPIC", "-shared", plugin, *THREE, "--ollvm-report")
    report = work.neverc(*flags, work.write("lib.c", EXPORTS), "-o", "lib.so").stderr
    assert "'banner' stays readable, since another definition may take its place" in report
    assert not readable(work, "lib.so", [b"secret-greeting"])
    work.clang(
        "-w", work.write("main.c", EARLY_READER + "int main(void) { finish(); }"), "./lib.so"
    )
    assert work.execute() == "secret-greeting secret-banner Secret-buffer\n"


def test_threads_that_arrive_together_all_see_plain_text(work, plugin):
    source = f"""
        #include <pthread.h>
        #include <string.h>
        static pthread_barrier_t gate;
        __attribute__((noinline)) const char *text(void) {{ return "{"secret" * 10000}"; }}
        static void *run(void *) {{
          pthread_barrier_wait(&gate);
          return (void *)(strlen(text()) - 60000);
        }}
        int main(void) {{
          pthread_t threads[8];
          void *wrong = 0;
          pthread_barrier_init(&gate, 0, 8);
          for (int i = 0; i < 8; i++)
            pthread_create(&threads[i], 0, run, 0);
          for (int i = 0; i < 8 && !wrong; i++)
            pthread_join(threads[i], &wrong);
          return wrong != 0;
        }}
    """
    work.neverc("-w", work.write("a.c", source), plugin, "--ollvm-strings")
    for _ in range(20):
        work.execute()
    assert not readable(work, "a.out")


NO_LIBC = r"""
    static const char *const lines[] = {"secret-one\n", "secret-two\n"};
    const char *exported = "public\n";
    static long call(long number, long a, const void *b, long c) {
      __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
      return number;
    }
    __attribute__((force_align_arg_pointer)) void _start(void) {
      for (volatile int i = 0; i < 2; i++)
        call(1, 1, lines[i], 11);
      call(1, 1, exported, 7);
      call(60, 0, 0, 0);
    }
"""


@pytest.mark.parametrize("flags", ["-O0 -ffreestanding", "-O2 -ffreestanding", "-O2"])
def test_it_needs_no_libc_and_no_constructors(work, plugin, flags):
    source = work.write("a.c", NO_LIBC)
    result = work.neverc(
        source, *flags.split(), "-nostdlib", "-static", plugin, *SIX, "--ollvm-report"
    )
    assert work.execute() == "secret-one\nsecret-two\npublic\n"
    assert not readable(work, "a.out")
    assert ("may run no constructors" in result.stderr) == ("-ffreestanding" in flags)


def test_annotations_choose_what_is_hidden(work, plugin):
    source = """
        #include <stdio.h>
        #define WITH(name) __attribute__((annotate(name)))
        WITH("strings") const char *marked = "secret-marked";
        WITH("strings") void guarded(void) { puts("secret-shared"); }
        int main(void) { puts("secret-shared"), puts("ordinary"), puts(marked), guarded(); }
    """
    printed = work.compile_and_run(source, "-O2", plugin)
    assert printed.split() == ["secret-shared", "ordinary", "secret-marked", "secret-shared"]
    assert readable(work, "a.out", [b"secret", b"ordinary"]) == [b"ordinary"]


@pytest.mark.parametrize(
    ("qualifier", "reason"),
    [
        ('__attribute__((section("rom")))', "a section of its own"),
        ("_Thread_local", "thread-local"),
    ],
)
def test_what_an_annotated_function_leaves_readable_is_an_error(work, plugin, qualifier, reason):
    source = f"""
        {qualifier} const char fixed[] = "secret-fixed";
        __attribute__((annotate("strings"))) const char *get(void) {{ return fixed; }}
    """
    assert reason in work.neverc_error(plugin, "-c", work.write("a.c", source))


def test_the_decoder_is_protected_and_reported(work, plugin):
    result = work.neverc(*SOURCES, "-c", plugin, "--ollvm-strings", "--ollvm-fla", "--ollvm-report")
    assert re.search(r"protected '\.ollvm\.decode\.strings': .*fla [1-9]", result.stderr)


def test_a_table_of_branches_goes_with_its_inline_function(work, plugin):
    inline = 'inline const char *pick(int n) { if (n) return "secret-yes"; return "secret-no"; }\n'
    work.write("a.cpp", inline + "int other() { return pick(0)[7]; }")
    work.write("b.cpp", inline + "int other(); int main() { return other() + pick(1)[7] - 231; }")
    work.neverc("a.cpp", "b.cpp", plugin, *THREE)
    work.execute()


def test_a_protected_file_is_reused(work, plugin):
    flags = (
        *SOURCES[:2],
        "-O2",
        "-c",
        plugin,
        *SIX,
        "--incremental=store",
        "--incremental-report",
    )
    work.neverc(*flags, "-o", "first.o")
    assert "reused" in work.neverc(*flags, "-o", "second.o").stderr
    assert work.read_bytes("first.o") == work.read_bytes("second.o")


def test_a_literal_that_was_folded_away_is_hidden(work, plugin):
    source = work.write("a.c", 'int main(int n, char **v) { return !(n && "secret-note"); }')
    work.neverc(source, "-w", plugin, "--ollvm-strings")
    work.execute()
    assert not readable(work, "a.out")
