"""After each of many random edits, every cache gives what a build without it gives."""

import random
from contextlib import ExitStack

import pytest

from tests.caches import project
from tests.caches.caches import CACHES, build, differences, plain

UNDO_CHANCE = 0.5


def edited(state, rng):
    # A project that stayed broken or uncacheable would test little.
    for name in ("source", "extra"):
        is_stuck = state[name] == "undeclared" or (name == "extra" and state[name])
        if is_stuck and rng.random() < UNDO_CHANCE:
            return state | {name: project.START[name]}
    name = "hidden" if state["extra"] else rng.choice(list(project.CHOICES))
    return state | {name: rng.choice([v for v in project.CHOICES[name] if v != state[name]])}


def states(seed, count):
    """Each is one edit from the last. Undoing edits is what gives a cache its hits."""
    rng = random.Random(seed)
    history = [project.START]
    for _ in range(count):
        yield history[-1]
        if len(history) > 1 and rng.random() < UNDO_CHANCE:
            history.pop()
        else:
            history.append(edited(history[-1], rng))


def follow_edits(work, open_cache, seed, count):
    expected = {}
    with ExitStack() as stack:
        caches = {name: stack.enter_context(open_cache(name)) for name in CACHES}
        earlier = None
        for step, state in enumerate(states(seed, count)):
            project.write(work, state, earlier)
            earlier = state
            arguments, env = project.arguments_of(state), project.environment_of(state)
            for name, cache in caches.items():
                key = (cache.command, *state.values())
                if key not in expected:
                    expected[key] = build(work, plain(cache), *arguments, env=env)
                    assert expected[key]["status"] == (state["source"] == "undeclared")
                cached = build(work, cache, *arguments, env=env)
                assert differences(cache, cached, expected[key]) == {}, (name, step, state)
        hits = {name: cache.hits() for name, cache in caches.items() if cache.hits}
    print(f"seed {seed}: {count} steps, hits: {hits}")
    assert all(hits.values()), hits


def test_a_few_edits(work, open_cache):
    follow_edits(work, open_cache, seed=0, count=6)


@pytest.mark.campaign
@pytest.mark.parametrize("seed", range(1, 11))
def test_many_edits(work, open_cache, seed):
    follow_edits(work, open_cache, seed, count=200)
