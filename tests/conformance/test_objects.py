"""For every class of the object layer, `hasattr` answers and printing says something."""

import re

import pytest

from neverc_plugin import names
from tests.conformance import scenarios
from tests.support import ROOT
from tests.support.probes import notes, probe
from tools.generate.headers import read_headers
from tools.generate.names import assign_name_sets

# From every frame, follows properties and a few methods to some objects of every class.
CRAWLER = """
    from collections import Counter
    from neverc_plugin import Collection, Object

    printed, answers, visits = {}, set(), Counter()
    ROOTS = {"module", "machine_function", "instruction", "include", "link"}
    CALLS = {
        "Frame": lambda frame: frame.phase == phases.SEMA_ANALYZE and frame.when == "after"
            and [*frame.unit.find("callExpr().bind('call')"), *frame.unit.walk()],
        "IRModule": lambda module: [*module.named_metadata("llvm.ident"),
            *(each.find("phi", "switch") for each in module.functions),
            *(call.assembly for each in module.functions for call in each.calls)],
        "MCInstruction": lambda instruction: instruction.operands,
    }

    def crawl(thing, is_root=False):
        if isinstance(thing, (tuple, list, Collection)) and thing and not isinstance(thing[0], str):
            for each in thing:
                crawl(each)
        if not isinstance(thing, Object):
            return
        kind = type(thing).__name__
        key = kind, getattr(thing, "kind", None), getattr(thing, "opcode", None)
        visits[key] += 1
        if visits[key] > 2 and not is_root:
            return
        printed.setdefault(kind, set()).add((str(thing)[:200], repr(thing)))
        for name in dir(thing):
            if not name.startswith("_") and name != "ffi" and hasattr(thing, name):
                value = getattr(thing, name)
                words = value if isinstance(value, tuple) else [value]
                answers.update((kind, name, each) for each in words[:20] if isinstance(each, str))
                crawl(value, kind == "Frame" and name in ROOTS)
        if kind in CALLS:
            crawl(CALLS[kind](thing))

    def observe(frame):
        place = frame.phase, frame.when
        visits[place] += 1
        if visits[place] <= 3:
            crawl(frame, is_root=True)

    def edit(frame, thing):
        with thing.edit() as builder:
            crawl(builder)

    def fix(frame, literal):
        frame.report("warning", "a finding", at=literal, fixits=[(literal, "1")])

    def wrap(frame, proceed):
        crawl(proceed)
        proceed()
"""
REGISTER = """
    crawl(ctx)
    for phase in phases.ALL_PHASES:
        ctx.observer(phase, ("before", "after"), observe)
    ctx.ast_editor("ReturnStmt", edit)
    ctx.function_pass(phases.IR_PASS_PRE_OPT, edit)
    ctx.machine_pass(phases.MIR_PASS_PREEMIT, edit)
    ctx.object_pass(edit)
    ctx.on_path("load", lambda frame, path: crawl(path), only="table")
    ctx.ast_visitor("CharacterLiteral", fix)
    ctx.pattern("table[$i]", fn=lambda frame, match: crawl(match))
    ctx.observer(phases.PREP_MACRO_DEFINE, "after", lambda frame: crawl(frame.macro, True), "SUM")
    ctx.interceptor(phases.DRIVER_EXECUTE_JOB, wrap)
    ctx.ast_visitor("SwitchStmt", lambda frame, node: frame.record("switch", "pick", at=node))
    ctx.whole_project(fn=lambda ctx: crawl(ctx.facts("switch")) or crawl(ctx, is_root=True))
"""
MORE = """
    #define SUM(first, ...) first
    int table[9];
    int pick(int x) {
      switch (x) { case 1: return table[x]; case 7: return pick(x - 3) * 2; case 9: return 4; }
      return 'a';
    }
"""
# Every object is of one of their subclasses, and the compiler never hands out a literal.
ABSTRACT = {
    "CallScope",
    "Node",
    "IROperand",
    "IRLiteral",
    "IRValue",
    "IRGlobal",
}


