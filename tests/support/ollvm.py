"""The OLLVM example's options."""

from tests.support import EXAMPLES

PLUGIN = f"-fplugin={EXAMPLES / 'ollvm/ollvm_plugin.py'}"
PASSES = ("strings", "constants", "calls", "sub", "bcf", "fla")
PROTECT = (PLUGIN, *(f"--ollvm-{name}" for name in PASSES))
