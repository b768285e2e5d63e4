"""The snippets of the guide do what it says."""

import re

from tests.ir.scripts import module_pass
from tools.project import ROOT


def test_the_snippets_work(work):
    guide = (ROOT / "docs/guides/ir.md").read_text()
    plugin = module_pass(work, "\n".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)))
    work.write("main.c", "int main(int count, char **words) { return 6 / (count - 1) - 6; }")
    result = work.neverc(plugin, "main.c")
    assert "remark: division by a variable: %" in result.stderr
    assert re.search("leave function `@main` invalid: block `%.*` has no terminator", result.stdout)
    assert work.execute(status=3) == "division by zero\n"
    assert work.execute("a.out", "word") == ""
