"""Git's house rules as patterns: neverc -fplugin=git_rules.py -fsyntax-only --diff-fixes x.c"""

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, Frame, PatternMatch

SIZES = [f"sizeof({x})" for x in ("$T", "*$d", "*$s", "$d[...]", "$s[...]")]
ONE, BOTH, ALIKE = {"d": "$T *"}, {"d": "$T *", "s": "$T *"}, dict.fromkeys("tab", "$T")
ADD, LIST = ('strbuf_addf($b, "%s", {})', "strbuf_addstr($b, {})"), "free_commit_list($p);"
SWAPS = ["$t = $a; $a = $b; $b = $t;", "$T $t = $a; $a = $b; $b = $t;"]


@Plugin(id="com.example.git", name="Git's rules", version="1.0.0")
class GitRules:
    def register(self, ctx: Context) -> None:
        def fix(old: str | list[str], new: str, **limits: object) -> None:
            ctx.pattern(old, fix=new, rule=rule, **limits)  # type: ignore[arg-type]

        ctx.rule(rule := "array", help="the array macros check types and overflow")
        fix([f"memcpy($d, $s, $n * {x})" for x in SIZES], "COPY_ARRAY($d, $s, $n)", types=BOTH)
        moves = [f"memmove($d, $s, $n * {x});" for x in SIZES[:3]]
        pointers = dict.fromkeys("ds", lambda value: value.type.is_pointer)
        fix(moves, "MOVE_ARRAY($d, $s, $n);", types=BOTH, where=pointers)
        fix([f"$d = xmalloc($n * {x});" for x in SIZES[:2]], "ALLOC_ARRAY($d, $n);", types=ONE)
        zeroed, many = [f"$d = xcalloc($n, {x})" for x in SIZES[:2]], {"n": lambda n: n.value != 1}
        fix(zeroed, "CALLOC_ARRAY($d, $n)", types=ONE, where=many)
        ctx.rule(rule := "free", help="freeing can be shorter, since it accepts a null pointer")
        for call in ("free($p);", LIST):
            fix([f"if ($p) {call}", f"if (!$p) {call}"], call)
        fix("free($p); $p = NULL;", "FREE_AND_NULL($p);")
        fix(f"if ($p) {{ {LIST} $p = NULL; }}", f"{LIST}\n$p = NULL;")
        fix(f"if ($p) {{ $first; {LIST} }}", f"if ($p)\n\t$first;\n{LIST}")
        ctx.rule(rule := "string", help="another function does this directly")
        plain = {"s": lambda text: text.kind == "StringLiteral" and "%" not in text.value}
        fix("strbuf_addf($b, $s)", "strbuf_addstr($b, $s)", where=plain)
        fix("strbuf_addf($b, _($s))", "strbuf_addstr($b, _($s))", where=plain)
        for text, new, kind in (("$s.buf", "&$s", "strbuf"), ("$s->buf", "$s", "strbuf *")):
            adds = [add.format(text) for add in ADD]
            fix(adds, f"strbuf_addbuf($b, {new})", types={"s": f"struct {kind}"})
        abbrevs = [add.format("find_unique_abbrev($id, $n)") for add in ADD]
        fix(abbrevs, "strbuf_add_unique_abbrev($b, $id, $n)")
        fix([add.format("real_path($s)") for add in ADD], "strbuf_add_real_path($b, $s)")
        fix(ADD[0].format("$s"), ADD[1].format("$s"))
        fix("xstrdup(absolute_path($s))", "absolute_pathdup($s)")
        ctx.rule("swap", help="SWAP needs no variable")
        ctx.pattern(SWAPS, types=ALIKE, rule="swap", fn=self.swap)

    def on_task_begin(self, ctx: Context) -> dict[object, int]:
        return {}  # How many uses of each variable have become swaps.

    def swap(self, frame: Frame, match: PatternMatch) -> None:
        spare, fixits = match["t"].declaration or match["t"], dict(match.fixits("SWAP($a, $b);"))
        scope = spare.ancestor("FunctionDecl") or frame.unit
        uses = [use for use in scope.walk("DeclRefExpr") if use.declaration == spare]
        later = uses[uses.index(match.nodes[2].right.stripped) + 1 :]
        if later and (user := later[0].parent) and (user.operator != "=" or user.left != later[0]):
            return  # Its value is still needed.
        gone = frame.task_state[spare] = frame.task_state.get(spare, 0) + 2 * len(fixits)
        if gone == len(uses) and not spare.initializer and len(spare.parent.children) == 1:
            fixits[spare.parent] = ""
        frame.report("warning", "use SWAP", rule="swap", at=match, fixits=fixits)
