"""Warns where input reaches a shell, or is used as a length without a check.

neverc -fplugin=taint.py --taint-source='next_packet(_, x)' --taint-sanitizer=quote -c input.c
"""

from neverc_plugin import Plugin
from neverc_plugin.objects import Context

SOURCES = ["getenv", "secure_getenv", "read(_, x)", "pread(_, x)", "recv(_, x)", "recvfrom(_, x)"]
COMMANDS = ["system", "popen(x)", "execl(x)", "execle(x)", "execlp(x)", "execv(x)", "execvp(x)"]
COMMANDS += [f'{name}(_, _, "-c", x)' for name in ("execl", "execle", "execlp")]
SIZES = ["malloc", "calloc", "alloca", "realloc(_, x)", "snprintf(_, x)", "fread(_, _, x)"]
COPIES = ["memcpy", "memmove", "memset", "strncpy", "strncat", "read", "pread", "recv", "write"]
OPTIONS = {
    "--taint-source": "A function that gives input, as a name or as in 'fgets(x)'",
    "--taint-sink": "A function that must not get input, as a name or as in 'query(_, x)'",
    "--taint-sanitizer": "A function that makes input safe, as a name or as in 'is_safe(x) != 0'",
}


@Plugin(id="com.example.taint", name="Taint", version="1.0.0", concurrency="thread_safe")
class Taint:
    def register(self, ctx: Context) -> None:
        for name, text in OPTIONS.items():
            ctx.option(name, kind="separate", value_type="string", multiplicity="append", help=text)
        ctx.taint(
            "unchecked-input",
            sources=[*SOURCES, "--taint-source"],
            sinks=[*COMMANDS, *SIZES, *(f"{name}(_, _, x)" for name in COPIES), "--taint-sink"],
            sanitizers=["--taint-sanitizer"],
            help="Input must not become a command, or a length that has no upper bound",
        )
