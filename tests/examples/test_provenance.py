import json
import re

from tests.support import EXAMPLES

PLUGIN = f"-fplugin={EXAMPLES / 'provenance.py'}"


def test_the_image_has_a_record_of_each_source(work, target):
    work.write("main.c", "int two(void);\nint main(void) { return two() - 2; }\n")
    work.write("我的 two.c", "int two(void) { return 2; }\n")
    arguments = [target, PLUGIN, '--provenance-label=say "hi"', "main.c", "我的 two.c"]
    work.neverc(*arguments, "-Wl,--gc-sections")
    work.execute()
    dump = work.run("readelf", "-p", ".provenance", "a.out").stdout
    records = [json.loads(text) for text in re.findall(r"\{.*\}", dump)]
    assert sorted(record["source"] for record in records) == ["main.c", "我的 two.c"]
    assert {record["label"] for record in records} == {'say "hi"'}
    assert len({record["sha256"] for record in records}) == 2

    work.neverc(*arguments, "-Wl,--gc-sections", "-o", "again")
    assert work.read_bytes("again") == work.read_bytes("a.out")
