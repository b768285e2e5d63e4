"""The options that plugins add."""

import ast

import pytest

REGISTER = """
    ctx.option("--flag", aliases=["--alias"], help="A flag")
    ctx.option("--joined=", kind="joined", value_type="int", multiplicity="last_wins", metavar="N")
    ctx.option("--count", kind="separate", value_type="uint", conflicts=["--flag"])
    ctx.option("--name", kind="separate", value_type="string", multiplicity="append")
    ctx.option("--pair", kind="multi_arg", value_type="path", argument_count=2, requires="--flag")
    ctx.option("--mode", kind="separate", value_type="enum", enum_values={"fast": 3, "slow": -1})
    ctx.option("--switch", kind="joined", value_type="bool", hidden=True)
    ctx.option("--page", kind="optional", value_type="path", multiplicity="last_wins")
"""

SHOW = """
    def on_session_begin(self, ctx):
        names = "--flag --joined= --count --name --pair --mode --switch --page".split()
        given = [name for name in names if ctx.option_values(name)]
        print({name: (ctx.option_values(name), ctx.option_value(name)) for name in given})
        assert all(ctx.option_value(name, "absent") == "absent" for name in {*names} - {*given})
"""


@pytest.fixture
def plugin(work):
    return work.plugin(REGISTER, SHOW)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], {}),
        (["--alias"], {"--flag": (("true",), True)}),
        (["--joined=1", "--joined=-0x10"], {"--joined=": (("-16",), -16)}),
        (["--count", str(2**64 - 1)], {"--count": ((str(2**64 - 1),), 2**64 - 1)}),
        (["--name", "-O2", "--name=中 文", "--name", ""], {"--name": (("-O2", "中 文", ""), "")}),
        (
            ["--pair", "a b", "c", "--flag"],
            {"--flag": (("true",), True), "--pair": (("a b", "c"), "c")},
        ),
        (["--mode=slow"], {"--mode": (("slow",), -1)}),
        (["--switch=off"], {"--switch": (("false",), False)}),
        (["--page=a b"], {"--page": (("a b",), "a b")}),
        (["--page=a", "--page", "-O2"], {"--page": (("",), "")}),
    ],
)
def test_values(work, plugin, arguments, expected):
    assert ast.literal_eval(work.neverc(*arguments, plugin, "-c", "a.c").stdout) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--flag", "--alias"], "'--flag' may be given only once"),
        (["--flag=1"], "'--flag' takes no value"),
        (["--joined", "1"], "needs its value in the same argument"),
        (["--joined=1x"], "invalid value '1x' for '--joined=': expected a 64-bit integer"),
        ([f"--joined={2**63}"], "expected a 64-bit integer"),
        (["--count", "-1"], "expected an unsigned 64-bit integer"),
        (["--mode", "%s"], "invalid value '%s' for '--mode': expected one of: fast, slow"),
        (["--page="], "expected a path"),
        (["--switch=maybe"], "expected true or false"),
        (["--count=1", "--flag"], "'--count' cannot be given with '--flag'"),
        (["--pair", "a", "b"], "'--pair' requires '--flag'"),
        (["--flag", "--pair", "a"], "argument to '--pair' is missing (expected 2 values)"),
        (["--flag", "--pair", "a", ""], "expected a path"),
    ],
)
def test_bad_values(work, plugin, arguments, message):
    assert message in work.neverc_error(plugin, "-c", "a.c", *arguments)
    assert "a.o" not in work.files()


def test_a_required_option(work):
    plugin = work.plugin("ctx.option('--needed', required=True)")
    assert "'test.plugin' needs the option '--needed'" in work.neverc_error(plugin, "-c", "a.c")
    work.neverc(plugin, "-c", "a.c", "--needed")


def test_help_lists_options_under_the_plugins_name(work, plugin):
    section = work.neverc(plugin, "--help").stdout.partition("plugin (test.plugin 1.0.0):\n")[2]
    assert [line.split() for line in section.splitlines()] == [
        ["--flag,", "--alias", "A", "flag"],
        ["--joined=<N>"],
        ["--count", "<uint>"],
        ["--name", "<string>"],
        ["--pair", "<path>", "<path>"],
        ["--mode", "<fast|slow>"],
        ["--page[=<path>]"],
    ]


@pytest.mark.parametrize(
    ("register", "message"),
    [
        ("ctx.option('-O2')", "the compiler itself takes '-O2'"),
        ("ctx.option('--target', 'separate', 'string')", "the compiler itself takes '--target'"),
        ("ctx.option('--trace-phases')", "the compiler itself takes"),
        ("ctx.option('--x1'); ctx.option('--y', aliases='--x1')", "already has the option '--x1'"),
        ("ctx.option('name')", "expected an option such as '--my-option', got 'name'"),
        ("ctx.option('--x1', value_type='int')", "for an option with a value, got 'flag'"),
        ("ctx.option('--x1', kind='flags')", "expected one of 'flag', 'joined', 'separate'"),
        ("ctx.option('--x1', 'multi_arg', 'int')", "argument 'argument_count'"),
        ("ctx.option('--x1', 'separate', 'enum')", "argument 'enum_values'"),
        ("ctx.option('--x1', 'optional', 'int')", "'string' or 'path' for an 'optional' value"),
        ("ctx.option('--x1', hlep='x')", "there is no argument 'hlep'"),
        ("ctx.option('--x1', requires=['--x2'])", "'--x2'; did you mean '--x1'?"),
        ("ctx.option('--x1'); ctx.option_values('--x1')", "read them in on_session_begin"),
    ],
)
def test_bad_declarations(work, register, message):
    assert message in work.neverc_error(work.plugin(register), "-c", "a.c")
