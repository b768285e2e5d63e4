"""Builds of the compiler with sanitizers, beside the ordinary build."""

from pathlib import Path

from tests.support import BUILD, ROOT
from tools.project import run

REPORTED = 99
SANITIZER_SETTINGS = {
    "ASAN_OPTIONS": f"exitcode={REPORTED}:hard_rss_limit_mb=4000",
    "UBSAN_OPTIONS": f"exitcode={REPORTED}:print_stacktrace=1",
    # The libraries' atomics are invisible to it, so only accesses in our own C code are judged.
    "TSAN_OPTIONS": f"exitcode={REPORTED}:halt_on_error=1:ignore_interceptors_accesses=1",
}
# Only the allocator's direct caller is recorded, or every slot that Python calls would be excused.
LEAK_SETTINGS = {
    "LSAN_OPTIONS": f"malloc_context_size=2:suppressions={Path(__file__).with_name('leaks.supp')}"
}


def sanitized_compiler(sanitizers):
    folder = BUILD.with_name(f"{BUILD.name}-{sanitizers.partition(',')[0]}")
    cache = ROOT / "neverc/cmake/caches/NeverC.cmake"
    run("cmake", "-S", ROOT / "llvm", "-B", folder, "-G", "Ninja", "-C", cache,
        f"-DNEVERC_SANITIZE={sanitizers}")  # fmt: skip
    run("cmake", "--build", folder)
    return folder / "bin/neverc"
