"""One pass written three ways: on the object layer, on raw ctypes and in C."""

import re

from tests.support import EXAMPLES

SOURCE = """
    #include <stdio.h>
    typedef short lanes __attribute__((vector_size(8)));
    int main(int count, char **arguments) {
      lanes values = {1, 2, 3, 4};
      unsigned __int128 wide = count;
      for (int i = 0; i < 3; i++)
        values = values + values;
      printf("%d %d\\n", values[3] + count, (int)(wide + 40));
    }
"""


def test_all_three_give_the_same_ir(work):
    work.write("main.c", SOURCE)
    plugins = [
        f"-fplugin={EXAMPLES / 'negate.py'}",
        f"-fplugin={EXAMPLES / 'negate_raw.py'}",
        work.c_plugin((EXAMPLES.parents[1] / "examples/negate.c").read_text()),
    ]
    flags = ("-g", "-gno-record-command-line", "-S", "-emit-llvm", "main.c", "-o", "-")
    texts = [work.neverc(plugin, *flags).stdout for plugin in plugins]
    [ir] = {re.sub(r"neverc-applied \S+", "", text) for text in texts}
    assert " add " not in ir and "sub <4 x i16> zeroinitializer" in ir and "sub i128 0, 40" in ir
    assert work.compile_and_run(SOURCE, plugins[0]) == "33 41\n"
