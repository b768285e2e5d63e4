"""--incremental. Each round makes a new edit, and the warm-up is the first build."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.groups.projects import make_git, new_folder
from bench.groups.real_code import one_by_one, sqlite, typical_files
from bench.harness import CLANG, Bench, Command, Row, Work, at_most, faster
from tools import debian

INCREMENTAL = "--incremental=store"

# sed scripts, in which $$ is a new number each time. The declaration goes in half way down.
ADD_DECLARATION = r"/^void set_alternate_index_output(/a int added_$$(void);"
IN_FUNCTION = r"/^SQLITE_PRIVATE void sqlite3DropTable(.*{/"
STATEMENT = r"if( noErr==$$ ) sqlite3_log(noErr, \"edited\");"
EDIT_LINE = f"{IN_FUNCTION}s/$/ {STATEMENT}/"
ADD_LINE = f"{IN_FUNCTION}a {STATEMENT}"


def edit(script: str, file: str) -> Command:
    return ["sh", "-c", f'sed -i.old "{script}" {file} && ! cmp -s {file} {file}.old']


def rebuild_git(bench: Bench, cc: str, flags: str) -> Work:
    commands = [edit(ADD_DECLARATION, "cache.h"), ["env", "CCACHE_DIR=store", *make_git(cc, flags)]]
    return Work(commands, debian.source_copy("git", new_folder(bench)))


def rebuild_sqlite(bench: Bench, script: str, *command: str | Path) -> Work:
    folder = new_folder(bench)
    shutil.copy(sqlite(), folder)
    return Work([edit(script, "sqlite3.c"), [*command, "-c", "sqlite3.c"]], folder)


def first_build(bench: Bench, title: str, files: list[Path], flags: str) -> Row:
    plain = one_by_one(bench, files, bench.neverc, *flags.split())
    keeping = one_by_one(bench, files, bench.neverc, *flags.split(), INCREMENTAL)
    work = Work([["rm", "-rf", "store"], *keeping.commands], bench.scratch)
    title = f"{title}, `{flags}`, empty `--incremental` folder"
    return Row(title, work, "no option", plain, at_most(1.05), is_fine=True)


def rows(bench: Bench) -> Iterator[Row]:
    for flags, tuned in (("-O2", 4), ("-O2 -g", None)):
        yield Row(
            f"git after a declaration is added to `cache.h`, `{flags} --incremental`",
            rebuild_git(bench, f"{bench.neverc} {INCREMENTAL}", flags),
            f"{CLANG} under ccache",
            rebuild_git(bench, f"ccache {CLANG}", flags),
            faster(None, tuned=tuned),
            is_coarse=True,
        )
    for flags, change, script, tuned in (
        ("-O2", "edited", EDIT_LINE, 7),
        ("-O2 -g", "edited", EDIT_LINE, None),
        ("-O2", "added", ADD_LINE, None),
        ("-O2 -g", "added", ADD_LINE, None),
    ):
        ours = [*flags.split(), "--split-compile", INCREMENTAL]
        yield Row(
            f"sqlite3.c after a line is {change}, `{flags} --split-compile --incremental`",
            rebuild_sqlite(bench, script, bench.neverc, *ours),
            CLANG,
            rebuild_sqlite(bench, script, CLANG, *flags.split()),
            faster(None, tuned=tuned),
            is_coarse=True,
        )
    for flags in ("-O2", "-O2 -g"):
        yield first_build(bench, "1,000-line files", typical_files(), flags)
