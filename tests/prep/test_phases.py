"""What observers see at each source, prep and syntax phase, and that they change nothing."""

import pytest

from tools import debian

OURS = """
    OURS = [
        phase
        for phase in phases.ALL_PHASES
        if phase.name.split(".")[1] in ("source", "prep", "syntax")
        and phase.name != "neverc.source.rewrite"
    ]
"""
LOGGER = """
    for phase in OURS:
        ctx.observer(phase, when=("before", "after", "after_commit"), fn=self.log)
    ctx.virtual_file("virtual.h", "\\n")
    ctx.macro("ONE", parameters=1, fn=lambda frame, text: "1")
    ctx.editor(phases.PREP_BUILD_TOKEN_STREAM, fn=lambda frame: frame.inject("/* first */"))
    texts = {"declaration": "int d;", "statement": ";", "expression": "2", "type_name": "int"}
    for role, text in texts.items():
        ctx.keyword(role[0] + "w", role=role, fn=lambda frame, _, text=text: text)
    ctx.keyword("kw", role="keyword", fn=lambda frame: "const")
    ctx.attribute("at")
"""
DESCRIBE = """
    def log(self, frame):
        name = frame.phase.name.removeprefix("neverc.")
        print(name, frame.when, *self.describe(frame, name), sep="|")

    def describe(self, frame, name):
        if name in ("source.resolve_input", "prep.include", "prep.embed"):
            it = frame.include
            return it.name, it.is_angled, it.includer, it.path, it.location and it.location.line
        if name.startswith("source.") or name == "syntax.parse":
            it = frame.source_file
            return it.path, it.is_system, it.is_virtual, repr(it.text[:8])
        if name in ("prep.macro", "prep.pragma") or name.startswith("syntax.extension."):
            it = frame.expansion
            return it.name, it.arguments, it.text, it.location.line, it.target and it.target.name
        if name.startswith("prep.macro."):
            return frame.macro.name, frame.macro.body
        if name == "prep.predefines":
            return "#define __STDC__ 1" in frame.predefines, "#define ONE(" in frame.predefines
        if name == "prep.build_token_stream":
            return [repr(frame.injected_text)]
        if name == "prep.token":
            assert frame.input_handle is not None
            return frame.token.kind, frame.token.text, frame.token.location.line
        if name == "prep.feature_query":
            return frame.feature_query.name, frame.feature_query.argument, frame.feature_query.value
        if name == "prep.conditional":
            it = frame.conditional
            return it.directive, it.condition, it.value, it.location.line
        text = frame.comment if name == "prep.comment" else frame.skipped_range
        return repr(text.text), text.begin.line
"""
SOURCE = """
    #include "guarded.h"
    #include "guarded.h"
    #include <system.h>
    #include <virtual.h>
    #define ADD(a, b) a + b // sum
    #if ONE(x y) > \\
        1
    skipped /* unseen */
    #elif __has_include("absent.h")
    #elifdef ADD
    #elifndef ADD
    #else
    #endif
    #pragma pack(push, 1)
    _Pragma("STDC FP_CONTRACT ON")
    char data[] = {
    #embed "guarded.h"
    };
    dw(a)
    [[at(b)]] tw(c) f(void) { sw(d) kw int n = ADD(ew(e), __has_builtin(__builtin_abs)); return n; }
    #undef ADD
    #undef NEVER_DEFINED
"""
EXPECTED = """
    source.resolve_input|before|main.c|False|None|None|None
    source.resolve_input|after|main.c|False|None|main.c|None
    source.open|after|main.c|False|False|'#include'
    source.after_open|after|main.c|False|False|'#include'
    prep.predefines|before|True|False
    prep.predefines|after|True|True
    prep.build_token_stream|before|''
    prep.build_token_stream|after|'/* first */\\n'
    syntax.parse|before|main.c|False|False|'#include'
    source.enter_file|after|main.c|False|False|'#include'
    prep.macro.define|after|__STDC__|1
    prep.comment|after|'/* first */'|1
    prep.include|before|guarded.h|False|main.c|None|1
    source.resolve_input|after|guarded.h|False|main.c|./guarded.h|1
    prep.include|after|guarded.h|False|main.c|./guarded.h|1
    source.open|before|./guarded.h|False|False|'#ifndef '
    source.enter_file|before|./guarded.h|False|False|'#ifndef '
    prep.conditional|after|ifndef|GUARD|True|1
    source.exit_file|after|./guarded.h|False|False|'#ifndef '
    prep.include|after|guarded.h|False|main.c|./guarded.h|2
    prep.include|after|system.h|True|main.c|sys/system.h|3
    source.exit_file|after|sys/system.h|True|False|''
    source.after_open|after|<virtual>/virtual.h|False|True|'\\n'
    prep.comment|after|'// sum'|5
    prep.macro.define|after|ADD|a + b
    prep.macro|before|ONE|('x y',)|None|6|None
    prep.macro|after|ONE|('x y',)|1|6|None
    prep.conditional|after|if|ONE(x y) > 1|False|6
    source.resolve_input|after|absent.h|False|main.c|None|9
    prep.feature_query|after|__has_include|"absent.h"|0
    prep.conditional|after|elif|__has_include("absent.h")|False|9
    prep.conditional|after|elifdef|ADD|True|10
    prep.conditional|after|elifndef|ADD|None|11
    prep.conditional|after|endif||None|13
    prep.skipped_range|after|'#elifndef ADD\\n#else\\n#endif'|11
    prep.pragma|after|pack|('(push, 1)',)|None|14|None
    prep.pragma|after|STDC|('FP_CONTRACT ON',)|None|15|None
    prep.token|after|char|char|16
    prep.embed|after|guarded.h|False|main.c|{folder}/guarded.h|17
    syntax.extension.declaration|after|dw|('a',)|int d;|19|None
    prep.token|after|identifier|d|19
    syntax.extension.type_name|after|tw|('c',)|int|20|None
    syntax.extension.statement|before|sw|('d',)|None|20|None
    syntax.extension.keyword|after|kw|()|const|20|None
    prep.macro|after|ADD|('ew(e)', '__has_builtin(__builtin_abs)')|None|20|None
    prep.feature_query|after|__has_builtin|__builtin_abs|1
    syntax.extension.expression|after|ew|('e',)|2|20|None
    prep.macro.undefine|after|ADD|a + b
    prep.token|after|eof||22
    source.exit_file|after|main.c|False|False|'#include'
    syntax.extension.attribute|after|at|('b',)|None|20|f
    syntax.parse|after|main.c|False|False|'#include'
"""


