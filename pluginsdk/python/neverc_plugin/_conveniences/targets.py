"""Facts about the target and its images that plugins for several targets need."""

from __future__ import annotations

from neverc_plugin._conveniences import attribute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from neverc_plugin.objects import ObjectFile, ObjectSection, Target

SYSTEMS = {"unknown": "none", "macosx": "macos", "darwin": "macos", "wasip": "wasi"}


@attribute()
def system(self: Target) -> str:
    """The operating system: "linux", "android", "windows", "macos", "ios", "wasi", or "none" for
    bare metal. Any other is named as in the triple, without its version."""
    _, _, name, environment, *_ = [*self.triple.split("-"), "", "", ""]
    if environment.startswith("android"):
        return "android"
    name = name.rstrip("0123456789.") or "none"
    return SYSTEMS.get(name, name)


@attribute()
def pointer_size(self: Target) -> int:
    """The size of a pointer, in bytes."""
    return self.scalar_layout("void *").size


def load_address(self: ObjectFile, section: ObjectSection) -> int:
    """Where an image stores a section. Start-up code may copy it from there to its `address`."""
    for segment in self.segments:
        if 0 <= section.offset - segment.offset < segment.file_size:
            return segment.load_address + section.offset - segment.offset
    return section.address
