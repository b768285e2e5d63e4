"""Build systems put CFLAGS on a command twice. That must change nothing, for any example."""

import re
import shutil

import pytest

from tests.support import EXAMPLES, ROOT

SDK = ROOT / "pluginsdk"
PLUGINS = sorted(
    path
    for folder in (EXAMPLES, SDK / "examples", SDK / "templates")
    for path in folder.rglob("*")
    if path.suffix in (".py", ".c")
    and re.search(r"^@Plugin\(|neverc_plugin_entry\(", path.read_text(), re.MULTILINE)
)
PROGRAM = """
int atoi(const char *);
struct loose { char a; long b; char c; };
int main(int count, char **words) { return count > 1 ? atoi(words[1]) / count + 1 : 0; }
"""
# It serves as a number, a percentage, a name and a path.
VALUE = "100"


def every_option(work, load):
    """Each option that --help lists under the plugin's name, with a value if it takes one."""
    listed = work.neverc(load, "--help").stdout.partition("\n\nRULES:")[0].rpartition("\n\n")[2]
    if not re.match(r".* \([\w.-]+ \d\S*\):\n", listed):
        return []
    options = re.findall(r"^  (-[^\s=,<[]+)\[?(=?)( ?<[^>]*>)?", listed, re.MULTILINE)
    assert len(options) == len(re.findall(r"^  \S", listed, re.MULTILINE))
    return [(name, joined, placeholder.strip(" <>")) for name, joined, placeholder in options]


def arguments(options):
    for name, joined, placeholder in options:
        value = re.sub(r"[\w-]+", VALUE, re.sub(r"\[.*?\]", "", placeholder))
        value = placeholder.split("|")[0] if "|" in placeholder else value
        yield from [f"{name}={value}"] if joined else [name, value] if placeholder else [name]


def outcome(work, flags):
    folder = type(work)(work / "build")
    shutil.rmtree(folder.path, ignore_errors=True)
    folder.write("main.c", PROGRAM)
    result = folder.neverc(*flags, "-O1", "main.c", "-o", "app", status=None)
    # Reports name the objects, and temporary ones have random names.
    printed = re.sub(r"main-\w+\.o", "main.o", result.stdout + result.stderr)
    files = {name: folder.read_bytes(name) for name in folder.files() if "/" not in name}
    return result.returncode, printed, files


@pytest.mark.parametrize("plugin", PLUGINS, ids=lambda path: str(path.relative_to(SDK)))
def test_twice_is_as_once(work, plugin):
    load = work.c_plugin(plugin.read_text()) if plugin.suffix == ".c" else f"-fplugin={plugin}"
    options = every_option(work, load)
    assert options or "ctx.option(" not in plugin.read_text()
    flags = [load, *arguments(options)]
    once = outcome(work, flags)
    assert "invalid value" not in once[1]
    assert outcome(work, flags * 2) == once
