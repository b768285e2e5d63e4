"""The runner parses shared includes once, and compiles no further than the plugin needs."""

import pytest

from tests.workbench.runner_project import API, RULES, small_project


@pytest.fixture
def project(work):
    return small_project(work)


def test_one_compiler_finds_what_is_in_the_shared_header(project):
    printed = project.compare()
    assert project.starts == 1
    for finding in ("api.h:7:71: warning: use new", "api.h:8:35: warning: needless", "always null"):
        assert printed.count(finding) == 1
    assert "b.c in_header char[2] include/api.h:6:13 False" in printed


def test_fixes_in_the_shared_header_are_tried_in_each_file(project, work):
    assert "+static inline void put(void *p) { drop(p); }" in project.compare("--diff-fixes")
    project.add("d.c", '#include "api.h"\n_Static_assert(sizeof(get(0)), "");\n', "-Dnew=in_header")
    project.run("--apply-fixes", status=1)
    assert work.read("include/api.h") == API


@pytest.mark.parametrize(
    ("header", "start", "body"),
    [
        ("static int quiet(void) { return old(); } // NOLINT", "", ""),
        ('#pragma clang diagnostic ignored "-Wtest.plugin:1"', "", ""),
        (
            '#pragma clang diagnostic push\n#pragma clang diagnostic ignored "-Wtest.plugin:1"',
            "",
            "#pragma clang diagnostic pop\nint after(void) { return old(); }",
        ),
        (
            '#pragma push_macro("WIDTH")\n#undef WIDTH',
            "",
            '#pragma pop_macro("WIDTH")\nint w[WIDTH];',
        ),
        ("#pragma pack(1)", "", "char packed[sizeof(struct { char c; int i; })];"),
        ("extern int count[__COUNTER__ + 1], name[sizeof __FILE__];", "", "int n[__COUNTER__];"),
        ("#if EARLY > 1\nint early;\n#endif", "#define EARLY 2 // why\n", ""),
        ("#undef EARLY", "#define EARLY\n", "#ifndef EARLY\nint gone;\n#endif"),
        ("extern int unguarded;", "", '#include "shared.h"'),
        ("static const", "", "int continued;"),
        ("#define CALL old()", "\ufeff/* 头 */\r\n\r\n", "int m(void) { return CALL; }"),
        ("int spliced;", '// \\\n#include "absent.h"\n', ""),
        ("int hidden;", '/*\n#include "absent.h"\n*/', ""),
        ("int marked(void);", "// NOLINTBEGIN\n", "// NOLINTEND"),
        ('#line 7 "grammar.y"\nint generated;', "", "int line[__LINE__];"),
    ],
)
def test_the_state_after_the_includes_is_each_files_own(project, work, header, start, body):
    work.write("include/shared.h", f"int old(void);\n{header}\n")
    for number, name in enumerate("abc"):
        gap = "\n" * number
        tail = f"int between;\nint {name}(void) {{ return old(); }}\n{body}\n"
        work.write(f"{name}.c", f'{start}{gap}#include "shared.h"\n{tail}'.encode())
    assert "b.c between" in project.compare()
    assert project.starts == 1


@pytest.mark.parametrize(
    ("header", "start"),
    [
        ("int base[sizeof __BASE_FILE__];", ""),
        ("int level[__INCLUDE_LEVEL__];", ""),
        ("int sized[SIZE];", "#define SIZE 3\n"),
    ],
)
def test_a_header_that_could_tell_is_parsed_for_each_file(project, work, header, start):
    work.write("include/shared.h", header)
    for name in "abc":
        work.write(f"{name}.c", f'{start}#include "shared.h"\n')
    project.compare()
    assert project.starts == 4


def test_folders_flags_and_definitions_set_files_apart(project, work):
    work.write("sub/api.h", "int of_the_folder;\n")
    work.write("include/api.h", API + "#ifdef EARLY\nint early;\n#endif\n")
    for name in "de":
        project.add(f"sub/{name}.c", '#include "api.h"\n')
        project.add(
            f"{name}-flag.c", '#include "api.h"\n', "-UWIDTH", "-DWIDTH=5", "-includeextra.h"
        )
        project.add(f"{name}-early.c", '#define EARLY\n#include "api.h"\n')
    printed = project.compare("-j1")
    assert [printed.count(each) for each in (" of_the_folder", "char[5]", " early")] == [2, 2, 2]
    assert project.starts == 2


