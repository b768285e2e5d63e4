"""libFuzzer on the parsers that we wrote. Each target in parsers/ also checks properties."""

from pathlib import Path

import pytest

from tests.support import BUILD, ROOT

TARGETS = Path(__file__).with_name("parsers")
# The sources under test, and inputs to start from.
PARSERS = {
    "versions": (
        ["host/semver.c"],
        ["1.2.3-rc.1+x\n>=1.2, <2 != 1.2.4", "1.0.0-a.10\n1.0.0-a.9b", "0.0.1\n*"],
    ),
    "options": (
        ["host/options.c", "host/option.c", "host/errors.c", "host/results.c"],
        ["-f\n-j-0x8000000000000000\n-u\n18446744073709551615\n-p=x", "-m=1\n2\n3\n--eh=b\n-jb=on"],
    ),
    "reports": (
        ["domains/link/reports.c"],
        [
            f"1 1 a 4 .text\n1 1 a 4 {'':8}a.o:(.eh_frame+0x0)\n1 1 0 1 {'':16}f\n1 1 0 1 x = 1",
            f"\nCross Reference Table\n\n{'f':50}a.o\n{'':50}l.a(:(b.o)\n{'x':50}script:1",
            "a.o\tl.a(:(b.o)\tf\nremoving unused section <internal>:(.bss)",
            "selected section a.o:(.text.f)\n  removing identical section a.o:(.text.g)",
            "live symbol: a.o:(f)\n>>> referenced by: a.o:(main) (entry point)",
        ],
    ),
}


@pytest.mark.parametrize("runs", [10_000, pytest.param(1_000_000, marks=pytest.mark.campaign)])
@pytest.mark.parametrize("name", PARSERS)
def test_no_text_breaks_the_parser(work, name, runs):
    sources, seeds = PARSERS[name]
    for number, seed in enumerate(seeds):
        work.write(f"corpus/{number}", seed.encode())
    work.clang(
        *("-std=gnu23", "-D_GNU_SOURCE", "-g", "-fsanitize=fuzzer,address,undefined"),
        *("-fno-sanitize-recover=all", f"-I{ROOT / 'neverc'}", f"-I{BUILD / 'include'}"),
        *(TARGETS / f"{name}.c", *(ROOT / "neverc" / each for each in sources)),
        *work.run("pkg-config", "--cflags", "--libs", "glib-2.0").stdout.split(),
    )
    log = work.run("./a.out", "-seed=1", f"-runs={runs}", "-max_len=400", "-timeout=60", "corpus")
    assert f"Done {runs} runs" in log.stderr
