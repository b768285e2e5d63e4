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
    "arguments", ["dated.c", "pasted.c", "--sarif=r plain.c", "-xc -", "-fsyntax-only plain.c"]
)
def test_what_is_never_stored(work, arguments):
    work.write("pasted.c", "#define JOIN(a, b) a##b\nconst char *now = JOIN(__TI, ME__);")
    work.write("dated.c", "const char *built = __DATE__;")
    work.write("plain.c", "")
    outcome(work, "-c", *arguments.split(), input="")
    assert not (work / "cache").exists()


@pytest.mark.parametrize(
    "flags", ["-O2 -Rpass=inline", "-H", "-Xclang -fdump-record-layouts-complete -DNO_CODE"]
)
def test_a_hit_repeats_what_was_printed(work, flags):
    work.write(
        "a.h", "#warning again\nstatic int f(int x) { struct { int y; } s = {x}; return s.y; }"
    )
    work.write("a.c", '#include "a.h"\n#ifndef NO_CODE\nint g(int x) { return f(x); }\n#endif')
    plain = work.neverc(*flags.split(), "-c", "a.c")
    for expected in ("miss", "hit"):
        cached = work.neverc(*CACHE, *flags.split(), "-c", "a.c")
        messages, report = cached.stderr.rsplit("cache ", 1)
        assert report.startswith(expected)
        assert (cached.stdout, messages) == (plain.stdout, plain.stderr + "neverc: remark: ")


def test_serialised_diagnostics_are_always_written(work):
    work.write("a.c", "#warning again")
    for _ in range(2):
        outcome(work, "--serialize-diagnostics", "a.dia", "-c", "a.c")
        assert b"again" in work.read_bytes("a.dia")
        (work / "a.dia").unlink()


@pytest.mark.parametrize(
    "flags", ["-frandomize-layout-seed-file=named", "-O2 -mllvm -forceattrs-csv-path=named"]
)
def test_follows_files_that_options_name(work, flags):
    work.write("a.c", "int f(void) { return 0; } int g(void) { return 1; }")
    for function, expected in (("f", "miss"), ("f", "hit"), ("g", "miss")):
        work.write("named", f"{function},noinline\n")
        assert outcome(work, *flags.split(), "-c", "a.c") == expected


@pytest.mark.parametrize(
    ("register", "methods"),
    [
        ("pass", "def on_session_end(self, ctx): print(*self.seen)"),
        ("ctx.object_pass(fn=lambda frame, obj: print(*self.seen))", ""),
    ],
)
def test_a_plugin_that_gathers_for_later_sees_every_job(work, register, methods):
    gather = "ctx.ast_visitor('VarDecl', fn=lambda frame, node: self.seen.append(node.name))"
    plugin = work.plugin(f"self.seen = []; {gather}; {register}", methods)
    work.write("a.c", "int a;")
    assert [work.neverc(*CACHE, plugin, "-c", "a.c").stdout for _ in range(2)] == ["a\n"] * 2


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
