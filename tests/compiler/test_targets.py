"""With no plugin, each back end gives what Clang's gives."""

import pytest

TRIPLES = [
    "i686-linux-gnu",
    "armv7a-linux-androideabi24",
    "thumbv6m-none-eabi",
    "thumbv7em-none-eabihf",
    "riscv32-unknown-elf",
    "riscv64-linux-gnu",
    "wasm32-wasip1",
]

SOURCE = """
int next(int);
float scale = 1.5f;
int sum(int n, int key) {
  int total = 0;
  __asm__ volatile("nop");
  for (int i = 0; i < n; i++) total += i & 1 ? next(i) ^ key : total * scale;
  return total;
}
"""


@pytest.mark.parametrize("triple", TRIPLES)
def test_objects_are_clangs(work, triple):
    work.write("sum.c", SOURCE)
    work.write("idle.s", "nop\n" if "wasm" not in triple else ".functype f () -> ()\n")
    for arguments in (["-O2", "-g", "sum.c"], ["-flto", "sum.c"], ["idle.s"]):
        work.neverc(f"--target={triple}", *arguments, "-c", "-o", "ours.o")
        work.clang(f"--target={triple}", *arguments, "-c", "-o", "clangs.o")
        assert (work / "ours.o").read_bytes() == (work / "clangs.o").read_bytes()


@pytest.mark.parametrize(
    ("triple", "question"),
    [
        ("armv7a-none-eabi", "-print-supported-extensions"),
        ("riscv64-linux-gnu", "-print-supported-extensions"),
        ("riscv32-unknown-elf", "-print-enabled-extensions"),
    ],
)
def test_extensions_are_listed_as_by_clang(work, triple, question):
    ours, clangs = (run(f"--target={triple}", question) for run in (work.neverc, work.clang))
    assert ours.stdout == clangs.stdout


@pytest.mark.parametrize("options", ["-c", "-S", "-c -emit-llvm", "-S -emit-llvm", "-c -flto", ""])
def test_other_targets_are_refused(work, options):
    work.write("empty.c", "")
    error = work.neverc_error("--target=powerpc64le-linux-gnu", *options.split(), "empty.c")
    assert "the target 'powerpc64le-unknown-linux-gnu' is not supported" in error


def test_source_for_other_targets_can_still_be_checked(work):
    work.write("wide.c", "_Static_assert(sizeof(int) == 2, __VERSION__);")
    work.neverc("--target=msp430", "-fsyntax-only", "wide.c")
    assert "Clang" in work.neverc("--target=msp430", "-E", "wide.c").stdout
