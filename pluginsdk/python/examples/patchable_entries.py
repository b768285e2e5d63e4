"""Starts every function with no-ops that the running program can overwrite.

    neverc -fplugin=patchable_entries.py --patch-bytes=16 main.c

The section `patch_sites` lists their addresses, between the symbols `__start_patch_sites` and
`__stop_patch_sites`. The program and each shared library have a list of their own. A function that
is naked or has `__attribute__((no_instrument_function))` is left alone.
"""

import itertools

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, MachineFunction

# The linker keeps or drops a record together with its function: "o" ties it to the section of the
# label, and "?" puts it in the function's group.
RECORD_ADDRESS = """
.Lpatch_site{number}:
.pushsection patch_sites, "awo?", @progbits, .Lpatch_site{number}
.balign {pointer_size}
.dc.a .Lpatch_site{number}
.popsection
"""


@Plugin(id="com.example.patchable-entries", name="Patchable entries", version="1.0.0")
class PatchableEntries:
    def register(self, ctx: Context) -> None:
        ctx.option("--patch-bytes=", "joined", "uint", "last_wins", help="Room at each entry")
        ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=self.pad)

    def on_task_begin(self, ctx: Context) -> None:
        ctx.state = itertools.count()

    def pad(self, frame: Frame, function: MachineFunction) -> None:
        if not function.ir_function.may_instrument(early_safe=True):
            return
        architecture = frame.target.architecture
        record = RECORD_ADDRESS.format(
            number=next(frame.task_state), pointer_size=4 if architecture == "i386" else 8
        )
        size = int(frame.option_value("--patch-bytes=", 8))
        offsets = range(0, size, 4 if architecture == "aarch64" else 1)
        with function.edit() as b:
            b.position_at_start(function.blocks[0])
            # As one piece of text, the no-ops cannot be outlined or have code put between them.
            b.insert_assembly(record + "nop\n" * len(offsets))
