"""Under -flto the OLLVM example protects each function once, wherever it is named."""

import re

import pytest

from tests.lto.programs import code_of
from tests.support import EXAMPLES, ROOT
from tools.debian import source_copy

PLUGIN = f"-fplugin={EXAMPLES / 'ollvm/ollvm_plugin.py'}"
PROTECT = (PLUGIN, "--ollvm-sub", "--ollvm-bcf", "--ollvm-fla", "--ollvm-report")
PLACES = {"compile": (PROTECT, ()), "link": ((), PROTECT), "both": (PROTECT, PROTECT)}

MAIN = """
    int printf(const char *, ...);
    unsigned mix(unsigned, int);
    int main(int argc, char **argv) {
      for (int i = 0; i < argc + 1; i++)
        printf("%u ", mix(i, argc * 9));
    }
"""
MIX = """
    {}
    unsigned mix(unsigned x, int rounds) {{
      while (rounds--)
        x = x & 1 ? x * 3 + 0x1234567 : x / 2 + 7;
      return x;
    }}
"""


def build(work, lto, compiling, linking, attribute="__attribute__((noinline))", level="-O2"):
    """Returns the names of the functions that were reported as protected."""
    work.write("main.c", MAIN)
    work.write("lib.c", MIX.format(attribute))
    report = work.neverc(lto, level, "-c", "main.c", "lib.c", *compiling).stderr
    report += work.neverc(lto, level, "main.o", "lib.o", *linking).stderr
    return sorted(re.findall(r"protected '(.*?)'", report))


def is_flattened(code):
    """A state is decoded: multiplied by a large, random number, and cut to its top bits."""
    return bool(re.search(r"imull\s+\$-?0x[0-9a-f]{6,}.*\n(.*\n)?.*shrl\s+\$0x17", code))


@pytest.mark.parametrize("place", PLACES)
def test_each_function_is_protected_once(work, lto, place):
    build(work, lto, (), ())
    expected = work.execute()
    assert not is_flattened(code_of(work, "mix"))
    assert build(work, lto, *PLACES[place]) == ["main", "mix"]
    assert work.execute() == expected
    for name in ("main", "mix"):
        assert is_flattened(code_of(work, name))


def test_the_link_leaves_protected_code_as_it_is(work, lto):
    def final_ir(*linking):
        build(work, lto, PROTECT, (*linking, "-Wl,--save-temps"), level="-Os")
        saved = "lib.o.5.precodegen.bc" if "thin" in lto else "a.out.0.5.precodegen.bc"
        return work.run("llvm-dis-22", saved, "-o", "-").stdout

    def skeleton(text):
        """Constants are still folded, as the back end would do anyway."""
        body = re.search(r"^define [^\n]*@mix\(.*?^}", text, re.MULTILINE | re.DOTALL)[0]
        return re.findall(r"\b(?:br|switch|select|icmp|\w+ volatile)\b", body)

    without, with_plugin = final_ir(), final_ir(*PROTECT)
    compiled = skeleton(work.run("llvm-dis-22", "lib.o", "-o", "-").stdout)
    assert skeleton(without) == skeleton(with_plugin) == compiled
    assert "optnone" in without
    assert "optnone" not in with_plugin


@pytest.mark.parametrize("place", ["compile", "link"])
def test_a_function_that_asks_is_not_inlined_into_plain_code(work, lto, place):
    options = [(PLUGIN, "--ollvm-report") if named else () for named in PLACES[place]]
    assert build(work, lto, *options, '__attribute__((annotate("fla")))') == ["mix"]
    assert "1234567" not in code_of(work, "main")
    assert is_flattened(code_of(work, "mix"))


@pytest.mark.parametrize("place", ["link", "both"])
def test_hard_programs_keep_their_meaning(work, lto, place):
    compiling, linking = PLACES[place]
    work.neverc(lto, "-O2", "-c", ROOT / "tests/cases/hazards.c", *compiling)
    assert "protected" in work.neverc(lto, "hazards.o", *linking).stderr or compiling
    work.execute()


@pytest.mark.campaign
@pytest.mark.parametrize("place", PLACES)
def test_lua_is_protected_and_runs(work, lto, place):
    tree = source_copy("lua5.4", work.path) / "src"
    sources = sorted(path for path in tree.glob("*.c") if path.name not in ("luac.c", "onelua.c"))
    compiling, linking = PLACES[place]
    report = work.neverc(lto, "-O2", "-c", "-DLUA_USE_POSIX", *sources, *compiling).stderr
    report += work.neverc(lto, *(f"{path.stem}.o" for path in sources), "-lm", *linking).stderr
    assert report.count("protected 'luaV_execute") == 1
    script = "local t = {3, 1, 2}; table.sort(t); print(table.concat(t), pcall(error, 'x'))"
    assert work.execute("a.out", "-e", script) == "123\tfalse\tx\n"
