import pytest

from tests.mir.machine import disassemble, is_arm
from tests.support import EXAMPLES

PLUGIN = f"-fplugin={EXAMPLES / 'patchable_entries.py'}"

# It prints the offset of each site in its image.
SITES = r"""
    #include <stdio.h>
    #define HIDDEN __attribute__((visibility("hidden")))
    extern HIDDEN char *__start_patch_sites[], *__stop_patch_sites[];
    extern HIDDEN char __ehdr_start[];
    HIDDEN void sites(void) {
      for (char **site = __start_patch_sites; site < __stop_patch_sites; site++)
        printf("%tx ", *site - __ehdr_start);
      puts("");
    }
"""


def functions_at(work, offsets, image):
    """The names of the functions that start at these offsets of a position-independent image."""
    rows = [line.split() for line in work.run("llvm-nm-22", "-U", image).stdout.splitlines()]
    names = {int(address, 16): name for address, kind, name in rows if kind in "tTW"}
    return sorted(names[int(offset, 16)] for offset in offsets.split())


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_program_patches_its_own_entries(work, target, level):
    source = """
        #include <stdint.h>
        #include <stdio.h>
        #include <string.h>
        #include <sys/mman.h>
        extern char *__start_patch_sites[], *__stop_patch_sites[];
        int version(void) { return 1; }
        int (*volatile call)(void) = version;
        #ifdef __aarch64__
        static const uint32_t return_7[] = {0x528000e0, 0xd65f03c0};
        #else
        static const uint8_t return_7[] = {0xb8, 7, 0, 0, 0, 0xc3};
        #endif
        int main(void) {
          char *site = __start_patch_sites[0];
          printf("%td ", __stop_patch_sites - __start_patch_sites);
          printf("%d %d", site == (char *)version, call());
          mprotect((void *)((uintptr_t)site & -4096), 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
          memcpy(site, return_7, sizeof return_7);
          __builtin___clear_cache(site, site + sizeof return_7);
          printf(" %d\\n", call());
        }
    """
    flags = (target, level, PLUGIN, "--patch-bytes=12")
    assert work.compile_and_run(source, *flags) == "2 1 1 7\n"
    count = 3 if is_arm(target) else 12
    code = disassemble(work, "version")
    assert code[:count] == ["nop"] * count
    assert code[count] != "nop"


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--target=aarch64-linux-gnu",
        "-flto=thin",
        "-fuse-ld=bfd",
        "-fuse-ld=bfd -fno-integrated-as",
        "-fuse-ld=bfd -Wl,-z,start-stop-gc",
    ],
)
def test_the_sites_are_those_of_the_functions_that_the_linker_keeps(work, flags):
    # The linker discards the second copy of a group.
    for name in ("first.ll", "second.ll"):
        work.write(name, "$shared = comdat any define weak_odr void @shared() comdat { ret void }")
    work.write("sites.c", SITES)
    work.write("library.c", "void sites(void); void library(void) { sites(); }")
    work.write("other.c", "void shared(void); void other(void) { shared(); } void dead(void) {}")
    main = """
        void shared(void), other(void), library(void), sites(void);
        __attribute__((no_instrument_function)) void exempt(void) {}
        int main(void) { exempt(), shared(), other(), sites(), library(); }
    """
    work.write("main.c", main)
    build = (PLUGIN, *flags.split(), "-ffunction-sections", "-Wl,--gc-sections", "sites.c")
    work.neverc(*build, "-fPIC", "-shared", "library.c", "-o", "library.so")
    work.neverc(*build, "first.ll", "second.ll", "main.c", "other.c", "./library.so")
    program, library = work.execute().splitlines()
    assert functions_at(work, library, "library.so") == ["library", "sites"]
    found = functions_at(work, program, "a.out")
    # By default GNU ld keeps whatever lies between __start_ and __stop_, and so its function.
    is_kept = "bfd" in flags and "start-stop-gc" not in flags
    assert found == ["dead"] * is_kept + ["main", "other", "shared", "sites"]


def test_the_room_is_neither_outlined_nor_put_before_a_landing_pad(work):
    work.write("main.c", "".join(f"int f{n}(void) {{ return {n}; }}" for n in range(6)))
    flags = ("--target=aarch64-linux-gnu", "-Oz", "-mbranch-protection=bti", "-c", "main.c")
    work.neverc(PLUGIN, "--patch-bytes=4", PLUGIN, "--patch-bytes=30", *flags)
    assert disassemble(work, "f3", "main.o")[:9] == ["bti c"] + ["nop"] * 8
