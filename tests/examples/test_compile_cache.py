"""The compile cache example hits when it may, and never when it may not."""

import re

import pytest

from tests.support import EXAMPLES

CACHE = (f"-fplugin={EXAMPLES / 'compile_cache.py'}", "--cache-dir", "cache", "--cache-report")
MAIN = '#include <stdio.h>\n#include "value.h"\nint main(void) { printf("%d", VALUE); }\n'


def outcome(work, *arguments, **options):
    return " ".join(re.findall(r"cache (\w+):", work.neverc(*CACHE, *arguments, **options).stderr))


def build(work, *arguments):
    return outcome(work, "-Ifirst", "-Isecond", "main.c", *arguments), work.execute()


def test_follows_headers_flags_and_other_plugins(work):
    work.write("main.c", MAIN)
    work.write("second/value.h", "#define VALUE 1")
    assert build(work) == ("miss", "1")
    assert build(work) == ("hit", "1")
    assert build(work, "-O1") == ("miss", "1")
    work.write("second/value.h", "#define VALUE 2")
    assert build(work) == ("miss", "2")
    work.write("first/value.h", "#define VALUE 3")
    assert build(work) == ("miss", "3")
    assert build(work, work.plugin()) == ("miss", "3")
    assert build(work, work.plugin()) == ("hit", "3")
    assert build(work, work.plugin(header="EDITED = True")) == ("miss", "3")


def test_restores_every_output(work):
    work.write("a.c", "int a;")
    arguments = ("-c", "-MD", "-g", "-gsplit-dwarf", "a.c")
    assert outcome(work, *arguments) == "miss"
    outputs = {name: work.read_bytes(name) for name in ("a.o", "a.d", "a.dwo")}
    for name in outputs:
        (work / name).unlink()
    assert outcome(work, *arguments) == "hit"
    assert {name: work.read_bytes(name) for name in outputs} == outputs


def test_standard_output(work):
    work.write("a.c", "word")
    first, second = (work.neverc(*CACHE, "-E", "-P", "a.c") for _ in range(2))
    assert first.stdout == second.stdout == "word\n"
    assert "cache hit" in second.stderr


def test_follows_files_included_by_assembly(work):
    work.write("a.c", '__asm__(".incbin \\"data\\"");')
    for content in ("first text", "other text"):
        work.write("data", content)
        assert outcome(work, "-c", "a.c") == "miss"
        assert content.encode() in work.read_bytes("a.o")


@pytest.mark.parametrize(
    "arguments", ["warns.c", "dated.c", "-DNOW=__TIME__ plain.c", "-xc -", "-fsyntax-only plain.c"]
)
def test_what_is_never_stored(work, arguments):
    work.write("warns.c", "#warning again")
    work.write("dated.c", "const char *built = __DATE__;")
    work.write("plain.c", "")
    outcome(work, "-c", *arguments.split(), input="")
    assert not (work / "cache").exists()


def test_errors_still_fail(work):
    work.write("a.c", "oops")
    assert "a.c:1:1: error" in work.neverc_error(*CACHE, "-c", "a.c")
    assert work.files() == {"a.c"}


def test_object_passes_run_on_a_hit(work):
    stamp = """
        def stamp(self, frame, obj):
            with obj.edit() as b:
                b.add_section(".stamp", b"stamped")
        """
    plugin = work.plugin("ctx.object_pass(fn=self.stamp)", stamp)
    work.write("a.c", "int a;")
    for expected in ("miss", "hit"):
        assert outcome(work, plugin, "-c", "a.c") == expected
        assert work.read_bytes("a.o").count(b"stamped") == 1
