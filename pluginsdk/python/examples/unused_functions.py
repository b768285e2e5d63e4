"""Finds functions that nothing in the whole project uses, and deletes those that it safely can.

neverc -fplugin=unused_functions.py -fsyntax-only --exported='api_*' --diff-fixes *.c
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from fnmatch import fnmatchcase

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, Frame, Node, SourceRange

ENTRY_POINTS = {"main", "wmain", "WinMain", "DllMain", "LLVMFuzzerTestOneInput"}
# The loader, the linker or the hardware finds such a function, or its author wants it kept.
KEPT = {"constructor", "destructor", "used", "retain", "section", "interrupt", "signal"}
KEPT |= {"dllexport", "export_name", "unused", "maybe_unused"}
WORD = re.compile(r"\w+")
COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|//[^\n]*|("(?:\\.|[^"\\\n])*"|'\\?.')""", re.DOTALL)


def is_kept(function: Node) -> bool:
    attributes = {str(each.name).strip("_"): each for each in function.attributes}
    exported = "visibility" in attributes and attributes["visibility"].values != ("hidden",)
    # Libraries, the linker and the compiler call such names: _sbrk, __wrap_open, memcpy.
    is_reserved = function.linkage == "external" and str(function.name).startswith("_")
    replaces_library = function.is_builtin or function.first_declaration.location.in_system_header
    return exported or is_reserved or replaces_library or not KEPT.isdisjoint(attributes)


def lines_of(declaration: Node) -> SourceRange | None:
    """What to delete, if the declaration has its lines to itself and no directive in them."""
    written = declaration.range.in_file
    if not written or written.begin.column > 1 or re.search(r"\n\s*#", written.text):
        return None
    rest = written.end.line_text[written.end.column - 1 :].rstrip()
    is_plain = re.match(rf"[\w\s*]*\b{declaration.name}\s*\(", written.text)
    if not is_plain or rest.strip() != ("" if declaration.is_definition else ";"):
        return None
    return written.begin.until(written.end.shifted(len(rest)))


def count_words(ctx: Context) -> Counter[str]:
    """Also in code that this build leaves out, but not in comments."""
    words: Counter[str] = Counter()
    for path in ctx.project_files:
        text = ctx.read_file(path).decode(errors="replace")
        words.update(WORD.findall(COMMENT_OR_LITERAL.sub(r" \1 ", text)))
    return words


def reached(ctx: Context, doubtful: set[str]) -> set[object]:
    """What is used from anywhere but the doubtful functions, and all that this uses in turn."""
    uses: defaultdict[object, list[str]] = defaultdict(list)
    for use in ctx.facts("used"):
        uses[use.value if use.value in doubtful else None].append(use.symbol)
    found: set[object] = set()
    waiting = uses.pop(None, [])
    while waiting:
        found.add(symbol := waiting.pop())
        waiting += uses.pop(symbol, [])
    return found


@Plugin(id="com.example.unused-functions", name="Unused functions", version="1.0.0")
class UnusedFunctions:
    def register(self, ctx: Context) -> None:
        text = "Functions that other programs call, by name or by their header, such as 'api_*'"
        ctx.option(
            "--exported", kind="separate", value_type="string", multiplicity="append", help=text
        )
        ctx.rule("unused", help="A function that nothing uses can go")
        ctx.ast_visitor("FunctionDecl", fn=self.define)
        ctx.ast_visitor(["DeclRefExpr", "CleanupAttr"], fn=self.use, system_headers=True)
        ctx.ast_visitor(["AliasAttr", "IFuncAttr", "GCCAsmStmt", "FileScopeAsmDecl"], fn=self.name)
        ctx.whole_project(fn=self.check)

    def define(self, frame: Frame, function: Node) -> None:
        if not function.body or not function.is_definition or is_kept(function):
            return
        lines = [lines_of(each) for each in function.redeclarations]
        fix = [(each, "") for each in lines if each] if all(lines) else None
        frame.record("defined", function, at=function, fixits=fix)
        first = function.first_declaration
        if not first.location.in_main_file and not function.attribute("visibility"):
            frame.record("offered", function, at=first)

    def use(self, frame: Frame, node: Node) -> None:
        used = node.declaration
        if used and used.kind == "FunctionDecl":
            frame.record("used", used, node.ancestor("FunctionDecl"))

    def name(self, frame: Frame, node: Node) -> None:
        for word in WORD.findall(str(node.values[0] if node.is_a("Attr") else node.value)):
            frame.record("used", frame.lookup(word) or word)

    def check(self, ctx: Context) -> None:
        globs = ctx.option_values("--exported")
        # Without a program's start this is a library, and its headers are its interface.
        is_library = not globs and not any(ctx.facts("defined", each) for each in ENTRY_POINTS)
        doubtful = []
        for function in ctx.facts("defined"):
            headers = [str(each.file) for each in ctx.facts("offered", function.symbol)]
            is_exported = (is_library and headers) or any(
                fnmatchcase(each, glob) for each in (function.name, *headers) for glob in globs
            )
            if not is_exported and function.symbol not in ENTRY_POINTS:
                doubtful.append(function)
        used = reached(ctx, {each.symbol for each in doubtful})
        words = count_words(ctx)
        for function in (each for each in doubtful if each.symbol not in used):
            # Its name may stand under a false #if, in a macro, or in a string for dlsym.
            fix = function.fixits if words[function.name] == len(function.fixits) else None
            who = "only unused code" if ctx.facts("used", function.symbol) else "nothing"
            message = f"{who} in this build uses '{function.name}'"
            ctx.report("warning", message, at=function, rule="unused", fixits=fix)
