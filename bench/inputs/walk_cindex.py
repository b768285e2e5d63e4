"""Does with libclang's binding what walk_ast.py does. Run it with a C file."""

import sys
import time
from collections import Counter
from importlib import import_module

unit = import_module("clang.cindex").Index.create().parse(sys.argv[1])
start = time.perf_counter()
Counter(node.kind for node in unit.cursor.walk_preorder())
print(time.perf_counter() - start)
