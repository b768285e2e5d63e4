"""What a callback gives back is checked as a slot's arguments are."""

import pytest

from tests.support import X86_64

PLUGIN = """
    import ctypes
    from neverc_plugin import abi, domains, ffi

    def answer(scope, *arguments):
        result = arguments[-1].contents
        result.Data, result.Size = ctypes.cast(b"x", result._fields_[0][1]), 2**64 - 2

    def strings(*items):
        return abi.NevercStringList((ctypes.c_char_p * len(items))(*items), len(items))

    def enrol(scope, table, slot, descriptor):
        field = next(name for name, kind in descriptor._fields_ if hasattr(kind, "_argtypes_"))
        ffi.bind_callbacks(scope, descriptor, {field: answer})
        ffi.require_ok(table.query(scope).call(slot, scope.handle, descriptor))
"""
CALLBACKS = [
    'prep.PREP, "RegisterMacro", abi.NevercMacroDescriptor(Name=b"ANSWER", Parameters=-1)',
    'source.IO, "RegisterVirtualFile", abi.NevercVirtualFileDescriptor(Name=b"answer.h")',
    'mc.PROVIDER, "RegisterEncoder", abi.NevercEncoderDescriptor(Opcodes=strings(b"RET64"))',
    'mc.ASSEMBLY_PROVIDER, "RegisterFilter", '
    'abi.NevercAssemblyFilterDescriptor(Phase=b"neverc.assembly.parse")',
    'object.FORMAT, "RegisterWriter", abi.NevercObjectWriterDescriptor(Format=b"x", Suffix=b".o")',
]


@pytest.mark.parametrize("callback", CALLBACKS, ids=lambda text: text.split('"')[1])
def test_a_result_of_impossible_size_is_an_error(work, callback):
    work.write("answer.h", "")
    work.write("main.c", '#include "answer.h"\nvoid ANSWER(void) { __asm__("nop"); }\n')
    module = f"neverc_plugin.domains.{callback.partition('.')[0]}"
    plugin = work.plugin(f"import {module}\nenrol(ctx.ffi, domains.{callback})", header=PLUGIN)
    errors = work.neverc_error(plugin, f"--target={X86_64}", "-c", "main.c")
    assert "expected at most 2^31 items" in errors
