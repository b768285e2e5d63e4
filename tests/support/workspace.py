"""The SDK's test workspace, with Clang and with plugins written on the spot."""

import os
from textwrap import dedent, indent

from neverc_plugin import testing
from tests.support.paths import BUILD, CLANG, NEVERC

os.environ["NEVERC"] = str(NEVERC)

X86_64 = "x86_64-linux-gnu"
AARCH64 = "aarch64-linux-gnu"
TARGETS = (X86_64, AARCH64)

PLUGIN = """\
from neverc_plugin import Plugin, phases
{header}

@Plugin(id="test.{name}", name="{name}", version="1.0.0"{keywords})
class TestPlugin:
    def register(self, ctx):
{register}

{methods}
"""


class Workspace(testing.Workspace):
    def clang(self, *arguments, **options):
        return self.run(CLANG, *self.flags, *arguments, **options)

    def python_plugin(self, source, name="plugin"):
        """Writes a whole Python plugin, and returns the option that loads it."""
        return f"-fplugin={self.write(f'{name}.py', source)}"

    def plugin(self, register="pass", methods="", *, header="", name="plugin", **declaration):
        """Writes the plugin test.NAME from the body of `register` and its other methods.

        `header` goes at module level, and further keywords go to `@Plugin`. Returns the option
        that loads it.
        """
        source = PLUGIN.format(
            header=dedent(header),
            name=name,
            keywords="".join(f", {key}={value!r}" for key, value in declaration.items()),
            register=indent(dedent(register), " " * 8),
            methods=indent(dedent(methods), " " * 4),
        )
        return self.python_plugin(source, name)

    def c_plugin(self, source, *flags, name="plugin"):
        """Builds a native plugin from C text, and returns the option that loads it."""
        library = self / f"{name}.so"
        path = self.write(f"{name}.c", source)
        include = f"-I{BUILD / 'include'}"
        self.run("cc", "-shared", "-fPIC", "-Wall", "-Werror", include, path, *flags, "-o", library)
        return f"-fplugin={library}"
