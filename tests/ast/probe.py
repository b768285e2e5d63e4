"""Asks a compile many questions at once: Python expressions that a plugin evaluates."""

import ast

import pytest

PLUGIN = """
from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Attr, CType, Decl, Expr, Node, Stmt

def plain(value):
    if value is None or isinstance(value, (int, float, str, bytes)):
        return value
    return [plain(item) for item in value] if hasattr(value, "__iter__") else str(value)

def attempt(read):
    try:
        return read()
    except Exception:
        return None

@Plugin(id="test.probe", name="probe", version="1.0.0")
class Probe:
    def register(self, ctx):
        ctx.observer(phases.SEMA_ANALYZE, when="after", fn=self.answer)

    def answer(self, frame):
        nodes = list(frame.unit.walk())
        def one(kind, text=None):
            return next(n for n in nodes if n.is_a(kind) and text in (None, n.text))
        def decl(name):
            return next(n for n in nodes if isinstance(n, Decl) and n.name == name)
        def kinds(items):
            return [item.kind for item in items]
        names = globals() | locals() | {"unit": frame.unit}
        answers = {}
        for question in QUESTIONS:
            try:
                answers[question] = plain(eval(question, names))
            except Exception as error:
                answers[question] = {"error": str(error)}
        print(ascii(answers))
"""


class Refused:
    """Equals an error whose message has this text."""

    __hash__ = None

    def __init__(self, text):
        self.text = text

    def __eq__(self, answer):
        return isinstance(answer, dict) and self.text in answer["error"]

    def __repr__(self):
        return f"Refused({self.text!r})"


def ask(work, source, questions, *flags, status=0):
    """Nodes, types and locations come back as their text, and sequences as lists."""
    work.write("in.c", source)
    plugin = work.python_plugin(f"QUESTIONS = {list(questions)!a}\n{PLUGIN}", "probe")
    result = work.neverc(plugin, "-fsyntax-only", "-w", "in.c", *flags, status=status)
    return ast.literal_eval(result.stdout)


def table_test(source, expected, *flags, files=None):
    """A test with a case for each question, which all share one compile."""
    answers = {}

    @pytest.mark.parametrize("question", expected)
    def test(module_work, question):
        if not answers:
            for name, text in (files or {}).items():
                module_work.write(name, text)
            answers.update(ask(module_work, source, expected, *flags))
        assert answers[question] == expected[question], answers[question]

    return test
