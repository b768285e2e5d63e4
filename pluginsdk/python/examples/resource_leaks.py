"""Warns about memory and files that some path through a function never releases.

neverc -fplugin=resource_leaks.py -c input.c
"""

from neverc_plugin import Plugin
from neverc_plugin.objects import Context


@Plugin(
    id="com.example.resource-leaks",
    name="Resource leaks",
    version="1.1.0",
    concurrency="thread_safe",
)
class ResourceLeaks:
    def register(self, ctx: Context) -> None:
        ctx.protocol(
            "leak",
            acquires=["malloc", "calloc", "strdup", "fopen", "popen", "opendir"],
            releases=["free", "realloc", "fclose", "pclose", "closedir"],
            help="Every path must release what it has acquired, or hand it on",
        )
