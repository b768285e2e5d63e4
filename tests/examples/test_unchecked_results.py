import re

from tests.project.ways import write_files
from tests.support import EXAMPLES

PLUGIN = f"-fplugin={EXAMPLES / 'unchecked_results.py'}"
HEADER = "int save(void), count(void), mixed(void);\n"
CAREFUL = """
int careful(void) {
  int status = save(), later;
  if (status) return 1;
  later = save();
  if (later < 0 || (later = save()) != 0 || !save()) return 1;
  if (mixed() || mixed() || mixed() || mixed()) return count() + count() + count() + count();
  while (save()) {}
  return save() && save() && save() && save() && save() && save() && save() && save() && save() &&
         save() && save() && save() && save() && save() && save();
}
"""
CARELESS = """
void careless(int a) {
  save();  // FOUND
  if (a) (save());  // FOUND
  (void)save();
  a = ({ save(); });
  count();
  mixed(); mixed();
}
"""


def test_the_odd_callers_out_are_reported(work):
    sources = write_files(work, {"a.c": HEADER + CAREFUL, "b.c": HEADER + CARELESS})
    said = work.neverc(PLUGIN, "-fsyntax-only", *sources).stderr
    lines = enumerate(work.read("b.c").splitlines(), 1)
    expected = [("b.c", str(number)) for number, line in lines if "FOUND" in line]
    assert re.findall(r"(\w+\.c):(\d+):\d+: warning", said) == expected
    assert "a.c:4:16: note: 20 of 24 calls check it" in said
