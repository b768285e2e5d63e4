"""A small project with plugins, in which everything that decides a build can be edited."""

from textwrap import dedent, indent

from tests.caches.caches import write_old
from tests.support.workspace import PLUGIN

# The values of each thing that can be edited. The first is where a project starts.
CHOICES = {
    "source": ["1", "2", "undeclared"],
    "comment": ["old", "new"],
    "column": ["", "   "],
    "header": ["10", "20"],
    "header_comment": ["old", "new"],
    "plugin": ["a", "b"],
    "module": ["a", "b"],
    "late_module": ["a", "b"],
    "data": ["a", "b"],
    "optional_data": ["a", None],
    "option": ["a", "b"],
    "mode": ["", "--mode"],
    "order": [1, -1],
    "response_file": ["-DUNUSED=1", "-DUNUSED=2"],
    "configuration": ["", "-fplugin=configured.py", "-O1", None],
    "seed": ["aaa", "hello"],
    "hidden": ["a", "b"],
    "extra": [None],
}

# What one more plugin does in a pass, beyond making the object. Most of it cannot be cached.
EXTRA_PASSES = {
    "side_output": "frame.write_output(f'out/{frame.phase.name}', str(len(module.functions)))",
    "own_output": "with open('out/own.txt', 'a') as file: file.write('once')",
    "own_input": "mark(module, open('hidden.txt').read())",
    "environment": "import os; mark(module, os.environ['HIDDEN'])",
    "program": "import subprocess; mark(module, subprocess.getoutput('cat hidden.txt'))",
    "folder": "import os; mark(module, [name for _, _, name in os.walk('etc')])",
    "printing": "print('from a pass')",
    "warning": "frame.emit_warning('from a pass')",
}
EXTRA_OPTIONS = {"sarif": "--sarif=out/report.sarif", "fixes": "--diff-fixes"}
CHOICES["extra"] += [*EXTRA_PASSES, *EXTRA_OPTIONS]

START = {name: values[0] for name, values in CHOICES.items()}

SOURCE = """
#include "header.h"
struct __attribute__((randomize_layout)) s {{ int a, b, c, d, e, f; }};
/** {comment} */
int first(struct s *p) {{ return p->a + p->c; }}
int second(struct s *p) {{ return {column}first(p) + HEADER == {source}; }} // {comment}
int third(int x) {{ if (x = 1) return declared; return 0; }}
"""

HEADER = """
#define HEADER {header}
/** {header_comment} */
extern int declared;
"""

MARK = """
def mark(module, value):
    with module.edit() as b:
        b.add_module_assembly(f'.ident "{str(value).encode().hex()}"')
"""

MAIN_PLUGIN = """
ctx.option("--value", "separate", "string")
ctx.option("--mode")
ctx.option("--declare")
data = ctx.read_file("data.txt").decode()
if ctx.file_exists("optional.txt"):
    data += ctx.read_file("optional.txt").decode()
comments = []

@ctx.ast_visitor("CallExpr")
def check(frame, call):
    frame.emit_warning(f"column {call.location.column} of {call.location.line_text}", at=call)

@ctx.ast_visitor("DeclRefExpr")
def gather(frame, use):
    if not frame.option_value("--declare"):
        comments.append(use.declaration.comment or "")

def stamp(frame, module):
    import late
    mark(module, ["VERSION", helper.VALUE, late.VALUE, data, frame.option_value("--value")])

ctx.module_pass(phases.IR_PASS_PRE_OPT, lambda frame, module: mark(module, comments))
ctx.module_pass(phases.IR_PASS_PRE_OPT, lambda frame, module: mark(module, 0), enabled_by="--mode")
ctx.module_pass(phases.IR_PASS_PRE_OPT, stamp)
ctx.module_pass(phases.LTO_POST_OPT, stamp)
"""


# With --declare, the main plugin's passes take nothing from its visitors, and it says so.
MAIN_METHODS = """
    def on_session_begin(self, ctx):
        if ctx.option_value("--declare"):
            ctx.declare_cacheable()
"""


def plugin(name, register, header="", methods=""):
    body = indent(dedent(register), " " * 8)
    return PLUGIN.format(
        name=name, header=header + MARK, keywords="", register=body, methods=methods
    )


def pass_plugin(name, statement):
    """A plugin that runs a statement in the compile, and again in link-time optimisation."""
    register = f"""
        ctx.declare_cacheable()
        def run(frame, module):
            {statement}
        ctx.module_pass(phases.IR_PASS_PRE_OPT, run)
        ctx.module_pass(phases.LTO_POST_OPT, run)
        """
    return plugin(name, register)


def files_of(state):
    main = MAIN_PLUGIN.replace("VERSION", state["plugin"])
    return {
        "main.c": SOURCE.format(**state),
        "header.h": HEADER.format(**state),
        "main.py": plugin("main", main, "import helper", MAIN_METHODS),
        "helper.py": f"VALUE = {state['module']!r}",
        "late.py": f"VALUE = {state['late_module']!r}",
        "data.txt": state["data"],
        "optional.txt": state["optional_data"],
        "second.py": pass_plugin("second", "mark(module, 'second')"),
        "configured.py": pass_plugin("configured", "mark(module, 'configured')"),
        "extra.py": pass_plugin("extra", EXTRA_PASSES.get(state["extra"], "pass")),
        "hidden.txt": state["hidden"],
        "flags.rsp": state["response_file"],
        "etc/neverc.cfg": state["configuration"],
        "seed": state["seed"],
    }


def write(work, state, earlier=None):
    """Writes the files that differ from an earlier state's."""
    before = files_of(earlier) if earlier else {}
    for name, content in files_of(state).items():
        if content is None:
            (work / name).unlink(missing_ok=True)
        elif content != before.get(name):
            write_old(work, name, content)


def arguments_of(state):
    arguments = ["-fplugin=main.py", "-fplugin=second.py"][:: state["order"]]
    arguments += [f"--value={state['option']}", state["mode"], "@flags.rsp", "-fPIC"]
    arguments += ["--config-user-dir=etc", "-frandomize-layout-seed-file=seed"]
    if state["extra"]:
        arguments.append(EXTRA_OPTIONS.get(state["extra"], "-fplugin=extra.py"))
    return list(filter(None, arguments))


def environment_of(state):
    return {"HIDDEN": state["hidden"]}
