"""The snippets of the guide work."""

from textwrap import indent

from tests.docs.pages import fragments

REGISTER, ANALYSIS, HELPER, STEERING = fragments("docs/guides/optimisation.md")

PLUGIN = """\
from neverc_plugin import Plugin, phases

@Plugin(id="test.guide", name="Guide", version="1.0.0")
class Guide:
{register}
{steering}
{helper}
    def each_function(self, frame, function):
{function}
        print(function.name, len(stores), len(function.find("store")))

    def each_loop(self, frame, loop):
        print("loop in", frame.function.name)
"""


def test_the_snippets_make_a_plugin(work):
    lines = STEERING.splitlines(keepends=True)
    plugin = PLUGIN.format(
        register=indent(REGISTER, " " * 4),
        steering=indent("".join(line for line in lines if line.startswith("ctx.")), " " * 8),
        helper=indent(HELPER, " " * 4),
        function=indent(
            ANALYSIS + "".join(line for line in lines if not line.startswith("ctx.")), " " * 8
        ),
    )
    work.write(
        "main.c",
        """
        long count_call(void);
        int puts(const char *);
        int main(int argc, char **argv) {
          while (*++argv)
            puts(*argv);
          return count_call();
        }
        """,
    )
    printed = work.neverc(work.python_plugin(plugin), "-O2", "main.c").stdout
    assert printed == "main 4 0\nloop in main\n"
    work.run(work / "a.out", status=2)
