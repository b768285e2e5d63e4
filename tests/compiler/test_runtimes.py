"""The compiler's run-time library: which one a link gets, and what it is told if there is none."""

from pathlib import Path

import pytest

from tests.support import BUILD

BUNDLED = BUILD / "lib/neverc/runtimes"
DIVIDES = """
    volatile unsigned long long big = 1ull << 40, seven = 7;
    volatile long double half = 0.5;
    int main(void) { return big / seven != 157073089682 || half * half != 0.25; }
"""
BARE = ("-nostdlib", "-Wl,-e,main", "main.c")


@pytest.fixture
def work(work):
    work.write("main.c", DIVIDES)
    return work


@pytest.mark.parametrize(
    ("triple", "options"),
    [
        *(
            ("arm-none-eabi", f"-mthumb -mcpu={options}")
            for options in (
                "cortex-m0plus -mfloat-abi=soft",
                "cortex-m3 -mfloat-abi=soft",
                "cortex-m4 -mfloat-abi=soft",
                "cortex-m4 -mfloat-abi=hard",
                "cortex-m23 -mfloat-abi=soft",
                "cortex-m33 -mfloat-abi=soft",
                "cortex-m33 -mfloat-abi=hard",
            )
        ),
        ("arm-none-eabi", "-mcpu=arm7tdmi"),
        *(
            ("riscv64-unknown-elf", f"-march={isa} -mabi={abi}")
            for isa, abi in (
                ("rv32e", "ilp32e"),
                ("rv32i", "ilp32"),
                ("rv32im", "ilp32"),
                ("rv32imac", "ilp32"),
                ("rv32imafc", "ilp32f"),
                ("rv64imac", "lp64"),
                ("rv64imafdc", "lp64d"),
            )
        ),
    ],
)
def test_the_variant_is_the_one_that_gcc_takes(work, triple, options):
    question = (*options.split(), "-print-libgcc-file-name")
    ours = Path(work.neverc(f"--target={triple}", *question).stdout.strip())
    assert ours.is_relative_to(BUNDLED)
    assert ours.samefile(work.run(f"{triple}-gcc", *question).stdout.strip())
    work.neverc(f"--target={triple}", *options.split(), *BARE, "-lgcc", "-Wl,--fatal-warnings")


@pytest.mark.parametrize(
    "target",
    ["riscv32", "aarch64-none-elf", "armv7a-none-eabihf", "armv7r-none-eabi", "armv6-none-eabihf"],
)
def test_other_processors_have_one_too(work, target):
    assert "libgcc.a(" in work.neverc(f"--target={target}", *BARE, "-lgcc", "-Wl,-t").stdout


def test_a_shared_library_links_without_gcc(work):
    options = ("--target=arm-linux-gnueabihf", "--gcc-toolchain=.", "-shared", "-fPIC", "-nolibc")
    traced = work.neverc(*options, "-B/usr/arm-linux-gnueabihf/lib", "main.c", "-Wl,-t").stdout
    assert f"{BUNDLED}/arm-linux-gnueabihf/libgcc.a(" in traced


def test_the_users_own_comes_first(work):
    work.write("own/libgcc.a", "INPUT(absent.o)")
    assert "absent.o" in work.neverc_error("--target=thumbv7m-none-eabi", *BARE, "-Lown", "-lgcc")


@pytest.mark.parametrize("triple", ["arm-linux-gnueabihf", "riscv64-linux-gnu"])
def test_a_sysroot_needs_no_gcc(work, triple):
    (work / "root/usr").mkdir(parents=True)
    (work / "root/usr/lib").symlink_to(f"/usr/{triple}/lib")
    (work / "no-gcc").mkdir()
    options = (f"--target={triple}", "--sysroot=root", "--gcc-toolchain=no-gcc", "-static")
    assert f"{BUNDLED}/{triple}/crtbeginT.o" in work.neverc(*options, "main.c", "-Wl,-t").stdout
    work.run(f"qemu-{triple.partition('-')[0]}", "a.out")


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--target=thumbv7m-none-eabi -nostdlib", "leaves out: add -lgcc"),
        ("--target=riscv32-unknown-elf -nostdlib -flto -Wl,-e,main", "leaves out: add -lgcc"),
        ("--target=thumbv7m-none-eabi -rtlib=compiler-rt", "add -rtlib=libgcc"),
        ("--target=thumbv6m-none-eabi", "/usr/lib/picolibc/arm-none-eabi/lib/thumb/v6-m/nofp"),
        ("--target=thumbebv7m-none-eabi", "libgcc, was not found: Debian has none"),
        ("--target=armv7a-linux-androideabi21", "part of the Android NDK"),
        ("--gcc-toolchain=. --sysroot=.", "install libgcc-12-dev"),
    ],
)
def test_a_link_that_lacks_one_is_told_where_to_get_it(work, options, advice):
    assert advice in work.neverc_error(*options.split(), "main.c")


def test_other_failures_get_no_advice(work):
    work.write("main.c", "int absent(void); int main(void) { return absent(); }")
    assert "note:" not in work.neverc_error("main.c")
    assert "note:" not in work.neverc_error("--target=thumbv7m-none-eabi", *BARE, "-lgcc")


@pytest.mark.campaign
def test_an_installation_has_its_own_copies(work):
    work.run("cmake", "--install", BUILD, "--prefix", "first")
    (work / "first").rename(work / "moved")
    assert [
        path for path in (work / "moved/lib/neverc/runtimes").rglob("*") if path.is_symlink()
    ] == []
    traced = work.run("moved/bin/neverc", "--target=thumbv6m-none-eabi", *BARE, "-lgcc", "-Wl,-t")
    assert f"{work / 'moved'}/lib/neverc/runtimes/arm-none-eabi/thumb/v6-m" in traced.stdout
    for name in ("wasi/libclang_rt.builtins-wasm32.a", "windows/libclang_rt.builtins-aarch64.a"):
        assert (work / "moved/lib/clang/22/lib" / name).is_file()
