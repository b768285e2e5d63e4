"""The type of each phase's frame. At run time they are all the one class `Frame`."""

from __future__ import annotations

from collections import defaultdict

from .schema import Phase

ACRONYMS = {"IR", "MIR", "MC", "LTO", "GC", "ICF", "CGSCC"}

# Where the registrations that take no phase call back.
PHASE_OF_REGISTRATION = {
    "macro": "prep.macro",
    "pragma": "prep.pragma",
    "keyword": "syntax.extension.keyword",
    "match": "sema.analyze",
    "ast_visitor": "sema.analyze",
    "ast_editor": "sema.extension.expression",
    "replace_machine_pass": "mir.pass.post_isel",
    "assembly_directive": "assembly.parse",
    "encoder": "mc.encode",
    "object_reader": "object.read",
    "object_writer": "object.write",
    "object_pass": "object.pre_write",
    "input_converter": "link.input_probe",
    "linker": "link.full",
    "lto_resolver": "link.lto_resolve",
}


def frame_class(short_name: str) -> str:
    """`ir.pass.pre_opt` has `IRPassPreOptFrame`."""
    words = short_name.upper().replace(".", "_").split("_")
    return "".join(word if word in ACRONYMS else word.title() for word in words) + "Frame"


def member_groups(phases: list[Phase]) -> dict[str, list[str]]:
    """Members that the same phases hold make one private class, which is named for the first."""
    groups = defaultdict(list)
    for member in dict.fromkeys(member for phase in phases for member in phase.frame):
        groups[tuple(member in phase.frame for phase in phases)].append(member)
    return {f"_With_{members[0]}": members for members in groups.values()}


def phase_frame_classes(phases: list[Phase]) -> list[str]:
    """Phases that hold the same share a class, so that one callback can serve them all."""
    groups, lines = member_groups(phases), [""]
    classes = {"": "BaseFrame"}
    for phase in phases:
        name = frame_class(phase.short_name)
        bases = ", ".join(group for group, members in groups.items() if members[0] in phase.frame)
        shared = classes.setdefault(bases, name)
        lines.append(f"class {name}({bases}): ..." if shared == name else f"{name} = {shared}")
    return lines
