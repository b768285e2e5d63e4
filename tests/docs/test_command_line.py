from tests.docs.pages import fragments

[CONFIGURATION] = fragments("docs/command-line.md")


def test_the_configuration_file(work):
    work.write("etc/neverc.cfg", CONFIGURATION)
    work.write("etc/warnings.cfg", "-Wall")
    work.plugin('ctx.option("--checks-strict", required=True)', name="checks")
    (work / "checks.py").rename(work / "etc/checks.py")
    work.write("main.c", "double cos(double); int main(int n, char **v) { int x; return cos(n); }")
    assert "unused variable 'x'" in work.neverc("--config=etc/neverc.cfg", "main.c").stderr
