from neverc_plugin.testing import plugin_fixture
from tests.link.linking import addresses
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "order_functions.py")

SOURCE = """
    int cold(void) { return 1; }
    static int warm(void) { return 2; }
    int hot(void) { return 3; }
    int main(void) { return cold() + warm() + hot(); }
"""


def test_the_hottest_function_comes_first(cc, target):
    cc.write("main.c", SOURCE)
    cc.write("profile", "\ufeff  50 warm\r\n  40 hot\r\n\r\n 900 gone\r\n  40 hot\r\n".encode())
    assert cc.neverc(target, "--order-profile=profile", "main.c").stderr == ""
    symbols = addresses(cc)
    assert symbols["hot"] < symbols["warm"] < symbols["_start"] < symbols["cold"]
    cc.execute(status=6)


def test_a_bad_line_is_named(cc):
    cc.write("main.c", SOURCE)
    cc.write("profile", "1 hot\nwarm\n")
    assert "profile:2: expected a count" in cc.neverc_error("--order-profile=profile", "main.c")


def test_without_a_profile_the_image_is_clangs(work):
    work.write("main.c", "int one(void) { return 1; } int main(void) { return one() - 1; }")
    work.neverc(f"-fplugin={EXAMPLES / 'order_functions.py'}", "-fuse-ld=bfd", "main.c")
    work.clang("-fuse-ld=bfd", "main.c", "-o", "clang.out")
    assert (work / "a.out").read_bytes() == (work / "clang.out").read_bytes()
