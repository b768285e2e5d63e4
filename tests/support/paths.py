"""Where the tests find the project and its build."""

import os
from pathlib import Path

from tools.project import ROOT

__all__ = ["BUILD", "CLANG", "EXAMPLES", "NEVERC", "RESOURCE_DIR", "ROOT"]

BUILD = Path(os.environ.get("NEVERC_BUILD_DIR", ROOT / "build")).resolve()
NEVERC = BUILD / "bin/neverc"
RESOURCE_DIR = BUILD / "lib/clang/22"
EXAMPLES = ROOT / "pluginsdk/python/examples"
CLANG = "clang-22"
