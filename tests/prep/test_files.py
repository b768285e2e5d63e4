"""Virtual headers, includes, and the text of source files."""

import pytest

BOM = b"\xef\xbb\xbf"


def test_virtual_headers(work):
    plugin = work.plugin(
        r"""
        ctx.virtual_file("answer.h", "#pragma once\nenum { ANSWER = 42 };")
        ctx.virtual_file("gen/outer.h", b'\xef\xbb\xbf#include "inner.h"\r\n#include "local.h"\r\n')
        ctx.virtual_file("gen/inner.h", lambda frame: f'#define UNIT "{frame.task_name}"')
        ctx.virtual_file("forced.h", fn=lambda frame: "#define FORCED 7")
        ctx.virtual_file("unused.h", lambda frame: 1 / 0)
        ctx.virtual_file("stdlib.h", "#include <stdlib.h>\n#define WRAPPED EXIT_FAILURE")

        @ctx.virtual_file("empty.h")
        def empty(frame):
            return ""
        """
    )
    work.write("src/answer.h", "#error the virtual one wins")
    work.write("src/local.h", "#define LOCAL 5")
    work.write(
        "src/main.c",
        r"""
        #include <stdio.h>
        #include <stdlib.h>
        #include "answer.h"
        #include <answer.h>
        #include <gen/outer.h>
        #include "empty.h"
        #if !__has_include(<unused.h>) || __has_include("absent.h")
        #error
        #endif
        int main(void) { printf("%d %s %d %d %d\n", ANSWER, UNIT, LOCAL, FORCED, WRAPPED); }
        """,
    )
    work.neverc(plugin, "-g", "-include", "forced.h", "src/main.c")
    assert work.execute() == "42 src/main.c 5 7 1\n"


def test_make_is_content_with_the_depfile(work):
    plugin = work.plugin(
        """
        ctx.virtual_file("generated.h", '#include "real.h"')
        ctx.editor(phases.PREP_INCLUDE, only="optional.h", fn=lambda frame: frame.include.skip())
        ctx.editor(phases.PREP_BUILD_TOKEN_STREAM, fn=lambda frame: frame.inject("int first;"))
        """
    )
    work.write("real.h", "int real;")
    work.write("main.c", '#include "generated.h"\n#include "optional.h"')
    work.write("Makefile", "main.o: main.c\n\tfalse\ninclude main.d\n")
    work.neverc(plugin, "-MMD", "-c", "main.c")
    assert "real.h" in work.read("main.d")
    assert "virtual" not in work.read("main.d")
    work.run("make", "-q", "main.o")


def test_odd_names_of_virtual_headers(work):
    names = ["folder/", "folder/x", "folder", "/absolute/x.h", "../up.h", "a//b", ".", "中 文.h"]
    plugin = work.plugin(f"for name in {names}: ctx.virtual_file(name, '+1')")
    includes = "".join(f'#include "{name}"\n' for name in names)
    work.write("main.c", f"int main(void) {{ return 0\n{includes}; }}")
    work.neverc(plugin, "-g", "main.c")
    work.execute(status=len(names))


def test_errors_name_the_virtual_header_and_its_includer(work):
    work.write("main.c", 'int y;\n#include "bad.h"')
    plugin = work.plugin(r"ctx.virtual_file('bad.h', '\nint x = ;')")
    errors = work.neverc_error(plugin, "-c", "main.c")
    assert "In file included from main.c:2:\n<virtual>/bad.h:2:9: error: expected expr" in errors


def test_includes_are_resolved_redirected_and_skipped(work):
    plugin = work.plugin(
        """
        ctx.virtual_file("new.h", "#define NEW 1")
        ctx.provider(phases.SOURCE_RESOLVE_INPUT, fn=self.resolve)
        ctx.editor(phases.SOURCE_RESOLVE_INPUT, only=["main.c", "config.h"], fn=self.patch)
        ctx.editor(phases.PREP_INCLUDE, fn=self.edit)
        """,
        """
        def resolve(self, frame):
            if frame.include.name.startswith("next:"):
                self.count = getattr(self, "count", 0) + 1
                frame.include.provide(f"{self.count},")

        def patch(self, frame):
            frame.include.resolve_to("patched/" + frame.include.path)

        def edit(self, frame):
            include = frame.include
            if include.name == "old.h":
                include.redirect("new.h")
            elif include.path is None or include.name == "poison.h":
                include.skip()
        """,
    )
    work.write("poison.h", "#error")
    work.write("main.c", "#error")
    work.write("config.h", "#error")
    work.write("patched/config.h", "#define CONFIG 2")
    work.write(
        "patched/main.c",
        r"""
        #include <stdio.h>
        #include <old.h>
        #include <config.h>
        #include <poison.h>
        #include "windows.h"
        int numbers[] = {
        #include "next:"
        #include "next:"
        };
        int main(void) { printf("%d %d %d %d\n", NEW, CONFIG, numbers[0], numbers[1]); }
        """,
    )
    work.neverc(plugin, "-I.", "main.c")
    assert work.execute() == "1 2 1 2\n"


