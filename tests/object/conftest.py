from textwrap import dedent, indent

import pytest

from tests.support.probes import probe


@pytest.fixture
def object_pass(work):
    """Makes a plugin from the body of an object pass, which has `frame` and `obj`."""

    def make(body, **options):
        method = "def run(self, frame, obj):\n" + indent(dedent(body), " " * 4)
        return probe(work, "ctx.object_pass(fn=self.run)", method, **options)

    return make
