"""Lets the tests import the SDK that came with the compiler: $NEVERC, or neverc on PATH."""

import os
import shutil
import sys
from pathlib import Path

if compiler := shutil.which(os.environ.get("NEVERC", "neverc")):
    sys.path.append(str(Path(compiler).resolve().parents[1] / "pluginsdk/python"))
