"""Fair comparison with other libraries: the same data, at the loosest tolerance with the same result."""

import warnings
from collections.abc import Callable

import numpy as np

Peer = Callable[[float], np.ndarray]  # From a tolerance to the coefficients.


def generate_arrays(row_count: int, column_count: int, class_count: int = 2) -> tuple[np.ndarray, np.ndarray]:
    """Return mildly correlated, standardised columns, half of which have an effect, and the outcome."""
    generator = np.random.default_rng(5)
    x = generator.normal(size=(row_count, column_count)) + 0.5 * generator.normal(size=(row_count, 1))
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    slopes = (
        generator.normal(size=(column_count, class_count))
        * (np.arange(column_count)[:, None] % 2)
        * 1.5
        / column_count**0.5
    )
    utilities = x @ slopes - 0.5 * np.arange(class_count) + generator.gumbel(size=(row_count, class_count))
    return x, utilities.argmax(axis=1)


def calibrate_peers(
    peers: dict[str, Peer], expected: np.ndarray, max_error: float = 1e-6
) -> dict[str, Callable[[], object]]:
    """Bind each of `peers` to its loosest tolerance that is within `max_error` of `expected`; raise if there
    is none.
    """

    def bind_loosest_tolerance(name: str, peer: Peer) -> Callable[[], object]:
        for tolerance in 10.0 ** -np.arange(3, 13):
            with warnings.catch_warnings(action="ignore"):
                if np.abs(peer(tolerance) - expected).max() <= max_error:
                    return lambda: peer(tolerance)
        raise AssertionError(
            f"{name} differs from logitgui by more than max_error={max_error} at every tolerance."
        )

    return {name: bind_loosest_tolerance(name, peer) for name, peer in peers.items()}
