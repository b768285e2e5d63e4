"""The released commits, their files out of git's history, and what their compilers wrote.

For a new release, add its commit to RELEASES and have its compiler write the stored files:

    python3 -m tests.releases.released COMMIT PATH/TO/neverc
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.project import ROOT, run

RELEASES = ("369a956",)
# Released tests of behaviour that was changed on purpose. The changelog has the upgrade steps.
SUPERSEDED_TESTS = (
    # Edited IR now names the plugin that edited it, and these three have different names.
    "tests/examples/test_negate.py::test_all_three_give_the_same_ir",
)

STORED = Path(__file__).parent / "stored"
EXAMPLES = "pluginsdk/python/examples"
# Reports name their files by absolute paths. The stored ones are moved to this folder.
STORED_URI = "file:///project"

SOURCES = {
    "fixable.c": """\
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
  char text[8];
  sprintf(text, "%d", 42);
  /* 数 */ long value = atoi(text);
  if (count = 1)
    printf("%d\\n", value);
}
""",
    "broken.c": "int broken(void) { return undeclared; }\n",
    "marked.c": """\
int printf(const char *, ...);
extern unsigned char *__start_patch_sites[], *__stop_patch_sites[];
int main(void) { printf("%d\\n", (int)(__stop_patch_sites - __start_patch_sites)); }
""",
}
MARKING_EXAMPLES = ("patchable_entries.py", "provenance.py")
BITCODE = {"full.bc": "-flto", "thin.bc": "-flto=thin"}
BITCODE_TARGET = "--target=x86_64-linux-gnu"


def check_out(commit, folder):
    """Unpacks the commit's tree. It needs a clone with the project's history."""
    run("git", "archive", f"--output={folder / 'tree.tar'}", commit, cwd=ROOT)
    shutil.unpack_archive(folder / "tree.tar", folder)
    return folder


def load(tree, *examples):
    return [f"-fplugin={tree / EXAMPLES / name}" for name in examples]


def store(commit, neverc, work):
    tree = check_out(commit, work)
    for name, text in SOURCES.items():
        (work / name).write_text(text)
    stored = STORED / commit
    stored.mkdir(parents=True, exist_ok=True)
    for name in ("fixable", "broken"):
        command = [neverc, *load(tree, "banned_api.py"), "-fsyntax-only", "--sarif=-", f"{name}.c"]
        report = subprocess.run(command, cwd=work, capture_output=True, text=True, check=False)
        (stored / f"{name}.sarif").write_text(report.stdout.replace(work.as_uri(), STORED_URI))
    for name, mode in BITCODE.items():
        plugins = load(tree, *MARKING_EXAMPLES)
        run(neverc, *plugins, BITCODE_TARGET, mode, "-c", "marked.c", "-o", stored / name, cwd=work)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        store(sys.argv[1], Path(sys.argv[2]).resolve(), Path(scratch).resolve())
