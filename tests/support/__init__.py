"""Running the real compiler, and what it builds, from tests."""

from tests.support.paths import BUILD, CLANG, EXAMPLES, NEVERC, RESOURCE_DIR, ROOT
from tests.support.workspace import AARCH64, TARGETS, X86_64, Workspace

__all__ = [
    "AARCH64",
    "BUILD",
    "CLANG",
    "EXAMPLES",
    "NEVERC",
    "RESOURCE_DIR",
    "ROOT",
    "TARGETS",
    "X86_64",
    "Workspace",
]
