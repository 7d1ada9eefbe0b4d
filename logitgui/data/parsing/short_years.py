"""Choose the century of two-digit years."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.data.parsing.dates import FIRST_SHORT_YEAR, has_short_year


def _compute_years(days: Floats) -> Ints:
    years: Ints = np.floor(days).astype("datetime64[D]").astype("datetime64[Y]").astype(int) + 1970
    return years


def suggest_first_year(days: Floats) -> int | None:
    """Return the start of a more plausible century for `days`, or None if FIRST_SHORT_YEAR is plausible.

    It is implausible if it splits a run of years, as 1939 from 1940, or puts most dates in the future.
    """
    years = np.unique(_compute_years(days[~np.isnan(days)]))
    years = years[(years >= FIRST_SHORT_YEAR) & (years < FIRST_SHORT_YEAR + 100)]
    if not len(years):
        return None
    this_year, gaps = date.today().year, np.diff(years)
    boundary_gap = years[0] + 100 - years[-1]
    if gaps.max(initial=0) > 2 * boundary_gap:
        return 1900 + int(years[gaps.argmax() + 1]) % 100
    if years[-1] > this_year + 1 and (
        boundary_gap < 10 or 2 * np.count_nonzero(years > this_year) > len(years)
    ):
        return int(years[0]) - 100 if years[0] >= 2000 else this_year - 99
    return None


def shift_centuries(days: Floats, texts: Sequence[str], first_year: int) -> Floats:
    """Return `days`, one for each of `texts`, with two-digit years in the century from `first_year`."""
    indices = np.flatnonzero(~np.isnan(days))
    centuries = (_compute_years(days[indices]) - first_year) // 100
    is_shifted = centuries != 0
    is_shifted[is_shifted] = [has_short_year(texts[index]) for index in indices[is_shifted].tolist()]
    indices, centuries = indices[is_shifted], centuries[is_shifted]
    months = np.floor(days[indices]).astype("datetime64[D]").astype("datetime64[M]")
    shifted_months = months - (1200 * centuries).astype("timedelta64[M]")
    result = days.copy()
    result[indices] += (shifted_months.astype("datetime64[D]") - months.astype("datetime64[D]")).astype(int)
    return result
