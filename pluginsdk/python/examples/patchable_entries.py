"""Starts every function with no-ops that the running program can overwrite.

    neverc -fplugin=patchable_entries.py --patch-bytes=16 main.c

The section `patch_sites` lists their addresses, between the symbols `__start_patch_sites` and
`__stop_patch_sites`.
"""

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, MachineFunction

RECORD_ADDRESS = """
.pushsection patch_sites, "aw"
.balign 8
.quad 1f
.popsection
1:"""


@Plugin(id="com.example.patchable-entries", name="Patchable entries", version="1.0.0")
class PatchableEntries:
    def register(self, ctx: Context) -> None:
        ctx.option("--patch-bytes=", kind="joined", value_type="uint", help="Room at each entry")
        ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=self.pad)

    def pad(self, frame: Frame, function: MachineFunction) -> None:
        size = int(frame.option_value("--patch-bytes=", 8))
        with function.edit() as b:
            b.position_at_start(function.blocks[0])
            b.insert_assembly(RECORD_ADDRESS)
            if frame.target.architecture == "aarch64":
                for _ in range(0, size, 4):
                    b.insert("NOP")
            else:
                for _ in range(size):
                    b.insert("NOOP")
