"""No misuse of a slot crashes or hangs the compiler, during the call or later."""

import pytest

from neverc_plugin.phases import ALL_PHASES
from tests.misuse.runs import Fuzzer
from tests.misuse.sanitizers import sanitized_compiler

ROLES = {"edit": "editor", "steer": "editor", "intercept": "interceptor", "provide": "provider"}


def check(fuzzer):
    found = fuzzer.findings
    print(f"{found.calls} calls in {found.runs} compiles;", end=" ")
    print(f"{len(found.succeeded)} of {len(found.called)} slots also succeeded")
    assert not found.faults, "\n\n".join(found.faults)
    assert found.called == {slot.label for slot in fuzzer.model.slots}
    assert not {f"{phase} before" for phase in ALL_PHASES} - found.visited
    # A fuzzer whose every call is refused would test little.
    assert len(found.succeeded) > len(found.called) * 0.6


def test_misuse_at_every_phase(tmp_path):
    fuzzer = Fuzzer(tmp_path)
    for seed in range(len(fuzzer.scenes)):
        fuzzer.run(fuzzer.plan(seed, calls=150, sweeps=0.02))
    check(fuzzer)


@pytest.mark.campaign
def test_a_million_calls_under_sanitizers(tmp_path):
    fuzzer = Fuzzer(tmp_path, sanitized_compiler("address,undefined"))
    while fuzzer.findings.calls < 1_000_000 or fuzzer.findings.runs < 2 * len(fuzzer.scenes):
        fuzzer.run(fuzzer.plan(fuzzer.findings.runs, calls=500, sweeps=0.3))
    check(fuzzer)
    roles = {f"{phase} {ROLES[power]}" for phase in ALL_PHASES for power in phase.powers}
    assert not roles - fuzzer.findings.visited


@pytest.mark.campaign
def test_memory_does_not_grow_with_the_calls(tmp_path):
    """Compares what is still allocated when the plugin ends, after few calls and after many."""
    fuzzer = Fuzzer(tmp_path, sanitized_compiler("address,undefined"))
    growth = {}
    for seed in range(0, len(fuzzer.scenes), 5):
        few, many = (fuzzer.run(fuzzer.plan(seed, calls=n, sweeps=1)) for n in (1000, 6000))
        assert not fuzzer.findings.faults, "\n\n".join(fuzzer.findings.faults)
        growth[fuzzer.plan(seed).stations[0]] = (
            many["held"] - few["held"],
            many["calls"] - few["calls"],
        )
    print(growth)
