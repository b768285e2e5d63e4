"""No misuse of a slot crashes or hangs the compiler, during the call or later."""

import re
from dataclasses import replace

import pytest

from neverc_plugin.phases import ALL_PHASES
from tests.misuse.runs import Fuzzer
from tests.misuse.sanitizers import sanitized_compiler

ROLES = {"edit": "editor", "steer": "editor", "intercept": "interceptor", "provide": "provider"}
MOST_ROUNDS = 6
# What is made once for each plugin, plan or output, and kept until the process ends.
BLOCKS_LOST_ONCE = 20


def visit_all(fuzzer, roles_at, **settings):
    """Takes each station once, and again for as long as a failure came before one of its roles."""
    roles = {phase.name: {f"{phase} {role}" for role in roles_at(phase)} for phase in ALL_PHASES}
    for seed in range(MOST_ROUNDS * len(fuzzer.scenes)):
        run = fuzzer.plan(seed, **settings)
        if seed < len(fuzzer.scenes):
            fuzzer.run(run)
        elif missed := roles.get(run.station, set()) - fuzzer.findings.visited:
            fuzzer.run(replace(run, places=sorted(missed)))
    return set().union(*roles.values()) - fuzzer.findings.visited


def check(fuzzer, unvisited):
    found = fuzzer.findings
    print(f"{found.calls} calls in {found.runs} compiles;", end=" ")
    print(f"{len(found.succeeded)} of {len(found.called)} slots also succeeded")
    assert not found.faults, "\n\n".join(found.faults)
    assert found.called == {slot.label for slot in fuzzer.model.slots}
    assert not unvisited, sorted(unvisited)
    # A fuzzer whose every call is refused would test little.
    assert len(found.succeeded) > len(found.called) * 0.75


def test_misuse_at_every_phase(tmp_path):
    fuzzer = Fuzzer(tmp_path)
    check(fuzzer, visit_all(fuzzer, lambda _: ["before"], calls=150, sweeps=0.02))


@pytest.mark.campaign
def test_a_million_calls_under_sanitizers(tmp_path):
    def roles_at(phase):
        # There a keyword's or attribute's own callback provides, and those are stations too.
        taken = {"provide"} if ".syntax.extension." in phase.name else set()
        return ["before", "after", *(ROLES[power] for power in {*phase.powers} - taken)]

    fuzzer = Fuzzer(tmp_path, sanitized_compiler("address,undefined"))
    unvisited = visit_all(fuzzer, roles_at, calls=800, sweeps=0.5)
    seed = MOST_ROUNDS * len(fuzzer.scenes)
    while fuzzer.findings.calls < 1_000_000:
        fuzzer.run(fuzzer.plan(seed := seed + 1))
    check(fuzzer, unvisited)


@pytest.mark.campaign
def test_no_leak_grows_with_the_calls(tmp_path):
    fuzzer = Fuzzer(tmp_path, sanitized_compiler("address,undefined"))
    leaks = {}
    for seed in range(0, len(fuzzer.scenes), 4):
        run = fuzzer.plan(seed, calls=2000, sweeps=1, seeks_leaks=True)
        counts = re.findall(r"Direct leak of \d+ byte\S+ in (\d+) object", fuzzer.run(run))
        leaks[run.station] = sum(map(int, counts))
    print(f"{fuzzer.findings.calls} calls; at most {max(leaks.values())} blocks lost in a compile")
    assert not fuzzer.findings.faults, "\n\n".join(fuzzer.findings.faults)
    assert max(leaks.values()) <= BLOCKS_LOST_ONCE, leaks