@pytest.fixture(scope="module")
def crawled(module_work):
    """What each class printed as, and what properties gave. A `hasattr` that raises fails it."""
    work = module_work
    commands = scenarios.prepare(work)
    work.write("more.c", MORE)
    commands[0] += ["more.c", "-Rpass=inline", "--apply-fixes"]
    report = "def on_session_end(self, ctx): note(printed, answers)"
    plugin = probe(work, REGISTER, report, CRAWLER, name="crawler")
    printed, answers = {}, set()
    for arguments in commands[::2]:
        [(texts_by_class, strings)] = notes(work.neverc(plugin, "--whole-project", *arguments))
        answers |= strings
        for kind, texts in texts_by_class.items():
            printed.setdefault(kind, set()).update(texts)
    return printed, answers


@pytest.fixture(scope="module")
def printed(crawled):
    return crawled[0]


@pytest.fixture(scope="module")
def abi():
    return read_headers(ROOT / "pluginsdk/include")


def test_every_answer_is_in_the_set_that_the_stubs_give(crawled, abi):
    assign_name_sets(abi)
    sets = {
        (kind.python_class, slot.python_name): getattr(names, slot.results[0].name_set).__args__
        for handle in abi.handles
        for slot in abi.members_of(handle)
        if slot.python_role == "property" and slot.results[0].name_set
        for kind in handle.family()
    }
    closed = [answer for answer in crawled[1] if answer[:2] in sets]
    assert len(closed) > 100
    assert [answer for answer in closed if answer[2] not in sets[answer[:2]]] == []


def test_every_class_prints_something_of_its_object(printed, abi):
    wanted = {handle.python_class for handle in abi.handles}
    assert sorted(wanted - ABSTRACT - printed.keys()) == []
    for kind, texts in printed.items():
        assert any(text and text != "unnamed" for text, _ in texts), kind
        for text, short in texts:
            assert re.fullmatch(rf"<{kind} \S.{{0,62}}>", short)
            assert text != short


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("Match", "elsewhere(i), binding call"),
        ("CFGBlock", "B1 -> B2: x; x; 2; x * 2; return x * 2"),
        ("Macro", "SUM(first, ...) first"),
        ("Include", '"main.c"'),
        ("FeatureQuery", "__has_builtin(__builtin_trap)"),
        ("Job", "compile main.c"),
        ("Frame", "neverc.sema.analyze (after) of test.crawler for main.c"),
        ("IRBuilder", "an open transaction"),
        ("Link", "executable of "),
        ("LTOInput", "main"),
    ],
)
def test_descriptions(printed, kind, text):
    assert [each for each, _ in printed[kind] if text in each], printed[kind]


def test_a_property_that_does_not_apply_is_absent_but_a_stale_object_raises(work):
    work.write("a.c", "int f(int x) { return x + 1; }")
    register = """
        @ctx.ast_visitor(["BinaryOperator", "IntegerLiteral"])
        def visit(frame, node):
            note(hasattr(node, "left"), hasattr(node.type, "pointee"), hasattr(frame, "module"))
            note(refusal(getattr, node, "left"))
            self.kept = node
    """
    end = """
        def on_session_end(self, ctx):
            note(refusal(hasattr, self.kept, "left"))
    """
    *answers, stale = notes(work.neverc(probe(work, register, end), "-c", "a.c"))
    assert answers == [
        (True, False, False),
        "accepted",
        (False, False, False),
        "AST.GetLeft: this IntegerLiteral has no 'left'",
    ]
    assert stale.startswith("AST.GetLeft: argument 'node'")


def test_an_erased_object_raises_and_no_other_name_is_suggested(work):
    work.write("a.c", "void g(void); void f(void) { g(); }")
    register = """
        @ctx.function_pass(phases.IR_PASS_PRE_OPT)
        def erase(frame, function):
            call = function.calls[0]
            with function.edit() as b:
                b.erase(call)
            note(refusal(hasattr, call, "callee"))
            frame.token
    """
    result = work.neverc(probe(work, register), "-c", "a.c", status=1)
    assert "erased" in notes(result)[0]
    assert "NotApplicableError: PREP.GetToken" in result.stderr
    assert "Did you mean" not in result.stderr
