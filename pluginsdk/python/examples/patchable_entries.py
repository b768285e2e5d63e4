"""Starts every function with no-ops that the running program can overwrite.

    neverc -fplugin=patchable_entries.py --patch-bytes=16 main.c

The section `patch_sites` lists their addresses, between the symbols `__start_patch_sites` and
`__stop_patch_sites`. The program and each shared library have a list of their own. A function that
is naked or has `__attribute__((no_instrument_function))` is left alone.

On Apple's systems the bounds are `section$start$__DATA$patch_sites` and its `section$end`. On
Windows the list lies between what the program puts in the sections `patch$a` and `patch$z`.
"""

import itertools

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, MachineFunction

RECORD_ADDRESS = """
{label}:
.pushsection {section}
.balign {pointer_size}
.dc.a {label}
.popsection
"""
# The linker keeps or drops a record together with its function: "o" ties it to the section of the
# label, and "?" puts it in the function's group.
ELF_SECTION = 'patch_sites, "awo?", %progbits, {label}'
SECTIONS = {
    # It stays in flash, since start-up code would not know to copy it.
    "none": ELF_SECTION.replace("awo", "ao"),
    "windows": 'patch$m, "dw"',
    **dict.fromkeys(("macos", "ios"), "__DATA, patch_sites, regular, live_support"),
}


@Plugin(id="com.example.patchable-entries", name="Patchable entries", version="1.0.0")
class PatchableEntries:
    def register(self, ctx: Context) -> None:
        ctx.option("--patch-bytes=", "joined", "uint", "last_wins", help="Room at each entry")
        ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=self.pad)

    def on_session_begin(self, ctx: Context) -> None:
        if ctx.object_format == "wasm":
            ctx.emit_error("a WebAssembly program cannot change its code")

    def on_task_begin(self, ctx: Context) -> None:
        ctx.state = itertools.count()

    def pad(self, frame: Frame, function: MachineFunction) -> None:
        if not function.ir_function.may_instrument(early_safe=True):
            return
        prefix = "L" if frame.object_format == "macho" else ".L"
        label = f"{prefix}patch_site{next(frame.task_state)}"
        section = SECTIONS.get(frame.target.system, ELF_SECTION).format(label=label)
        record = RECORD_ADDRESS.format(
            label=label, section=section, pointer_size=frame.target.pointer_size
        )
        offsets = range(0, int(frame.option_value("--patch-bytes=", 8)), function.nop_size)
        # Windows on AArch64 wants a note for each instruction up to the end of the prologue.
        has_notes = any(each.opcode == "SEH_PrologEnd" for each in function.instructions)
        nop = "nop\n.seh_nop\n" if has_notes else "nop\n"
        with function.edit() as b:
            b.position_at_start(function.blocks[0])
            # As one piece of text, the no-ops cannot be outlined or have code put between them.
            b.insert_assembly(record + nop * len(offsets))
