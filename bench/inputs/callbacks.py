"""A callback from each table that only registers. With $RAW set, it goes through ctypes."""

import os

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context


def register_objects(ctx: Context) -> None:
    ctx.encoder("MOV32rm", fn=lambda frame, instruction: None)
    ctx.object_writer("empty", suffix=".empty", fn=lambda frame, file: b"")
    ctx.link_pass(phases.LINK_GC, fn=lambda frame, link: None)
    ctx.whole_program_pass(phases.LTO_PRE_OPT, fn=lambda frame, module: None)


def register_raw(ctx: Context) -> None:
    import ctypes

    from neverc_plugin import abi
    from neverc_plugin.domains import link, lto, mc
    from neverc_plugin.domains import object as objects
    from neverc_plugin.ffi import bind_callbacks, require_ok

    opcodes = abi.NevercStringList((ctypes.c_char_p * 1)(b"MOV32rm"), 1)
    encoder = abi.NevercEncoderDescriptor(Opcodes=opcodes)
    writer = abi.NevercObjectWriterDescriptor(Format=b"empty", Suffix=b".empty")
    link_pass = abi.NevercLinkPassDescriptor(Phase=phases.LINK_GC.name.encode())
    lto_pass = abi.NevercLTOWholeProgramPassDescriptor(Phase=phases.LTO_PRE_OPT.name.encode())
    scope = ctx.ffi
    for table, slot, descriptor, field in (
        (mc.PROVIDER, "RegisterEncoder", encoder, "Encode"),
        (objects.FORMAT, "RegisterWriter", writer, "Write"),
        (link.REGISTRAR, "RegisterPass", link_pass, "Run"),
        (lto.REGISTRAR, "RegisterWholeProgramPass", lto_pass, "Callback"),
    ):
        bind_callbacks(scope, descriptor, {field: lambda *arguments: None})
        require_ok(table.query(scope).call(slot, scope.handle, descriptor))


@Plugin(id="org.neverc.bench.callbacks", name="Callbacks", version="1.0.0")
class Callbacks:
    def register(self, ctx: Context) -> None:
        (register_raw if "RAW" in os.environ else register_objects)(ctx)
