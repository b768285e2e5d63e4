"""The reports that the user asks of LLD: plugins do not disturb them, and failures remove them."""

import pytest

from tests.link.linking import PROGRAM
from tests.support.probes import probe

EVERYTHING = """
    for stage in ("RESOLVE_SYMBOLS", "GC", "ICF", "LAYOUT"):
        ctx.need_link_results(getattr(phases, f"LINK_{stage}"))
    ctx.link_pass(phases.LINK_GC, fn=lambda frame, link: [
        link.explain(name) for name in ("library", "main", "_Z5scalei")] and None)
"""
FILES = (
    "-Map=map,--why-extract=why,--print-gc-sections=gc,--dependency-file=deps,"
    "--print-archive-stats=stats"
)


@pytest.mark.parametrize(
    "options",
    [
        FILES,
        "-Map,map,--cref,--print-gc-sections,--no-print-gc-sections",
        "-Map=all,--why-extract=all,--print-archive-stats=all",
        "--cref",
        "-M,--print-icf-sections,--trace,-y,library,--why-live=lib*,--why-live=twin_a",
        "--print-gc-sections,--print-icf-sections",
        "--why-extract=-",
    ],
)
def test_plugins_leave_the_users_reports_alone(program, options):
    def link(*plugins):
        result = program.neverc(*plugins, *PROGRAM, f"-Wl,--gc-sections,--icf=all,{options}")
        written = {name: program.read_bytes(name) for name in program.files() - sources}
        for name in written:
            (program / name).unlink()
        return result.stdout, result.stderr, written

    plugin = probe(program, EVERYTHING)
    sources = program.files()
    plain = link()
    assert plain[0] or len(plain[2]) > 1
    assert link(plugin) == plain


def test_a_failed_link_keeps_its_reports(program):
    program.write("options", FILES.replace(",", " "))
    sources = program.files()
    program.neverc(*PROGRAM, "-Wl,@options")
    assert program.files() - sources == {"a.out", "map", "why", "deps", "stats"}
    assert "undefined symbol: library" in program.neverc_error("main.o", "-Wl,@options")
    assert program.files() - sources == {"map", "why", "deps", "stats"}
    assert "first.o" not in program.read("map") + program.read("deps")


def test_the_old_image_stays_until_the_commit(program):
    program.write("a.out", "old")
    register = "ctx.observer(phases.LINK_COMMIT, fn=lambda f: print(open('a.out').read()))"
    assert program.neverc(probe(program, register), *PROGRAM).stdout == "old\n"


def test_two_outputs_cannot_share_a_name(program):
    error = program.neverc_error(probe(program, EVERYTHING), *PROGRAM, "-Wl,-Map=./a.out")
    assert "two outputs of the link are named './a.out'" in error


def test_an_option_of_gnu_ld_gets_a_hint(program):
    error = program.neverc_error("-shared", *PROGRAM, "-Wl,--default-symver")
    assert "if '--default-symver' is an option of GNU ld, link with -fuse-ld=bfd" in error
