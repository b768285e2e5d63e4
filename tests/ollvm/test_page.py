"""--ollvm-report=PAGE."""

import re
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import pytest

from tests.ollvm.test_protection import source


def rows(work):
    found = re.findall(r'<tr class="(\w+)"><td>(.*?)</td>', work.read("out/page.html"))
    return sorted((unescape(name), style) for style, name in found)


@pytest.fixture
def options(plugin):
    return plugin, "--ollvm-sub", "--ollvm-report=out/page.html"


def test_parallel_commands_make_one_page(work, options):
    names = [f"f{index}" for index in range(6)]
    options += "-fPIC", "--ollvm-exclude=f0", "--ollvm-exclude=typo"
    for name in names:
        work.write(f"{name}.c", source(name))
    with ThreadPoolExecutor(len(names)) as pool:
        results = pool.map(lambda name: work.neverc(*options, "-c", f"{name}.c"), names)
    assert [result.stderr for result in results] == [""] * len(names)
    assert rows(work) == [("f0", "plain"), *((name, "protected") for name in names[1:])]
    page = work.read("out/page.html")
    assert "Functions protected: 5 of 6" in page
    linked = work.neverc(*options, "-shared", *(f"{name}.o" for name in names)).stderr
    for text in (linked, unescape(page)):
        assert re.findall(r"(--ollvm-\w+ '\w+') matches nothing", text) == [
            "--ollvm-exclude 'typo'"
        ]

    work.neverc(*options, "-c", *(f"{name}.c" for name in reversed(names)))
    assert work.read("out/page.html") == page


def test_the_page_follows_the_sources(work, options):
    work.neverc(*options, "-c", work.write("a.c", source("old")), work.write("b.c", source("gone")))
    for name in ("b.c", "b.o"):
        (work.path / name).unlink()
    for _ in range(2):
        work.neverc(*options, "--incremental=store", "-c", work.write("a.c", source("new")))
        assert rows(work) == [("new", "protected")]
        (work.path / "out/page.html").unlink()


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_a_link_adds_what_it_protects(work, options, lto):
    work.neverc(lto, "-fPIC", "-c", work.write("a.c", source("early")), *options)
    work.neverc(lto, "-fPIC", "-c", work.write("b.c", source("late")))
    work.neverc(lto, "-shared", "a.o", "b.o", *options)
    assert rows(work) == [("early", "protected"), ("late", "protected")]


def test_users_text_stays_text(work, options):
    markup = "</section><script>&amp;{0}%s"
    text = (
        f'const char *f(int) __asm__("{markup}"); const char *f(int x) {{ return "<b>{markup}"; }}'
    )
    work.write('<i>"名.c', text)
    for name in ('<i>"名.c', work.write("a.c", source("f"))):
        work.neverc(*options, "-c", name, "--ollvm-exclude=<u>")
    page = work.read("out/page.html")
    assert not re.search("<(script|b|i|u)>", page)
    assert (markup, "plain") in rows(work)
    assert f"Readable text: <code><b>{markup}</code>" in unescape(page)


def test_another_file_is_not_overwritten(work, plugin):
    before = work.write("a.c", source("f")).read_text()
    error = work.neverc_error(plugin, "--ollvm-report=a.c", "-c", "a.c")
    assert "cannot write 'a.c': it holds something other than a report" in error
    assert work.read("a.c") == before


def test_the_page_lists_the_text_that_is_really_readable(work, options):
    text = """
        struct { int n; char name[12]; } user = {1, "in a struct"};
        const void *f(int x) { return x ? (void *)L"wide text" : "许可证无效"; }
        __attribute__((annotate("strings"))) const char *g(void) { return "top secret"; }
    """
    work.neverc(*options, "-c", work.write("a.c", text))
    listed = re.search("Readable text: (.*)", work.read("out/page.html"))[1]
    assert re.findall("<code>(.*?)</code>", listed) == ["in a struct", "wide text", "许可证无效"]


def test_the_reports_say_that_names_stay_readable(work, options):
    work.write("a.c", "static int twice(int x) { return x + x; } int (*f)(int) = twice;")
    work.neverc(*options, "-c", "a.c")
    assert "until it is stripped: <code>twice</code>" in work.read("out/page.html")
    for flag, what in (("-g0", "symbols"), ("-g", "symbols and debug information")):
        remarks = work.neverc(*options, "--ollvm-report", flag, "-c", "a.c").stderr
        assert f"the {what} of 'a.c' show its names until the program is stripped" in remarks
