import re
from html.parser import HTMLParser

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "size_report.py")

ODD = '<b title="x">&名'
SOURCE = r"""
    const char big[30000] = {1};
    extern const char same[30000] __attribute__((alias("big")));
    char odd[10000] __asm__("<b title=\"x\">&名") = {1};
    int main(void) { return 0; }
"""


class Boxes(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.areas = set(), {}
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "div":
            fields = dict(attrs)
            *_, width, height = map(float, re.findall(r":([\d.]+)%;", fields["style"]))
            self.areas[fields["title"]] = width * height


def test_table_treemap_and_budget(cc, target):
    cc.write("main.c", SOURCE)
    cc.neverc(target, "-c", "-g", "main.c")
    table = cc.neverc(target, "main.o", "-s", "--size-html=size.html", "--size-rows=2").stdout
    rows = [line.split(maxsplit=2) for line in table.splitlines() if "%" in line]
    assert [row[2] for row in rows] == ["main.o", "[linker]", "big  main.o", f"{ODD}  main.o"]
    assert [row[0] for row in rows[2:]] == ["30,000", "10,000"]
    total = int(table.split()[1].replace(",", ""))
    in_sections = int(cc.run("llvm-size-22", "a.out").stdout.split()[9])
    assert 0 <= in_sections - total < 4096 + 200  # Padding belongs to no input.

    boxes = Boxes(cc.read("size.html"))
    assert not boxes.tags & {"b", "script", "link", "img"}
    assert round(boxes.areas["big 30,000 bytes"] / boxes.areas[f"{ODD} 10,000 bytes"], 1) == 3

    cc.neverc(target, "main.o", "-s", f"--size-budget={total}")
    error = cc.neverc_error(target, "main.o", "-s", f"--size-budget={total - 1}")
    assert "which is 1 over the budget" in error
    assert "a.out" not in cc.files()
