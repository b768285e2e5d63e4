"""What `make demo` runs."""

import re
import sys

from tests.support import BUILD, ROOT


def test_demo(work):
    printed = work.run(sys.executable, "-m", "tools.demo", BUILD, cwd=ROOT).stdout
    assert printed.count("NEVER-C0DE: checksum d90dfbb8") == 2
    sizes = re.findall(r"(\d+) -> (\d+)", printed)
    assert sizes
    assert all(int(after) > 2 * int(before) for before, after in sizes)
