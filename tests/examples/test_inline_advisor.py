import re

from neverc_plugin.testing import plugin_fixture
from tests.support import CLANG, EXAMPLES

cc = plugin_fixture(EXAMPLES / "inline_advisor.py")

BIG = " ".join(f'printf("%d", x + {n});' for n in range(9))

SOURCE = f"""
    int printf(const char *, ...);
    void tiny_slow(void) {{ printf("-"); }}
    void vec_big(int x) {{ {BIG} }}
    void big(int x) {{ {BIG} }}
    __attribute__((noinline)) void vec_fixed(void) {{ printf("."); }}
    void repeat(int n) {{ for (int i = 0; i < n; i++) big(i); }}
    int main(int argc, char **argv) {{
      tiny_slow();
      vec_big(argc);
      big(argc);
      vec_fixed();
    }}
"""


def test_the_advice_is_followed_and_explained(cc):
    cc.write("main.c", SOURCE)
    options = ["--inline-always=vec_*", "--inline-never=*_slow", "--inline-loop-bonus=500"]
    report = cc.neverc(
        *options, "--inline-report", "-O2", "-g", "-S", "-emit-llvm", "main.c"
    ).stderr
    assert "main.c:8:3: remark: tiny_slow not inlined into main: --inline-never" in report
    assert "vec_big inlined into main: --inline-always" in report
    assert "vec_fixed not inlined into main: noinline function attribute" in report
    assert "big inlined into repeat: cost" in report
    assert re.findall(r"call void @(\w+)\(", cc.read("main.ll")) == [
        "tiny_slow",
        "big",
        "vec_fixed",
    ]
    cc.run(CLANG, "main.ll")
    assert cc.execute() == "-123456789123456789."
