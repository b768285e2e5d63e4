import json
import re

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "provenance.py")


def test_the_image_has_a_record_of_each_source(cc, target):
    cc.write("main.c", "int two(void);\nint main(void) { return two() - 2; }\n")
    cc.write("我的 two.c", "int two(void) { return 2; }\n")
    arguments = [target, '--provenance-label=say "hi"', "main.c", "我的 two.c"]
    cc.neverc(*arguments, "-Wl,--gc-sections")
    cc.execute()
    dump = cc.run("readelf", "-p", ".provenance", "a.out").stdout
    records = [json.loads(text) for text in re.findall(r"\{.*\}", dump)]
    assert sorted(record["source"] for record in records) == ["main.c", "我的 two.c"]
    assert {record["label"] for record in records} == {'say "hi"'}
    assert len({record["sha256"] for record in records}) == 2

    cc.neverc(*arguments, "-Wl,--gc-sections", "-o", "again")
    assert cc.read_bytes("again") == cc.read_bytes("a.out")
