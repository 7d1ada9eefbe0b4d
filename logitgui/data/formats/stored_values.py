"""Convert the values in statistical and Parquet files: narrow floats, and numbers with a date format."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_exact
from logitgui.core.progress import check_cancelled, iterate_chunks
from logitgui.data.dataset import FileFormat
from logitgui.data.parsing.cells import Cells
from logitgui.data.table import NumericColumn

_MAX_EXACT_EXPONENT = 22  # The largest power of ten that a float64 holds exactly.
_SECONDS_PER_DAY = 86_400
_FIRST_TIMESTAMP, _LAST_TIMESTAMP = np.datetime64("1000-01-01", "ms"), np.datetime64("9999-12-31T23:59:59")


class _TimeScale(NamedTuple):
    """The meaning of a stored number: a count of `seconds` or of `months` since `epoch`."""

    pattern: str  # Matches the start of the display format.
    epoch: str | None  # None for a duration or a time of day.
    seconds: float = 0
    months: int = 0
    periods_per_year: int = 0  # Set if the count restarts each January, as Stata's weeks do.


_TIME_SCALES = {
    FileFormat.SPSS: (
        _TimeScale(r"[DM]?TIME", None, 1),
        _TimeScale(r"[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR", "1582-10-14", 1),
    ),
    FileFormat.STATA: (
        _TimeScale(r"%-?t[cC][HhMmSsaApP][HhMmSsaApP:._]*$", None, 0.001),
        _TimeScale(r"%-?t[cC]", "1960-01-01", 0.001),
        _TimeScale(r"%-?t?d", "1960-01-01", _SECONDS_PER_DAY),
        _TimeScale(r"%-?tw", "1960-01-01", 7 * _SECONDS_PER_DAY, periods_per_year=52),
        _TimeScale(r"%-?tm", "1960-01-01", months=1),
        _TimeScale(r"%-?tq", "1960-01-01", months=3),
        _TimeScale(r"%-?th", "1960-01-01", months=6),
    ),
    FileFormat.SAS: (
        _TimeScale(r"(TIME(AMPM)?|HHMM|MMSS|HOUR|TOD|NLTIM[A-Z]+|(IS|[BE])8601(TM|TZ|LZ))[\d.]*$", None, 1),
        _TimeScale(
            r"(DATETIME|(DATE|MDY)AMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|EURDFDT|NLDATM[A-Z]*"
            r"|(IS|[BE])8601D[NTXZ])[\d.]*$",
            "1960-01-01",
            1,
        ),
        _TimeScale(
            r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|WEEK[UVW]"
            r"|JULIAN|JULDAY|YEAR|QTRR?|MONTH|MONNAME|DAY|DOWNAME|WEEKDAY|EURDF(D[DE]|MY|WDX|WKX)"
            r"|NLDATE[A-Z]*|(IS|[BE])8601DA)[\d.]*$",
            "1960-01-01",
            _SECONDS_PER_DAY,
        ),
    ),
}


@np.errstate(all="ignore")  # Zero and NaN have no magnitude, and stay as they are.
def widen_floats(values: NDArray[np.floating[Any]]) -> Floats:
    """Return each of `values` as the shortest decimal that rounds to it: 0.2, not 0.20000000298."""
    result: Floats = values.astype(float)
    pending = np.flatnonzero(result % 1 > 0)
    precision = np.finfo(values.dtype).precision
    for digit_count in range(precision, precision + 4):
        check_cancelled()
        wide = result[pending]
        exponents = digit_count - 1 - np.floor(np.log10(np.abs(wide)))
        scales = 10.0 ** np.clip(exponents, 0, _MAX_EXACT_EXPONENT)
        rounded = np.rint(wide * scales) / scales
        is_exact = rounded.astype(values.dtype) == values[pending]
        result[pending[is_exact]] = rounded[is_exact]
        pending = pending[~is_exact]
    return result


def convert_time_values(numbers: Floats, display_format: str, file_format: FileFormat) -> Cells | None:
    """Return `numbers` as ISO dates, or as seconds for a time. None if `display_format` is neither."""
    scale = next((item for item in _TIME_SCALES[file_format] if re.match(item.pattern, display_format)), None)
    if scale is None:
        return None
    if scale.epoch is None:
        seconds = numbers / (1 / scale.seconds)
        if file_format is FileFormat.STATA:  # A clock format can also show the time of a full timestamp.
            seconds = np.where(np.abs(seconds) > 365 * _SECONDS_PER_DAY, seconds % _SECONDS_PER_DAY, seconds)
        return Cells.from_numbers(seconds)
    is_missing = NumericColumn("", numbers).missing
    values = np.unique(numbers[~is_missing])
    codes = np.where(is_missing, -1, np.searchsorted(values, numbers)).astype(np.int32)
    chunks = iterate_chunks(values.tolist())
    return Cells(codes, [text for chunk in chunks for text in _format_dates(np.array(chunk), scale)])


def _format_dates(values: Floats, scale: _TimeScale) -> list[str]:
    """Return ISO texts. A value outside the years 1000 to 9999 gets a text that is reported as no date."""
    max_count = (
        12 * 20_000 / scale.months if scale.months else 20_000 * 366 * _SECONDS_PER_DAY / scale.seconds
    )
    counts = np.clip(values, -max_count, max_count)  # Prevents overflow.
    months = np.floor(counts) * scale.months
    if scale.periods_per_year:
        months, counts = 12 * (counts // scale.periods_per_year), counts % scale.periods_per_year
    epoch = np.datetime64(scale.epoch, "D")
    epoch_month = epoch.astype("datetime64[M]")
    days = epoch_month + months.astype("timedelta64[M]") + (epoch - epoch_month)
    timestamps = days + np.rint(counts * scale.seconds * 1000).astype("timedelta64[ms]")
    is_valid = (timestamps >= _FIRST_TIMESTAMP) & (timestamps <= _LAST_TIMESTAMP)
    return [
        text.removesuffix(".000").removesuffix("T00:00:00")
        if is_date
        else f"out of range: {format_exact(value)}"
        for text, is_date, value in zip(
            timestamps.astype(str).tolist(), is_valid, values.tolist(), strict=True
        )
    ]
