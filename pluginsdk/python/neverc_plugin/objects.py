"""The classes of the object layer. objects.pyi describes them; the compiler makes them."""

import sys

_native = sys.modules.get("_neverc")


def _stand_in(name: str) -> type | None:
    """Outside the compiler the names still import, for annotations and unit tests."""
    with open(__file__ + "i", encoding="utf-8") as stubs:
        declared = any(line.startswith((f"class {name}(", f"class {name}:")) for line in stubs)
    members = {"__module__": __name__, "__class_getitem__": classmethod(lambda cls, _: cls)}
    return type(name, (), members) if declared else None


def _is_frame_type(name: str) -> bool:
    """Only type checkers tell the frames of the phases apart."""
    from neverc_plugin import phases

    stems = {"BASE", *(constant.replace("_", "") for constant in vars(phases))}
    return name.removesuffix("Frame").upper() in stems


def __getattr__(name: str) -> type:
    if name.endswith("Frame") and name != "Frame" and _is_frame_type(name):
        return globals().get("Frame") or __getattr__("Frame")
    found: type | None = _native.find_class(name) if _native else _stand_in(name)
    if found is None:
        raise AttributeError(f"neverc_plugin has no class {name!r}")
    globals()[name] = found
    return found
