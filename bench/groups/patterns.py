"""Git's rules as patterns, against its semantic patches, with a process for each file."""

from collections.abc import Iterator

from bench.harness import Bench, Row, Work, at_most, faster
from tools import debian
from tools.project import ROOT

RULES = ROOT / "pluginsdk/python/examples/git_rules.py"
PATCHES = ("array", "free", "swap", "strbuf", "xstrdup_or_null")
FLAGS = ("-fsyntax-only", "-I.", "-DNO_OPENSSL", "-DSHA1_BLK", "-DSHA256_BLK", "-DNO_STRLCPY")
# These need what git's makefile generates or defines, or other libraries.
UNUSABLE = ("attr.c", "config.c", "exec-cmd.c", "gettext.c", "git.c", "help.c", "http", "imap")
FILE_COUNT = 100


def rows(bench: Bench) -> Iterator[Row]:
    git = debian.source_package("git")
    names = sorted(path.name for path in git.glob("*.c") if not path.name.startswith(UNUSABLE))
    files = names[:FILE_COUNT]
    # As in git's makefile, one run of spatch takes all the patches.
    patch = bench.scratch / "all.cocci"
    patch.write_text(
        "\n".join((git / f"contrib/coccinelle/{name}.cocci").read_text() for name in PATCHES)
    )
    plain = Work([[bench.neverc, *FLAGS, name] for name in files], git)
    ours = Work([[*command, f"-fplugin={RULES}"] for command in plain.commands], git)
    spatch = ("spatch", "--very-quiet", "--all-includes", "-I", ".", "--sp-file", patch)
    theirs = Work([[*spatch, name] for name in files], git)
    title = f"git's rules as patterns on {len(files)} files, a process for each"
    yield Row(title, ours, "`-fsyntax-only`", plain, at_most(1.35), is_coarse=True)
    yield Row(f"{title}, CPU time", ours, "spatch", theirs, faster(10), is_single=True)
