"""Random edits that change behaviour: the program prints what its references do, or is refused."""

import pytest

from tests.edits.campaign.runs import Run, Tally, build_runtime
from tests.edits.campaign.settings import POINTS
from tests.support.targets import ELF_TARGETS, on_targets

QUICK = range(2 * len(POINTS))
LONG = [range(start, start + 100) for start in range(100, 800, 100)]
# A part that makes fewer edits has stopped finding its way about the programs.
EDITS_PER_SEED = 25


@pytest.mark.parametrize(
    "seeds",
    [QUICK, *(pytest.param(seeds, marks=pytest.mark.campaign) for seeds in LONG)],
    ids=lambda seeds: f"{seeds.start}-{seeds.stop}",
)
def test_an_accepted_edit_means_what_it_says(work, seeds):
    check_seeds(work, seeds)


@on_targets(among=ELF_TARGETS[1:])
def test_so_it_does_on_other_targets(cross):
    check_seeds(cross, QUICK)


def check_seeds(work, seeds):
    runtime = build_runtime(work)
    tally = Tally()
    for seed in seeds:
        tally.add(Run(work, runtime, seed).check())
    print(tally)
    if tally.differences:
        pytest.fail("\n".join(each.text for each in tally.differences), pytrace=False)
    assert tally.tried.total() >= EDITS_PER_SEED * len(seeds)
