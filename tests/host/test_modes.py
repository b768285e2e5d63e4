"""Callbacks that are tied to an option: while it is off, they were never registered."""

import pytest

from tests.support.probes import notes, probe

MAIN = "int main(void) { return 0; }"
OPTION = 'ctx.option("--extra")\n'

NATIVE = r"""
#include "neverc/ir/core.h"
#include "neverc/ir/pass.h"
#include "neverc/plugin.h"
#include <stdio.h>

static const NevercCoreAPI *core;
static const NevercIRCoreAPI *ir;

static NevercStatus show(void *data, NevercFrame frame, NevercIRFunction function) {
  const char *name;
  NEVERC_TRY(ir->GetName(function, &name));
  printf("%s %s\n", (const char *)data, name);
  return NEVERC_STATUS_OK;
}

static NevercStatus register_mode(void *data, NevercContext context) {
  const NevercIRPassAPI *passes;
  NEVERC_TRY(NEVERC_QUERY(core, IR_CORE, &ir));
  NEVERC_TRY(NEVERC_QUERY(core, IR_PASS, &passes));
  NevercIRFunctionPassDescriptor pass = {sizeof pass, NEVERC_PHASE_IR_PASS_PRE_OPT, show, data};
  NEVERC_TRY(core->GetOptionValues(context, "--show", &pass.Only));
  return passes->RegisterFunctionPass(context, &pass);
}

static NevercStatus register_all(void *data, NevercContext context) {
  NevercOptionDescriptor option = {sizeof option, "--show", NEVERC_OPTION_SEPARATE,
                                   NEVERC_VALUE_STRING};
  NevercModeDescriptor mode = {sizeof mode, {&option.Spelling, 1}, register_mode, "saw"};
  NEVERC_TRY(core->RegisterOption(context, &option));
  return core->RegisterMode(context, &mode);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *host) {
  static const NevercPluginDescriptor plugin = {NEVERC_PLUGIN_HEADER, .Id = "test.native",
      .Name = "Native", .Version = "1.0.0", .Register = register_all};
  core = host;
  return &plugin;
}
"""


@pytest.fixture(autouse=True)
def _program(work):
    work.write("main.c", MAIN)


def test_a_tied_callback_keeps_its_place_among_all_plugins(work):
    def plugin(name):
        register = f"""
            for step, option in enumerate([None, "--{name}", None]):
                @ctx.observer(phases.SEMA_ANALYZE, enabled_by=option)
                def tell(frame, step=step):
                    note(f"{name}{{step}}")
            ctx.option("--{name}")
        """
        return probe(work, register, name=name)

    def order(*options):
        return " ".join(notes(work.neverc(plugin("aa"), plugin("bb"), *options, "-c", "main.c")))

    assert order() == "aa0 aa2 bb0 bb2"
    assert order("--aa") == "aa0 aa1 aa2 bb0 bb2"
    assert order("--bb", "--aa") == "aa0 aa1 aa2 bb0 bb1 bb2"


def test_a_mode_is_on_with_any_of_its_options_and_any_value_but_false(work):
    register = """
        ctx.option("--level", "separate", "uint")
        ctx.option("--switch", "separate", "bool", "last_wins")

        @ctx.mode(["--level", "--switch"])
        def either(ctx):
            note(ctx.option_value("--level"))
            ctx.mode("--switch", lambda ctx: note("switch"))
    """
    plugin = probe(work, register)
    for options, expected in [
        ("", []),
        ("--level 0", [0]),
        ("--switch=on --switch=off", []),
        ("--switch=on --level 3", [3, "switch"]),
    ]:
        assert notes(work.neverc(plugin, *options.split(), "-c", "main.c")) == expected


def test_a_c_plugin_registers_according_to_the_value(work):
    work.write("two.c", "void one(void) {} void two(void) {}")
    plugin = work.c_plugin(NATIVE)
    assert work.neverc(plugin, "-c", "two.c").stdout == ""
    assert work.neverc(plugin, "--show", "two", "-c", "two.c").stdout == "saw two\n"