@pytest.mark.parametrize("start", ["", "#define renamed\n", "#define get 1\n#undef get\n"])
def test_a_rename_is_judged_as_in_a_compile_of_its_own(project, work, start):
    work.plugin(
        """
        @ctx.ast_visitor("FunctionDecl")
        def each(frame, function):
            if function.name == "get":
                frame.rename(function, "renamed")
        """
    )
    for name in "abc":
        work.write(f"{name}.c", f'{start}#include "api.h"\nint {name}(void) {{ return get(0); }}\n')
    is_taken = "renamed" in start
    printed = project.compare("--diff-fixes", status=int(is_taken))
    assert ("by a macro, at b.c:1:9" if is_taken else "+int b(void) { return renamed") in printed


def test_errors_are_those_of_each_file(project, work):
    work.write("a.c", '#include "api.h"\nlong old;\n')
    assert "previous" in project.compare("--", "-Werror", status=1)
    work.write("include/api.h", '#include "absent.h"\n')
    assert "with errors: 3" in project.compare(status=1)


def test_a_file_may_include_itself_or_be_included(project, work):
    work.write(
        "a.c", '#include "api.h"\n#ifndef ONCE\n#define ONCE\n#include "a.c"\n#endif\nint a;\n'
    )
    for name in "bc":
        work.write(f"{name}.c", '#include "a.c"\n')
    project.compare()


@pytest.mark.parametrize(
    "addition",
    [
        "ctx.observer(phases.PREP_INCLUDE, when='before', fn=lambda f: print(f.include.location))",
        "ctx.observer(phases.PREP_COMMENT, when='before', fn=lambda f: print('comment'))",
        "ctx.observer(phases.SEMA_TOP_LEVEL_DECLARATION, fn=lambda f: print(f.task_name))",
        "ctx.ast_visitor('VarDecl', fn=lambda f, v: print(v.location.included_from))",
        "ctx.ast_visitor('VarDecl', fn=lambda f, v: print(f.find_macro('EARLY').location))",
        "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()",
    ],
)
def test_a_plugin_that_could_tell_turns_the_sharing_off(project, work, addition):
    work.plugin(f"{RULES}\n    {addition}")
    for name in "abc":
        work.write(f"{name}.c", "#define EARLY\n// note\n" + work.read(f"{name}.c"))
    project.compare()
    assert project.starts >= 3


@pytest.mark.parametrize(("state", "starts"), [("[]", 1), ("[ctx.task_name]", 4)])
def test_each_file_has_the_plugins_state_to_itself(project, work, state, starts):
    work.write(
        "plugin.py",
        f"""
        from neverc_plugin import Plugin

        @Plugin(id="test.state", name="State", version="1.0.0")
        class State:
            def register(self, ctx):
                print("registered", flush=True)
                ctx.ast_visitor("FunctionDecl", fn=lambda frame, f: self.seen.append(f.name))

            def on_task_begin(self, ctx):
                self.seen = {state}

            def on_task_end(self, ctx):
                print(ctx.task_name, self.seen)
        """,
    )
    assert project.compare().count("registered") == 3
    assert project.starts == starts


def test_a_query_is_shared_without_python(project, work):
    command = [each for each in project.command("--query=old()") if each != "plugin.py"]
    assert len(work.run(*command, env=project.env).stdout.splitlines()) == 4
    assert work.read("starts").count("unit.sarif") == 1


def test_code_is_generated_only_for_a_plugin_that_needs_it(project, work):
    work.write("a.c", 'void a(void) { __asm__("nonsense"); }\n')
    project.compare()
    assert "nonsense" in project.compare("--", "-c", status=1)
    work.plugin("ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=lambda frame, f: print(f.name))")
    assert "nonsense" in project.compare(status=1)
