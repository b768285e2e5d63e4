"""What switches a finding off is in no preprocessed text, but a cache must follow it."""

import os

import pytest

from tests.caches.caches import build, differences, plain, write_old
from tests.diagnostics.linting import DECLARATIONS, REGISTER, TAG

CACHES = ["ccache-direct", "ccache-preprocessor", "ccache-depend", "sccache", "compile_cache"]
HEADER = DECLARATIONS + 'static inline int h(void) { return atoi(""); }'


@pytest.fixture(params=CACHES)
def is_reported(request, open_cache, work):
    """Builds with and without the cache, and says whether there was a finding."""
    write_old(work, "lib/deep/h.h", HEADER)
    write_old(work, "main.c", '#include "lib/deep/h.h"\n')
    plugin = work.plugin(REGISTER)
    os.utime(work / "plugin.py", (1e9, 1e9))

    def check(*arguments):
        cached = build(work, cache, plugin, *arguments)
        assert differences(cache, cached, build(work, plain(cache), plugin, *arguments)) == {}
        return TAG in cached["err"]

    with open_cache(request.param) as cache:
        check.cache = cache
        yield check


def test_a_comment_and_a_settings_file_come_and_go(work, is_reported):
    write_old(work, "lib/deep/h.h", f"{HEADER} // NOLINT")
    assert not is_reported()
    write_old(work, "lib/deep/h.h", HEADER)
    write_old(work, ".neverc-rules", f"[rules]\n{TAG} = off\n")
    assert not is_reported()
    write_old(work, "lib/.neverc-rules", f"[rules]\n{TAG} = error\n")
    assert is_reported()
    write_old(work, "lib/.neverc-rules", "")
    assert not is_reported()
    (work / ".neverc-rules").unlink()
    assert is_reported()
    assert not is_reported(f"-Wno-{TAG}")


@pytest.mark.parametrize("is_reported", ["ccache-direct", "sccache"], indirect=True)
def test_there_are_hits_once_no_file_is_missing(work, is_reported):
    for folder in (".", "lib/deep"):
        write_old(work, f"{folder}/.neverc-rules", "[settings]\ninherit = false\n")
    assert is_reported()
    assert is_reported()
    assert is_reported.cache.hits() == 1


@pytest.mark.parametrize("name", ["incremental", "thinlto"])
def test_a_silenced_pass_runs_again(work, open_cache, name):
    register = """
    ctx.option("--declare")
    ctx.rule("late")
    ctx.function_pass(phases.{}, fn=lambda f, each: f.emit_warning("late", rule="late", at=each))
    """
    plugin = work.plugin(register.format("IR_PASS_OPTIMIZER_LAST"))
    work.write("main.c", "int f(void) { return 1; }\n")
    with open_cache(name) as cache:
        work.write(".neverc-rules", "[rules]\ntest.plugin = off\n")
        assert build(work, cache, plugin, "-O2", "-g")["err"] == ""
        work.write(".neverc-rules", "")
        assert "late" in build(work, cache, plugin, "-O2", "-g")["err"]