def test_language_extensions_exist_only_with_their_option(work):
    register = """
        ctx.macro("EXTRA", fn=lambda frame: "42", enabled_by="--extra")
        ctx.virtual_file("extra.h", "", enabled_by="--extra")
        ctx.attribute("extra", enabled_by="--extra")
    """
    plugin = work.plugin(OPTION + register.replace("        ", ""))
    asks = '#if __has_include("extra.h")\nheader\n#endif\nEXTRA __has_attribute(extra)\n'
    work.write("asks.c", asks)
    assert work.neverc(plugin, "-E", "-P", "asks.c").stdout.split() == ["EXTRA", "0"]
    on = work.neverc(plugin, "--extra", "-E", "-P", "asks.c")
    assert on.stdout.split() == ["header", "42", "1"]


@pytest.mark.parametrize(
    ("registration", "options", "refusal"),
    [
        ("link_pass(phases.LINK_GC, fn=idle", "-fuse-ld=bfd", "a stage of the built-in LLD"),
        ("whole_program_pass(phases.LTO_PRE_OPT, fn=idle", "-flto=thin", "whole program at once"),
        ("provider(phases.IR_INLINE_DECISION, fn=idle", "-fplugin=other.py", "takes one provider"),
        ("replace_machine_pass('machine-cp', fn=idle", "-fplugin=other.py", "replace the machine"),
    ],
)
def test_a_mode_that_is_off_forbids_nothing(work, registration, options, refusal):
    header = "def idle(*arguments): pass"
    work.plugin(f"ctx.{registration})", header=header, name="other")
    plugin = work.plugin(f"{OPTION}ctx.{registration}, enabled_by='--extra')", header=header)
    work.neverc(options, plugin, "main.c")
    work.run("./a.out")
    assert refusal in work.neverc(options, plugin, "--extra", "main.c", status=1).stderr


def test_bitcode_is_marked_only_with_the_option_and_then_needs_it_in_the_link(work):
    plugin = work.plugin(
        OPTION + "ctx.machine_pass(phases.MIR_PASS_PREEMIT, lambda *_: None, enabled_by='--extra')"
    )
    work.neverc(plugin, "-flto", "-c", "main.c")
    work.neverc("-flto", "main.o")
    work.neverc(plugin, "--extra", "-flto", "-c", "main.c")
    work.neverc(plugin, "--extra", "-flto", "main.o")
    assert "and its options on the link" in work.neverc(plugin, "-flto", "main.o", status=1).stderr


def test_thin_lto_still_imports(work):
    work.write("main.c", "int answer(void); int main(void) { return answer(); }")
    work.write("lib.c", "int answer(void) { return 0; }")
    plugin = work.plugin(
        OPTION + "ctx.module_pass(phases.LTO_PRE_OPT, lambda *_: None, enabled_by='--extra')"
    )

    def main_calls(*options):
        work.neverc(plugin, *options, "-O2", "-flto=thin", "main.c", "lib.c")
        code = work.run("llvm-objdump-22", "--disassemble-symbols=main", "a.out").stdout
        return "<answer>" in code

    assert (main_calls(), main_calls("--extra")) == (False, True)


def test_an_edit_of_the_arguments_can_turn_a_mode_on_but_not_off(work):
    plugin = probe(
        work,
        OPTION + "ctx.observer(phases.SEMA_ANALYZE, fn=lambda _: note(1), enabled_by='--extra')",
    )

    def editor(edit):
        register = f"ctx.editor(phases.DRIVER_RAW_ARGUMENTS, lambda frame: frame.{edit})"
        return work.plugin(register, name="editor")

    assert notes(work.neverc(plugin, editor("add_arguments('--extra')"), "-c", "main.c")) == [1]
    result = work.neverc("--extra", plugin, editor("replace_argument(0)"), "-c", "main.c", status=1)
    assert "turned '--extra' off" in result.stderr


@pytest.mark.parametrize(
    ("register", "message"),
    [
        ("ctx.mode('--extar', print)", "unknown plugin option '--extar'; did you mean '--extra'?"),
        ("ctx.mode([], print)", "at least one option"),
        ("ctx.mode('--extra', lambda ctx: ctx.option('--late'))", "add the option in the register"),
        ("ctx.mode('--extra', lambda: None)", "it must take (ctx)"),
        ("ctx.mode('--extra')", "ctx.mode(...) got no fn="),
        ("ctx.mode('--extra', lambda ctx: ctx.linker() and None)", "ctx.linker(...) got no fn="),
    ],
)
def test_mistakes(work, register, message):
    result = work.neverc(work.plugin(OPTION + register), "--extra", "-c", "main.c", status=1)
    assert message in result.stderr
    assert not (work / "main.o").exists()
