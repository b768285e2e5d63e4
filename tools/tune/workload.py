"""What the compiler is trained on. The benchmarks measure other code."""

from collections.abc import Iterator
from pathlib import Path

from tools import debian
from tools.project import ROOT

Arguments = list[str | Path]

INPUTS = Path(__file__).parent / "inputs"
PROBE = INPUTS / "probe.c"
EXAMPLES = ROOT / "pluginsdk/python/examples"


def small_jobs() -> Iterator[Arguments]:
    yield ["--version"]
    yield ["-E", PROBE]
    yield ["-c", PROBE]
    yield [PROBE]
    yield ["-O2", "-g", "-Wall", PROBE]
    yield ["-O2", "-fPIC", "-shared", PROBE]
    yield ["-static", PROBE]


def real_code() -> Iterator[Arguments]:
    names = ("mujs", "bzip2", "cjson", "tcc", "lz4")
    mujs, bzip2, cjson, tinycc, lz4 = map(debian.source_package, names)
    interpreter = [mujs / f"js{part}.c" for part in ("run", "compile", "parse", "lex", "string")]
    compressor = [bzip2 / f"{part}.c" for part in ("bzlib", "decompress", "blocksort")]
    parser = [cjson / "cJSON.c", cjson / "test.c"]

    # Unoptimised compiles are short, so it takes more of them to weigh as much.
    for source in (mujs / "one.c", INPUTS / "libraries.c", *interpreter, *compressor):
        yield ["-O0", "-g", "-c", source]
    yield ["-O0", "-Wall", "-Wextra", "-MD", "-c", mujs / "one.c"]
    yield ["-O2", "-c", mujs / "one.c"]
    yield ["-O2", "-w", f"-I{INPUTS}", "-c", tinycc / "tcc.c"]
    yield ["-O2", "-g", "--split-compile", "--incremental=store", "-c", mujs / "one.c"]
    yield ["-O2", "-c", lz4 / "lib/lz4hc.c"]
    yield ["-O2", "-g", "-fPIC", "-Wall", "-c", *compressor]
    yield ["-O3", "-c", INPUTS / "libraries.c"]
    yield ["-O2", "-g", "-S", *parser]
    yield ["cJSON.s", "test.s", "-lm"]
    yield ["-Os", "-flto=thin", *parser, "-lm"]


def other_targets() -> Iterator[Arguments]:
    mujs, bzip2 = map(debian.source_package, ("mujs", "bzip2"))
    for target in ("aarch64-linux-gnu", "arm-linux-gnueabihf", "riscv64-linux-gnu"):
        yield [f"--target={target}", "-O0", "-g", "-c", mujs / "jsrun.c"]
        yield [f"--target={target}", "-O2", "-g", "-c", mujs / "jsrun.c", bzip2 / "bzlib.c"]
    yield ["--target=arm-linux-gnueabihf", "-mthumb", "-Os", "-c", mujs / "jsparse.c"]


def analysis() -> Iterator[Arguments]:
    # With its usual budget the analyser would outweigh the rest.
    budget = ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=10000")
    yield ["--analyze", *budget, debian.source_package("cjson") / "cJSON_Utils.c"]


def with_plugins() -> Iterator[Arguments]:
    source = debian.source_package("cjson") / "cJSON_Utils.c"
    ollvm = f"-fplugin={EXAMPLES}/ollvm/ollvm_plugin.py"
    yield [ollvm, "-c", PROBE]
    yield [ollvm, "--ollvm-sub", "--ollvm-bcf", "--ollvm-fla", "-O2", "-c", source]
    for example in ("banned_api", "naming_rule", "edge_coverage", "machine_report", "provenance"):
        yield [f"-fplugin={EXAMPLES}/{example}.py", "-O1", "-g", "-c", source]


def commands(*, python: bool) -> list[Arguments]:
    """The arguments of each compile. They run in this order, in one folder."""
    plain = [*small_jobs(), *real_code(), *other_targets(), *analysis()]
    return [*plain, *with_plugins()] if python else plain