def test_each_phase_fires_in_order_with_its_content(work):
    work.write("guarded.h", "#ifndef GUARD\n#define GUARD\n#endif\n")
    work.write("sys/system.h", "")
    work.write("main.c", SOURCE)
    plugin = work.plugin(LOGGER, DESCRIBE, header=OURS)
    log = work.neverc(plugin, "-std=c23", "-isystem", "sys", "-c", "main.c").stdout.splitlines()
    remaining = iter(log)
    for line in EXPECTED.format(folder=work.path).strip().splitlines():
        assert line.strip() in remaining, f"{line}\nis missing from\n" + "\n".join(log[-400:])

    moments = [tuple(line.split("|")[:2]) for line in log]
    names = {name for name, _ in moments}
    assert len(names) == 25
    for name in names:
        counts = {moments.count((name, when)) for when in ("before", "after", "after_commit")}
        assert len(counts) == 1, name
    assert (
        moments.count(("source.open", "after")) == moments.count(("source.exit_file", "after")) == 5
    )
    assert not [line for line in log if "unseen" in line and line.startswith("prep.comment")]
    assert not [line for line in log if "NEVER_DEFINED" in line]


IDLE = """
    for phase in OURS:
        ctx.observer(phase, when=("before", "after"), fn=lambda frame: None)
    ctx.keyword("never_used", role="statement", fn=lambda frame, text: text)
    ctx.attribute("never_used")
"""
AWKWARD = r"""
    #include <stdarg.h>
    #define EMPTY
    #define STRING(x) #x
    #define QUIET(x) _Pragma("clang diagnostic push") x _Pragma("clang diagnostic pop")
    struct s { enum e : short { A } kind; int never_used; };
    #pragma clang optimize off
    EMPTY int f(int n) { int never_used = __COUNTER__ + __has_feature(c_alignas);
    #pragma clang loop unroll(disable)
      for (; n; n--) QUIET(never_used += sizeof STRING(__COUNTER__);) /* comment */
      return never_used + __COUNTER__; }
    #pragma clang optimize on
    #pragma clang attribute push(__attribute__((cold)), apply_to = function)
    int g(void) { return __LINE__; }
    #pragma clang attribute pop
    char self[] = {
    #embed __FILE__ limit(9)
    };
"""


@pytest.mark.parametrize("mode", [["-c", "-g", "-O1"], ["-E", "-dD"], ["-E", "-C"]])
def test_idle_observers_change_nothing(work, mode):
    work.write("awkward.c", AWKWARD)
    plugin = work.plugin(IDLE, header=OURS)
    for source in "awkward.c", debian.source_package("zlib") / "adler32.c":
        plain = work.neverc(*mode, source, "-o", "plain")
        observed = work.neverc(plugin, *mode, source, "-o", "observed")
        # Whatever a plugin does, -E ends with line markers that name it to ccache.
        markers = f'# 1 "{work / "plugin.py"}"\n'.encode()
        output = work.read_bytes("observed")
        assert work.read_bytes("plain") == (
            output.partition(markers)[0] if "-E" in mode else output
        )
        assert plain.stderr == observed.stderr


@pytest.mark.parametrize("output", ["-c", "-E"])
def test_a_failure_at_any_phase_leaves_no_output(work, output):
    work.write("guarded.h", "#define GUARD\n")
    work.write("sys/system.h", "")
    work.write("main.c", SOURCE)
    registration = LOGGER.replace(
        "for phase in OURS:", "for phase in [OURS[int(os.environ['PHASE'])]]:"
    )
    plugin = work.plugin(registration, "def log(self, frame): 1 / 0", header=OURS + "    import os")
    # The syntax phases come last, and those for the parser do not fire under -E.
    for index in range(25 if output == "-c" else 18):
        arguments = [plugin, "-std=c23", "-isystem", "sys", output, "main.c", "-o", "out"]
        assert "ZeroDivisionError" in work.neverc_error(*arguments, env={"PHASE": index})
        assert "out" not in work.files()
