"""Writes the modules that every start of Python imports as C, for the bridge to hold.

It is run by the managed Python, whose bytecode this is: python3 freeze.py SDK OUTPUT.c
"""

import marshal
import sys
import sysconfig
from pathlib import Path

STANDARD = ("__future__", "encodings", "encodings.aliases", "encodings.utf_8")
PRIVATE = tuple(
    f"neverc_plugin._{name}"
    for name in ("callables", "code_traits", "imports", "lifecycle", "loader")
)


def entry(name: str, root: Path) -> str:
    place = root.joinpath(*name.split("."))
    source = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
    code = marshal.dumps(compile(source.read_bytes(), f"<frozen {name}>", "exec"))
    array = f"(const unsigned char[]){{{','.join(map(str, code))}}}"
    return f'{{"{name}", {array}, {len(code)}, {int(place.is_dir())}}},\n'


def main() -> None:
    sdk, output = map(Path, sys.argv[1:])
    entries = [entry(name, Path(sysconfig.get_path("stdlib"))) for name in STANDARD]
    entries += [entry(name, sdk) for name in PRIVATE]
    table = f"const struct _frozen frozen_modules[] = {{\n{''.join(entries)}{{}}}};\n"
    output.write_text(f"#include <Python.h>\n{table}")


main()
