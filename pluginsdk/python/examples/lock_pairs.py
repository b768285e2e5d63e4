"""Warns at each return that leaves a mutex locked, and where one is unlocked twice.

neverc -fplugin=lock_pairs.py --lock-acquire=spin_lock --lock-release=spin_unlock -c input.c
"""

from neverc_plugin import Plugin
from neverc_plugin.objects import Context

LOCKS = [f"pthread_mutex_{way}(x) == 0" for way in ("lock", "trylock", "timedlock", "clocklock")]
UNLOCKS = ["pthread_mutex_unlock(x)"]
OPTIONS = {
    "--lock-acquire": "A function that locks, as a name or as in 'try_lock(_, x) != 0'",
    "--lock-release": "A function that unlocks, as a name or as in 'unlock(_, x)'",
}


@Plugin(id="com.example.lock-pairs", name="Lock pairs", version="1.0.0", concurrency="thread_safe")
class LockPairs:
    def register(self, ctx: Context) -> None:
        for name, text in OPTIONS.items():
            ctx.option(name, kind="separate", value_type="string", multiplicity="append", help=text)
        ctx.protocol(
            "unpaired",
            acquires=[*LOCKS, "--lock-acquire"],
            releases=[*UNLOCKS, "--lock-release"],
            requires=UNLOCKS,
            forbids=["pthread_mutex_destroy(x)"],
            help="Every path must unlock what it has locked, once",
        )
