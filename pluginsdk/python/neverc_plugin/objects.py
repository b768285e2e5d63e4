"""The classes of the object layer. objects.pyi describes them; the compiler makes them."""

import sys

_native = sys.modules.get("_neverc")


def _stand_in(name: str) -> type | None:
    """Outside the compiler the names still import, for annotations and unit tests."""
    with open(__file__ + "i", encoding="utf-8") as stubs:
        declared = any(line.startswith((f"class {name}(", f"class {name}:")) for line in stubs)
    members = {"__module__": __name__, "__class_getitem__": classmethod(lambda cls, _: cls)}
    return type(name, (), members) if declared else None


def __getattr__(name: str) -> type:
    found: type | None = _native.find_class(name) if _native else _stand_in(name)
    if found is None:
        raise AttributeError(f"neverc_plugin has no class {name!r}")
    globals()[name] = found
    return found
