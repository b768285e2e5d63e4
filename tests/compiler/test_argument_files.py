"""Response files and configuration files."""

import pytest


def expand(work, text, *arguments, **options):
    result = work.neverc("-E", "-P", "-", *arguments, input=text, **options)
    assert result.stderr == ""
    return result.stdout.strip()


def test_response_files_nest_and_quote(work):
    work.write("outer", '-DA=\'one two\' @inner\n"-DC=\\"c\\""')
    work.write("inner", "-DB=b\\ b")
    assert expand(work, "A B C", "@outer") == 'one two b b "c"'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("option", ["@", "--config=./"])
def test_files_as_people_save_them(work, encoding, option):
    work.write("选项 file", "-DA=甲\r\n-DB=2\r\n".encode(encoding))
    assert expand(work, "A B", f"{option}选项 file") == "甲 2"


def test_windows_quoting(work):
    work.write("options", r'-DA="\"a\b\""')
    assert expand(work, "A", "--rsp-quoting=windows", "@options") == r'"a\b"'


def test_bad_response_files(work):
    work.write("loop", "@loop")
    work.write("broken", b"\xff\xfe\x00\xd8")
    for level in range(20):
        work.write(f"fan{level}", f"@fan{level + 1} @fan{level + 1}")
    assert "nested more than 32 deep at 'loop'" in work.neverc_error("@loop")
    assert "more than 10000 argument files" in work.neverc_error("@fan0")
    assert "'broken' starts as UTF-16" in work.neverc_error("@broken")
    assert "no such file or directory: '@absent'" in work.neverc_error("@absent")
    assert "Is a directory" in work.neverc_error("@.")


def test_configuration_syntax(work):
    work.write(
        "etc/main.cfg",
        """
        # A comment.
        -DA=\\
        1 -I <CFGDIR>/include
        @more.cfg --config=./last.cfg
        -DD=configured -lm -Wl,--as-needed
        """,
    )
    work.write("etc/more.cfg", "-DB=2")
    work.write("etc/last.cfg", "-DC=3")
    work.write("etc/include/found.h", "found")
    text = "#include <found.h>\nA B C D"
    assert expand(work, text, "-UD", "--config", "etc/main.cfg").split() == [*["found"], *"123D"]


def test_options_of_the_command_line_can_still_go_unused(work):
    work.write("quiet.cfg", "-lm")
    errors = work.neverc("--config=./quiet.cfg", "-E", "-", "-lz", input="").stderr
    assert "-lz" in errors
    assert "-lm" not in errors


def test_dollar_options_follow_the_inputs(work):
    work.write("libraries.cfg", "$-lm")
    work.write("main.o", "")
    link = work.neverc("--config=./libraries.cfg", "-###", "main.o").stderr
    assert '"main.o" "-lm"' in link
    assert "ld.lld" not in work.neverc("--config=./libraries.cfg", "-v").stderr


def test_default_and_named_configurations(work):
    work.write("etc/neverc.cfg", "-DA=1")
    work.write("etc/aarch64-linux-gnu.cfg", "-DB=2")
    work.write("etc/named.cfg", "-DC=3")
    folder = "--config-user-dir=etc"
    assert expand(work, "A B C", folder) == "1 B C"
    assert expand(work, "A B C", folder, "-target", "aarch64-linux-gnu") == "1 2 C"
    assert expand(work, "A B C", folder, "--config=named.cfg", "--no-default-config") == "A B 3"
    assert expand(work, "A", folder, env={"CLANG_NO_DEFAULT_CONFIG": 1}) == "A"
    assert "'absent.cfg' cannot be found in etc, " in work.neverc_error(
        folder, "--config=absent.cfg"
    )


def test_an_options_value_is_not_an_option(work):
    work.neverc("-xc", "-c", "-", "-o", "--config=x", input="")
    assert work.files() == {"--config=x"}
