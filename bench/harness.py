"""What a group of benchmarks is written with, and how its rows are measured."""

import functools
import resource
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tools.project import run

CLANG = "clang-22"
INPUTS = Path(__file__).parent / "inputs"

COARSE_ROUNDS = 2
MIN_ROUNDS = 5
FINE_ROUNDS = 51
MAX_ROUNDS = 301

Command = Sequence[str | Path]


@dataclass
class Work:
    """Commands that are run one after another and timed together."""

    commands: Sequence[Command]
    cwd: Path
    # For work that times itself: gets the seconds from what a command printed, errors included.
    read_seconds: Callable[[str], float] | None = None


@dataclass
class Target:
    """A bound on a speedup or on a cost, for each build. None means no promise."""

    default: float | None
    tuned: float | None
    as_speedup: bool


def faster(default: float | None, *, tuned: float | None = None) -> Target:
    """At least this many times as fast as the baseline."""
    return Target(default, tuned or default, as_speedup=True)


def at_most(share: float) -> Target:
    """At most this many times the baseline's cost."""
    return Target(share, share, as_speedup=False)


@dataclass
class Row:
    title: str
    work: Work
    against: str
    # The work itself, to compare the part that it times with the whole of it.
    baseline: Work
    target: Target
    # How far peak memory may lie above the baseline's. None means no promise.
    extra_megabytes: float | None = field(default=None, kw_only=True)
    # The same, as a multiple of the baseline's.
    memory_share: float | None = field(default=None, kw_only=True)
    # For work that prints something other than seconds, such as a size.
    unit: str = field(default="", kw_only=True)
    # A row that looks for a gross effect needs only a few rounds.
    is_coarse: bool = field(default=False, kw_only=True)
    # One that has to tell a hundredth from nothing needs many.
    is_fine: bool = field(default=False, kw_only=True)
    # One whose baseline takes minutes runs only once, and goes by CPU time.
    is_single: bool = field(default=False, kw_only=True)


@dataclass
class Result:
    title: str
    against: str
    seconds: float
    baseline_seconds: float
    megabytes: float
    baseline_megabytes: float
    bound: float | None
    as_speedup: bool
    extra_megabytes: float | None
    unit: str = ""

    @property
    def ratio(self) -> float:
        cost = self.seconds / self.baseline_seconds
        return 1 / cost if self.as_speedup else cost

    @property
    def misses(self) -> list[str]:
        misses = []
        if self.bound and (self.ratio < self.bound if self.as_speedup else self.ratio > self.bound):
            misses.append("time")
        allowed = self.extra_megabytes
        if allowed is not None and self.megabytes > self.baseline_megabytes + allowed:
            misses.append("memory")
        return misses


@dataclass
class Bench:
    """The build under test, and an empty folder of the group's own."""

    build: Path
    scratch: Path

    @property
    def neverc(self) -> Path:
        return self.build / "bin/neverc"

    @functools.cached_property
    def is_tuned(self) -> bool:
        return ".note.bolt_info" in run("llvm-readelf-22", "--sections", self.neverc)

    def command(self, *words: str | Path) -> Work:
        return Work([words], self.scratch)

    def self_timed(self, *words: str | Path, read_seconds: Callable[[str], float] = float) -> Work:
        """A command that measures the interesting part of its own run, and prints the seconds."""
        return Work([words], self.scratch, read_seconds)

    def c_plugin(self, source: Path) -> Path:
        plugin = self.scratch / source.with_suffix(".so").name
        flags = ("-std=gnu23", "-O2", "-shared", "-fPIC", "-I", self.build / "include")
        run(CLANG, *flags, source, "-o", plugin)
        return plugin


def children_cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(work: Work, clock: Callable[[], float]) -> float:
    start = clock()
    outputs = [run(*command, cwd=work.cwd, with_errors=True) for command in work.commands]
    elapsed = clock() - start
    return sum(map(work.read_seconds, outputs)) if work.read_seconds else elapsed


def peak_megabytes(work: Work) -> float:
    """Of the largest process. GNU time runs it, since our own child would inherit our peak."""
    with tempfile.NamedTemporaryFile() as log:
        for command in work.commands:
            run("time", "--format=%M", "--append", "--output", log.name, *command, cwd=work.cwd)
        return max(map(int, log.read().split())) / 1024


def measure_part(work: Work) -> tuple[float, ...]:
    """One long run gives both sides: the part that it times itself, and the whole."""
    assert work.read_seconds
    (command,) = work.commands
    output = run("time", "--format=%e %M", *command, cwd=work.cwd, with_errors=True)
    whole, kilobytes = map(float, output.splitlines()[-1].split())
    return work.read_seconds(output), whole, kilobytes / 1024, kilobytes / 1024


def measure_once(work: Work) -> tuple[float, float]:
    """The CPU time and the peak memory of one run."""
    start = children_cpu_time()
    peak = peak_megabytes(work)
    return children_cpu_time() - start, peak


def measure_sides(row: Row, clock: Callable[[], float], budget: float) -> tuple[float, ...]:
    """Takes turns between the two sides, so that a noisy moment hits both."""
    if row.is_single:
        times, peaks = zip(measure_once(row.work), measure_once(row.baseline), strict=True)
        return *times, *peaks
    # These runs also warm the caches.
    memory = peak_megabytes(row.work), peak_megabytes(row.baseline)
    ours: list[float] = []
    theirs: list[float] = []
    turns = [(row.work, ours), (row.baseline, theirs)]
    deadline = time.monotonic() + budget
    least = COARSE_ROUNDS if row.is_coarse else FINE_ROUNDS if row.is_fine else MIN_ROUNDS
    most = COARSE_ROUNDS if row.is_coarse else MAX_ROUNDS
    while len(ours) < least or (len(ours) < most and time.monotonic() < deadline):
        for work, samples in turns:
            samples.append(seconds(work, clock))
        turns.reverse()
    return statistics.median(ours), statistics.median(theirs), *memory


def measure(row: Row, *, tuned: bool, clock: Callable[[], float], budget: float) -> Result:
    is_part = row.baseline is row.work
    ours, theirs, peak, their_peak = (
        measure_part(row.work) if is_part else measure_sides(row, clock, budget)
    )
    bound = row.target.tuned if tuned else row.target.default
    extra = (row.memory_share - 1) * their_peak if row.memory_share else row.extra_megabytes
    figures = (ours, theirs, peak, their_peak, bound, row.target.as_speedup, extra)
    return Result(row.title, row.against, *figures, unit=row.unit)
