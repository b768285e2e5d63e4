"""Plugins that report what they see, for tests to assert on."""

import ast
from textwrap import dedent

HEADER = """
from neverc_plugin import NevercError

def note(*values):
    print("note:", repr(values[0] if len(values) == 1 else values), flush=True)

def refusal(function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except NevercError as error:
        return str(error)
    return "accepted"
"""


def probe(work, register, methods="", header="", **options):
    """As `work.plugin`, with `note(values)`, and `refusal(function, arguments)` for its error."""
    return work.plugin(register, methods, header=HEADER + dedent(header), **options)


def notes(result):
    """What the plugin noted during a run of the compiler, in order."""
    lines = result.stdout.splitlines()
    return [ast.literal_eval(line[6:]) for line in lines if line.startswith("note: ")]


def assert_refusals(result):
    """Each note is a refusal's message, and the words that it must have."""
    pairs = notes(result)
    assert pairs
    assert [pair for pair in pairs if pair[1] not in pair[0]] == []
