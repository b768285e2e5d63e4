"""What a path checker adds to the static analyser's own time."""

from collections.abc import Iterator

from bench.harness import Bench, Command, Row, Work, at_most
from tools.debian import source_package
from tools.project import ROOT

EXAMPLES = ROOT / "pluginsdk/python/examples"
CALLBACKS = """\
from neverc_plugin import Plugin

@Plugin(id="bench.files", name="Files", version="1.0.0")
class Files:
    def register(self, ctx):
        @ctx.on_path("after_call", only=["fopen", "freopen", "tmpfile"])
        def opened(frame, path):
            path.state[path.value] = path.node

        @ctx.on_path("before_call", only="fclose", with_state=True)
        def closed(frame, path):
            path.state.pop(path.arguments[0], None)

        @ctx.on_path(["dead", "escape"])
        def gone(frame, path):
            if path.event == "dead" and path.can_be(path.value, "!=", 0):
                path.report("never closed")
"""


def rows(bench: Bench) -> Iterator[Row]:
    callbacks = bench.scratch / "files.py"
    callbacks.write_text(CALLBACKS)
    sources = [
        source_package("lua5.4") / "src" / name for name in ("lauxlib.c", "liolib.c", "loadlib.c")
    ]
    alone: list[Command] = [[bench.neverc, "--analyze", path] for path in sources]
    for title, plugin in (
        ("`resource_leaks.py`", EXAMPLES / "resource_leaks.py"),
        ("`taint.py`", EXAMPLES / "taint.py"),
        ("Path callbacks in Python", callbacks),
    ):
        yield Row(
            f"{title} beside the analyser, on three files of Lua",
            Work([[*each, f"-fplugin={plugin}"] for each in alone], bench.scratch),
            "`--analyze` alone",
            Work(alone, bench.scratch),
            at_most(1.25),
            is_coarse=True,
        )
