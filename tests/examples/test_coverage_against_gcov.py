"""The coverage example and GCC's gcov watch Debian's Lua run the same script.

The two compilers give some code to different lines, such as the parts of a statement that spans
several. So the counts are compared where both report a line, and a few may differ.
"""

import json
import re

import pytest

from tests.support import EXAMPLES, NEVERC, Workspace
from tools.debian import source_copy

SCRIPT = """
    local squares = coroutine.wrap(function() for i = 1, 50 do coroutine.yield(i * i) end end)
    local words, total = {}, 0
    for i = 1, 50 do words[i] = ("%05d"):format(squares() * 7919 % 10007) end
    table.sort(words)
    for digits in table.concat(words, ","):gmatch("[1-5]%d+") do total = total + digits end
    for i = 1, 20 do assert(not pcall(function() return ({})[i].x end)) end
    local object = setmetatable({}, {__index = function(_, key) return key:upper():rep(3) end})
    print(total, object.key, ("a-b c-d"):gsub("(%w)-(%w)", "%2%1"), utf8.char(20013), 7 // 2, 2^10)
    print(string.unpack("<i4z", string.pack("<i4z", 42, "text")))
    print(load(string.dump(load "return 1"))())
    os.exit(true)
"""
# Otherwise addresses and the clock decide how strings are kept, and -O what `tolower` is.
STEADY = ["-Dluai_makeseed(L)=1", "-DSTRCACHE_N=1", "-DSTRCACHE_M=2", "-D__NO_CTYPE"]
QUICK = ["lstrlib", "llex"]


def gcov_counts(work, folder, names):
    counts = {}
    for report in work.run("gcov", "-jt", *names, cwd=folder).stdout.splitlines():
        for file in json.loads(report)["files"]:
            for line in file["lines"]:
                place = file["file"], line["line_number"]
                counts[place] = counts.get(place, 0) + line["count"]
    return counts


def compare(work, names, level):
    folder = source_copy("lua5.4", work.path) / "src"
    sources = sorted(path.name for path in folder.glob("*.c") if path.stem != "luac")
    watched = [f"{name}.c" for name in names] if names else sources
    others = [name for name in sources if name not in watched]
    rest = [folder / "rest.o"] if others else []
    if others:
        work.clang("-r", *STEADY, *others, "-o", *rest, cwd=folder)
    work.run("gcc", "--coverage", *STEADY, "-c", *watched, cwd=folder)
    objects = [name.replace(".c", ".o") for name in watched]
    work.run("gcc", "--coverage", *objects, *rest, "-lm", "-o", "../1", cwd=folder)
    plugin = f"-fplugin={EXAMPLES / 'edge_coverage.py'}"
    work.run(NEVERC, plugin, "-g", level, *STEADY, *watched, *rest, "-lm", "-o", "../2", cwd=folder)
    outputs = {
        work.run("lua", "-e", SCRIPT, executable=folder.parent / n, cwd=folder).stdout for n in "12"
    }
    assert len(outputs) == 1

    expected = gcov_counts(work, folder, watched)
    rows = re.findall(r"^(.*):(\d+): (\d+)", (folder / "coverage.txt").read_text(), re.MULTILINE)
    found = {(file, int(line)): int(count) for file, line, count in rows}
    common = expected.keys() & found.keys()
    ran = {place for place in common if expected[place] or found[place]}
    differing = {at: (expected[at], found[at]) for at in sorted(ran) if expected[at] != found[at]}
    assert len(common) > 0.9 * len(expected)
    assert len(ran) > 300
    assert len(differing) < 0.01 * len(ran), differing
    return (folder / "coverage.txt").read_text()


def test_two_files(work):
    compare(work, QUICK, "-O0")


@pytest.mark.campaign
def test_all_of_lua_gives_one_report_at_each_level(work):
    plain, optimised = (compare(Workspace(work / level), None, level) for level in ("-O0", "-O2"))
    # When it optimises, Clang makes no code for `case 1: break;`.
    assert set(optimised.splitlines()) <= set(plain.splitlines())
    assert len(plain.splitlines()) - len(optimised.splitlines()) <= 1
