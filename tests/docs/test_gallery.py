from tests.docs.pages import snippets
from tests.support import EXAMPLES


def test_every_example_is_run():
    commands = " ".join(
        line
        for snippet in snippets("docs/gallery.md")
        for line in snippet.text.splitlines()
        if "-fplugin=" in line
    )
    plugins = [path for path in EXAMPLES.rglob("*.py") if "@Plugin(" in path.read_text()]
    assert plugins
    assert [path.name for path in plugins if path.stem not in commands] == []