@pytest.mark.parametrize(
    ("phase", "call", "message"),
    [
        ("PREP_INCLUDE", "redirect('no.h')", "'no.h' file not found; a plugin redirected 'a.h'"),
        ("PREP_INCLUDE", "resolve_to('no.h')", "there is no file 'no.h'"),
        ("SOURCE_RESOLVE_INPUT", "skip()", "works only at neverc.prep.include"),
    ],
)
def test_bad_answers_stop_at_the_directive(work, phase, call, message):
    work.write("a.h", "typedef int T;")
    work.write("main.c", '#include "a.h"\nT x;')
    plugin = work.plugin(f"ctx.editor(phases.{phase}, only='a.h', fn=lambda f: f.include.{call})")
    errors = work.neverc_error(plugin, "-c", "main.c")
    assert message in errors
    assert "main.c:1:10: fatal error" in errors
    assert "unknown type name" not in errors


def test_text_is_provided_intercepted_and_edited_in_turn(work):
    plugin = work.plugin(
        """
        ctx.provider(phases.SOURCE_OPEN, only="wide.h", fn=self.decode)
        ctx.interceptor(phases.SOURCE_OPEN, only=["wide.h", "stub.h"], fn=self.wrap)
        ctx.editor(phases.SOURCE_AFTER_OPEN, only=["wide.h", "main.c"], fn=self.edit)
        """,
        """
        def decode(self, frame):
            frame.source_file.replace(frame.source_file.data.decode("utf-16"))

        def wrap(self, frame, proceed):
            file = frame.source_file
            if file.path.endswith("stub.h"):
                file.replace('#define STUB "stub"')
            else:
                proceed()
                file.replace(file.text.replace("@", "wrapped @"))

        def edit(self, frame):
            frame.source_file.replace(frame.source_file.text.replace("@", "edited"))
        """,
    )
    work.write("wide.h", '#define WIDE "中文 @"'.encode("utf-16"))
    work.write("stub.h", "#error")
    source = """
        #include <stdio.h>
        #include "wide.h"
        #include "wide.h"
        #include "stub.h"
        int main(void) { puts(WIDE " " STUB " @"); }
    """
    assert work.compile_and_run(source, plugin) == "中文 wrapped edited stub edited\n"
    assert "@" in work.read("main.c")


def test_standard_input_can_be_edited(work):
    edit = "frame.source_file.replace(frame.source_file.text.upper())"
    plugin = work.plugin(f"ctx.editor(phases.SOURCE_AFTER_OPEN, fn=lambda frame: {edit})")
    assert work.neverc(plugin, "-E", "-P", "-xc", "-", input="piped").stdout.split() == ["PIPED"]


def test_stray_bytes_a_bom_and_crlf_make_the_round_trip(work):
    plugin = work.plugin(
        r"""
        ctx.editor(phases.SOURCE_AFTER_OPEN, only="中 文.c", fn=self.prepend)
        ctx.editor(phases.PREP_TOKEN, fn=lambda f: f.token.replace(f.token.text))
        ctx.macro("SAME", parameters=1, fn=lambda frame, text: "\ufeff" + text + "\r\n")
        ctx.macro("QUOTED", parameters=1, fn=lambda f, text: f.string_literal(f.string_value(text)))
        ctx.keyword("same", role="expression", fn=lambda frame, text: "\ufeff" + text)
        ctx.pragma("define", fn=lambda frame, text: f"char defined_[] = {text};")
        """,
        r"""
        def prepend(self, frame):
            file = frame.source_file
            assert file.data == b"\xef\xbb\xbf" + file.text.encode(errors="surrogateescape")
            assert "\r\n" in file.text
            file.replace("int puts(const char *);" + file.text)
        """,
    )
    lines = [
        b"// \xa4\xa4\xff",
        b'#pragma define \\\r\n "\xe9"',
        b'int main(void) { puts(SAME("\xa4\xa4" \r\n "\xff")); puts(same(\r\n"\xfe"));',
        b'puts(QUOTED("\xfd\\"?\\?/\\\\")); puts(defined_); }',
    ]
    work.write("中 文.c", BOM + b"\r\n".join(lines))
    work.neverc(plugin, "-w", "-trigraphs", "中 文.c")
    printed = work.execute().encode(errors="surrogateescape")
    assert printed == b'\xa4\xa4\xff\n\xfe\n\xfd"??/\\\n\xe9\n'
