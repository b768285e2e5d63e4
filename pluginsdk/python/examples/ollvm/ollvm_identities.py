"""Random identities that mix arithmetic with bitwise operations.

Each says that `x OP y` is a weighted sum of bitwise terms, such as 7*(x|y) - 5*(x&y) - 6*(x^y) for
x+y. As whole numbers, both sides add up one contribution for each bit position: the same function
of that position's two bits, times its power of two. So sides that agree on all small operands agree
at every width, and still do when both wrap around.
"""

from __future__ import annotations

import operator
from functools import cache
from itertools import combinations, product

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from random import Random

    Sum = dict[str, int]

CHECKED_WIDTH = 3
MEANINGS: dict[str, Callable[[int, int], int]] = {
    "x": lambda x, y: x,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "add": operator.add,
    "sub": operator.sub,
}
TERMS = ("x", "and", "or", "xor", "add")
SMALL_WEIGHTS = (-2, -1, 1, 2)
MIN_FACTOR = 5


@cache
def table(term: str) -> int:
    """Its results for every pair of small operands, far enough apart in one number to be added."""
    operands = product(range(2**CHECKED_WIDTH), repeat=2)
    return sum(MEANINGS[term](x, y) << 16 * place for place, (x, y) in enumerate(operands))


@cache
def small_sums() -> dict[int, list[Sum]]:
    """The sums of up to three terms, by their tables."""
    found: dict[int, list[Sum]] = {}
    for terms in (*combinations(TERMS, 1), *combinations(TERMS, 2), *combinations(TERMS, 3)):
        tables = [table(term) for term in terms]
        for weights in product(SMALL_WEIGHTS, repeat=len(terms)):
            total = sum(map(operator.mul, weights, tables))
            found.setdefault(total, []).append(dict(zip(terms, weights, strict=True)))
    return found


def combine(base: Sum, zero: Sum, factor: int) -> Sum:
    return base | {term: base.get(term, 0) + factor * weight for term, weight in zero.items()}


@cache
def families(opcode: str) -> list[tuple[Sum, Sum]]:
    """The shortest pairs of a sum that is the operation and a sum that is zero.

    No two weights may be of one size: an optimiser would factor them out, and know what remains.
    """
    pairs = [
        (base, zero)
        for base, zero in product(small_sums()[table(opcode)], small_sums()[0])
        if len(set(map(abs, combine(base, zero, MIN_FACTOR).values()))) == len(base | zero)
    ]
    shortest = min(len(base | zero) for base, zero in pairs)
    return [(base, zero) for base, zero in pairs if len(base | zero) == shortest]


def random_identity(random: Random, opcode: str, limit: int) -> list[tuple[str, int]]:
    """Terms and their weights, the positive ones first. `limit` bounds the factor of the zero."""
    base, zero = random.choice(families(opcode))
    terms = combine(base, zero, random.randrange(MIN_FACTOR, limit))
    return sorted(terms.items(), key=lambda each: each[1] < 0)
