"""The seams of docs/seams.md that no feature's own tests would miss."""

from tests.support.probes import notes, probe

MAIN = "int main(void) { return 0; }"


def test_a_deep_parse_stays_on_the_thread_of_its_task(work):
    """Clang would move to a new thread once it had used 8 MiB of stack."""
    work.write("in.c", f"int {'*' * 12_000} NAME;")
    plugin = probe(work, 'ctx.macro("NAME", fn=lambda frame: note("expanded") or "name")')
    assert notes(work.neverc(plugin, "-fsyntax-only", "in.c")) == ["expanded"]


def test_text_follows_the_first_declaration(work):
    plugin = work.plugin('ctx.attribute("twinned", fn=lambda *_: "int twin = 1;")')
    source = "__attribute__((twinned)) int first;\nint main(void) { return twin - 1; }"
    assert work.compile_and_run(source, plugin) == ""


def test_an_old_report_stays_until_the_commit(work):
    work.write("main.c", MAIN)
    work.write("stats", "old")
    read = "ctx.observer(phases.LINK_COMMIT, fn=lambda f: note(open('stats').read()))"
    result = work.neverc(probe(work, read), "main.c", "-Wl,--print-archive-stats=stats")
    assert notes(result) == ["old"]
    assert "members" in work.read("stats")


def test_a_fatal_error_of_lld_fails_only_the_link(work):
    (work / "broken.o").write_bytes(b"\x7fELF\x02\x01\x01" + bytes(9) + b"\x01\x00" + bytes(8))
    plugin = probe(work, "pass", "def on_session_end(self, ctx): note('ended')")
    result = work.neverc(plugin, "broken.o", status=1)
    assert "linker command failed" in result.stderr
    assert notes(result) == ["ended"]


def test_a_link_that_distributes_its_work_shows_its_inputs(work):
    """LLD then makes a subclass of lto::LTO, which calls the constructor under its other name."""
    work.write("main.c", MAIN)
    plugin = probe(work, "ctx.observer(phases.LINK_LTO_RESOLVE, fn=lambda f: note('resolving'))")
    distributed = ["-flto=thin", "-fthinlto-distributor=/bin/false"]
    assert notes(work.neverc(plugin, *distributed, "main.c", status=1)) == ["resolving"]
