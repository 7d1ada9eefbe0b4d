"""The monomials of a polynomial expansion."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb


def list_monomials(variable_count: int, degree: int) -> list[tuple[int, ...]]:
    """Return each monomial as variable indices: (0,), (1,), (0, 0), (0, 1), (1, 1) for two variables at
    degree 2.
    """
    return [
        product
        for power in range(1, degree + 1)
        for product in combinations_with_replacement(range(variable_count), power)
    ]


def count_monomials(variable_count: int, degree: int) -> int:
    return comb(variable_count + degree, degree) - 1


def format_product_name(factors: Sequence[str]) -> str:
    """Format the product of `factors` as R does: x1^2:x2."""
    return ":".join(name if power == 1 else f"{name}^{power}" for name, power in Counter(factors).items())
