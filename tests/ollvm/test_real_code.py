"""Debian's duktape, zlib and Lua, plain and protected, whole and in parts."""

import shlex

import pytest

from tests.split.support import SMALL_PARTS
from tests.support import NEVERC
from tools.debian import source_copy

DUKTAPE = "/usr/share/duktape"
SHELL = r"""
    #include "duktape.h"
    #include <stdio.h>
    int main(int argc, char **argv) {
      duk_context *context = duk_create_heap_default();
      int failed = duk_peval_string(context, argv[1]);
      puts(duk_safe_to_string(context, -1));
      return failed;
    }
"""
JAVASCRIPT = """
    function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    var caught; try { null.x; } catch (error) { caught = error.name; }
    JSON.stringify([fib(18), [3, 1, 2].sort(), "a-b".replace(/(\\w)-(\\w)/, "$2$1"), caught,
                    (0.1 + 0.2).toFixed(3), new Date(0).toISOString()]);
"""
LUA = """
    local co = coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i * i) end end)
    local words = {"pear", "fig", "apple"}; table.sort(words)
    print(co() + co() + co(), table.concat(words, ","), ("x=1"):match("(%a)=(%d)"))
    print(select(2, pcall(error, "thrown")), 7 // 2, 2^10, ("%5.2f"):format(math.pi))
"""

campaign = pytest.mark.campaign


@pytest.fixture(params=[[], [SMALL_PARTS]], ids=["whole", "split"])
def parts(request):
    return request.param


@pytest.fixture(params=["plain", "protected"])
def compiler(request, protect, parts):
    options = [*protect, "--ollvm-seed", "42", "--ollvm-probability", "80"]
    return shlex.join([str(NEVERC), *parts, *(options if request.param == "protected" else [])])


@pytest.mark.parametrize("level", ["-O0", pytest.param("-O2", marks=campaign)])
def test_duktape_runs_javascript(work, protect, level):
    work.write("shell.c", SHELL)
    work.neverc(level, *protect, f"-I{DUKTAPE}", "shell.c", f"{DUKTAPE}/duktape.c", "-lm")
    expected = '[2584,[1,2,3],"ba","TypeError","0.300","1970-01-01T00:00:00.000Z"]\n'
    assert work.execute("a.out", JAVASCRIPT) == expected


@campaign
def test_zlib_passes_its_tests(work, compiler):
    tree = source_copy("zlib", work.path)
    work.run("./configure", cwd=tree, env={"CC": compiler})
    printed = work.run("make", "-j2", "test", cwd=tree).stdout
    assert "zlib test OK" in printed
    assert "zlib shared test OK" in printed
    assert (b"invalid block type" in (tree / "inflate.o").read_bytes()) != ("ollvm" in compiler)


@campaign
def test_lua_runs_scripts(work, compiler):
    tree = source_copy("lua5.4", work.path)
    work.run("make", "-j2", "linux", f"CC={compiler}", cwd=tree)
    printed = work.run(tree / "src/lua", "-e", LUA).stdout
    assert printed == "14\tapple,fig,pear\tx\t1\nthrown\t3\t1024.0\t 3.14\n"
    assert (b"step is zero" in (tree / "src/lvm.o").read_bytes()) != ("ollvm" in compiler)
