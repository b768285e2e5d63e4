"""The least that a Python plugin can be: what it costs is the cost of loading Python."""

from neverc_plugin import Plugin


@Plugin(id="org.neverc.bench.minimal", name="Minimal", version="1.0.0")
class Minimal:
    pass
