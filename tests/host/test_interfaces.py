"""Tables that one plugin publishes and another queries, in either language."""

import pytest

C_PLUGIN = r"""
    #include "neverc/plugin.h"
    #include <stdio.h>
    typedef struct {
      NevercTableHeader Header;
      NevercStatus (*Double)(int value, int *result);
    } Math;
    static const NevercCoreAPI *core;
    static NevercStatus twice(int value, int *result) {
      *result = 2 * value;
      return value < 0 ? core->Fail(NEVERC_STATUS_FAILED, "negative") : NEVERC_STATUS_OK;
    }
    static NevercStatus setup(void *data, NevercContext context) {
      static const Math own = {{sizeof own, 2}, twice};
      if (PUBLISHES)
        return core->PublishInterface(context, "test.math", &own);
      const Math *math;
      int result;
      NEVERC_TRY(core->QueryInterface("test.math", 1, sizeof *math, (const void **)&math));
      NEVERC_TRY(math->Double(21, &result));
      printf("%d\n", result);
      return math->Double(-1, &result);
    }
    const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *table) {
      static const NevercRequirement math = {"test.math", 1};
      static const NevercPluginDescriptor plugin = {
          NEVERC_PLUGIN_HEADER, "test.c" ROLE, "C", "1.0.0", .Register = setup,
          .RequiredInterfaces = {&math, !PUBLISHES}};
      core = table;
      return &plugin;
    }
"""

HEADER = """
    import ctypes
    from neverc_plugin import abi, ffi

    class Math(ctypes.Structure):
        _fields_ = [
            ("Header", abi.NevercTableHeader),
            ("Double", ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_int,
                                        ctypes.POINTER(ctypes.c_int))),
        ]
    MATH = ffi.Interface("test.math", Math, version=2)

    def twice(value, result):
        if value < 0:
            raise ValueError("negative")
        result[0] = 2 * value
"""

USE = """
    math, result = MATH.query(ctx.ffi), ctypes.c_int()
    ffi.require_ok(math.call("Double", 21, result))
    print(result.value)
    ffi.require_ok(math.call("Double", -1, result))
"""


def publisher(work, language, name="publisher"):
    if language == "c":
        return work.c_plugin(C_PLUGIN, "-DPUBLISHES=1", f'-DROLE="{name}"', name=name)
    return work.plugin("ffi.publish(ctx.ffi, MATH, {'Double': twice})", header=HEADER, name=name)


@pytest.mark.parametrize("source", ["c", "python"])
@pytest.mark.parametrize("user", ["c", "python"])
def test_results_and_failures_cross_languages(work, source, user):
    if user == "c":
        plugin = work.c_plugin(C_PLUGIN, "-DPUBLISHES=0", '-DROLE=""')
    else:
        plugin = work.plugin(USE, header=HEADER, required_interfaces=["test.math"])
    result = work.neverc(publisher(work, source), plugin, "-c", "a.c", status=1)
    assert result.stdout == "42\n"
    assert "negative" in result.stderr.splitlines()[0]


def test_an_optional_interface_may_be_absent(work):
    ask = "print(ctx.has_interface('test.math'), ctx.has_interface('test.math', 3))"
    plugin = work.plugin(ask, optional_interfaces=["test.math"])
    assert work.neverc(plugin, "-c", "a.c").stdout == "False False\n"
    assert work.neverc(publisher(work, "python"), plugin, "-c", "a.c").stdout == "True False\n"


@pytest.mark.parametrize(
    ("required", "message"),
    [
        ([], "list it among the required or optional ones"),
        ([("test.math", 3)], "lacks a required interface: the interface 'test.math' has version 2"),
        (["IR_KORE"], "unknown interface 'IR_KORE'; did you mean 'IR_CORE'?"),
    ],
)
def test_requirements_are_enforced(work, required, message):
    plugin = work.plugin(USE, header=HEADER, required_interfaces=required)
    assert message in work.neverc_error(publisher(work, "python"), plugin, "-c", "a.c")


def test_a_name_is_published_once(work):
    error = work.neverc_error(
        publisher(work, "c"), publisher(work, "python", "second"), "-c", "a.c"
    )
    assert "plugin 'test.cpublisher' has already published 'test.math'" in error
