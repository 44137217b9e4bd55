"""The SQL functions of spark-gpu-scan, in the style of ``pyspark.sql.functions``.

A string argument names a column. The active session, classic or Spark Connect, needs the
extension, which :func:`configure` adds to a classic session as it starts::

    from gpuscan import gpu_cumsum

    by_date = Window.partitionBy("origin").orderBy("date")
    flights.withColumn("total", gpu_cumsum("delay").over(by_date))
"""

from __future__ import annotations

from datetime import timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Literal

from gpuscan._asof import asof_join, gpu_asof
from gpuscan._call import call as _call
from gpuscan._call import constant as _constant
from gpuscan._call import operand as _operand
from gpuscan._configure import configure
from gpuscan._pandas import decay as _decay
from gpuscan._pandas import names_pandas_options as _names_pandas_options
from gpuscan._report import report

# PySpark is imported only when it is used, so that `python -m gpuscan` runs without it.
if TYPE_CHECKING:
    from pyspark.sql import Column

__all__ = [
    "asof_join",
    "configure",
    "gpu_array_cummax",
    "gpu_array_cummin",
    "gpu_array_cumprod",
    "gpu_array_cumsum",
    "gpu_array_logcumsumexp",
    "gpu_asof",
    "gpu_clamped_cumsum",
    "gpu_count_distinct",
    "gpu_cummax",
    "gpu_cummin",
    "gpu_cumprod",
    "gpu_cumsum",
    "gpu_ewm_corr",
    "gpu_ewm_cov",
    "gpu_ewm_std",
    "gpu_ewm_sum",
    "gpu_ewm_var",
    "gpu_ewma",
    "gpu_ffill",
    "gpu_gather",
    "gpu_info",
    "gpu_lag",
    "gpu_linear_recurrence",
    "gpu_logcumsumexp",
    "gpu_masked_scatter",
    "gpu_median",
    "gpu_resetting_cumsum",
    "gpu_scatter",
    "gpu_searchsorted",
    "gpu_tri_solve",
    "report",
]


def gpu_info() -> Column:
    """A struct of an executor's version, engine, device and driver, or why it has no GPU."""
    return _call("gpu_info")


def gpu_cumsum(x: Column | str) -> Column:
    """Window function: the running total, as ``sum`` gives it. A boolean is 0 or 1."""
    return _call("gpu_cumsum", x)


def gpu_cumprod(x: Column | str) -> Column:
    """Window function: the running product as a double; for booleans, whether all are true."""
    return _call("gpu_cumprod", x)


def gpu_cummax(x: Column | str) -> Column:
    """Window function: the running maximum, as ``max`` gives it. NaN is the largest value."""
    return _call("gpu_cummax", x)


def gpu_cummin(x: Column | str) -> Column:
    """Window function: the running minimum, as ``min`` gives it. NaN is the largest value."""
    return _call("gpu_cummin", x)


def gpu_logcumsumexp(x: Column | str) -> Column:
    """Window function: ln of the running sum of exp(x), with no overflow or underflow."""
    return _call("gpu_logcumsumexp", x)


def gpu_linear_recurrence(a: Column | str | float, b: Column | str | float) -> Column:
    """Window function: y = a * previous y + b.

    The first row gives its b, and a row with a NULL argument is skipped. Either argument may
    be a number.
    """
    return _call("gpu_linear_recurrence", _operand(a), _operand(b))


@_names_pandas_options
def gpu_ewma(
    x: Column | str,
    alpha: float | None = None,
    adjust: bool = True,
    *,
    span: float | None = None,
    com: float | None = None,
    halflife: float | timedelta | str | None = None,
    time: Column | str | None = None,
    min_periods: int = 0,
    ignore_nulls: bool = True,
) -> Column:
    """Window function: pandas' ``ewm(...).mean()``.

    Give one of ``alpha`` (above 0 and at most 1), ``span``, ``com`` and ``halflife``. With
    ``time``, weights decay by elapsed time. For a date or a timestamp, ``halflife`` is then a
    ``timedelta`` or one of pandas' durations, such as ``"3D"``, and otherwise it is a number.
    The result is NULL until there are ``min_periods`` values.
    ``ignore_nulls`` is pandas' ``ignore_na``, but is true by default.
    """
    decay = _decay(alpha, adjust, span, com, halflife, time, min_periods, ignore_nulls)
    return _call("gpu_ewma", x, *decay)


@_names_pandas_options
def gpu_ewm_sum(
    x: Column | str,
    alpha: float | None = None,
    adjust: bool = True,
    *,
    span: float | None = None,
    com: float | None = None,
    halflife: float | timedelta | str | None = None,
    time: Column | str | None = None,
    min_periods: int = 0,
    ignore_nulls: bool = True,
) -> Column:
    """Window function: pandas' ``ewm(...).sum()``. The options are those of ``gpu_ewma``."""
    decay = _decay(alpha, adjust, span, com, halflife, time, min_periods, ignore_nulls)
    return _call("gpu_ewm_sum", x, *decay)


@_names_pandas_options
def gpu_ewm_var(
    x: Column | str,
    alpha: float | None = None,
    adjust: bool = True,
    *,
    span: float | None = None,
    com: float | None = None,
    halflife: float | timedelta | str | None = None,
    time: Column | str | None = None,
    min_periods: int = 0,
    ignore_nulls: bool = True,
    bias: bool = False,
) -> Column:
    """Window function: pandas' ``ewm(...).var()``.

    The options are those of ``gpu_ewma``. With ``bias``, a small sample is not corrected for.
    """
    decay = _decay(alpha, adjust, span, com, halflife, time, min_periods, ignore_nulls)
    return _call("gpu_ewm_var", x, *decay, _constant(bias))


@_names_pandas_options
def gpu_ewm_std(
    x: Column | str,
    alpha: float | None = None,
    adjust: bool = True,
    *,
    span: float | None = None,
    com: float | None = None,
    halflife: float | timedelta | str | None = None,
    time: Column | str | None = None,
    min_periods: int = 0,
    ignore_nulls: bool = True,
    bias: bool = False,
) -> Column:
    """Window function: pandas' ``ewm(...).std()``.

    The options are those of ``gpu_ewma``. With ``bias``, a small sample is not corrected for.
    """
    decay = _decay(alpha, adjust, span, com, halflife, time, min_periods, ignore_nulls)
    return _call("gpu_ewm_std", x, *decay, _constant(bias))


@_names_pandas_options
def gpu_ewm_cov(
    x: Column | str,
    y: Column | str,
    alpha: float | None = None,
    adjust: bool = True,
    *,
    span: float | None = None,
    com: float | None = None,
    halflife: float | timedelta | str | None = None,
    time: Column | str | None = None,
    min_periods: int = 0,
    ignore_nulls: bool = True,
    bias: bool = False,
) -> Column:
    """Window function: pandas' ``ewm(...).cov()``, over the rows that have both x and y.

    The options are those of ``gpu_ewma``. With ``bias``, a small sample is not corrected for.
    """
    decay = _decay(alpha, adjust, span, com, halflife, time, min_periods, ignore_nulls)
    return _call("gpu_ewm_cov", x, y, *decay, _constant(bias))


@_names_pandas_options
def gpu_ewm_corr(
    x: Column | str,
    y: Column | str,
    alpha: float | None = None,
    adjust: bool = True,
    *,
    span: float | None = None,
    com: float | None = None,
    halflife: float | timedelta | str | None = None,
    time: Column | str | None = None,
    min_periods: int = 0,
    ignore_nulls: bool = True,
    bias: bool = False,
) -> Column:
    """Window function: pandas' ``ewm(...).corr()``, over the rows that have both x and y.

    The options are those of ``gpu_ewma``. ``bias`` cancels out, and changes nothing.
    """
    decay = _decay(alpha, adjust, span, com, halflife, time, min_periods, ignore_nulls)
    return _call("gpu_ewm_corr", x, y, *decay, _constant(bias))


def gpu_clamped_cumsum(
    x: Column | str,
    low: Column | str | float | Decimal | timedelta | None,
    high: Column | str | float | Decimal | timedelta | None,
    initial: Column | str | float | Decimal | timedelta | None = None,
) -> Column:
    """Window function: y = least(greatest(previous y + x, low), high), from ``initial`` or 0.

    A bound of ``None`` or NULL is no bound, and a row with a NULL x is skipped.
    """
    return _call("gpu_clamped_cumsum", x, _operand(low), _operand(high), _operand(initial))


def gpu_resetting_cumsum(
    x: Column | str,
    threshold: Column | str | float | Decimal | timedelta | None,
    before: bool = False,
) -> Column:
    """Window function: a running total that starts again after it reaches ``threshold``.

    With ``before`` it starts again at each row that would take it over, as when filling bins.
    """
    return _call("gpu_resetting_cumsum", x, _operand(threshold), _constant(before))


def gpu_median(x: Column | str) -> Column:
    """Window function: the median of any frame, as ``percentile(x, 0.5)`` gives it."""
    return _call("gpu_median", x)


def gpu_count_distinct(x: Column | str) -> Column:
    """Window function: how many different values the frame has, as ``count(DISTINCT x)``."""
    return _call("gpu_count_distinct", x)


def gpu_lag(x: Column | str, n: Column | str | int, default: object = None) -> Column:
    """Window function: x from n rows earlier in the key, where n may vary by row.

    A negative n looks ahead, and a NULL one gives NULL. Outside the key the result is ``default``,
    a column or a constant. As in PySpark's ``lag``, a string there is a constant.
    """
    return _call("gpu_lag", x, _operand(n), _constant(default))


def gpu_ffill(x: Column | str) -> Column:
    """Window function: the latest value that is not NULL."""
    return _call("gpu_ffill", x)


def gpu_array_cumsum(
    a: Column | str, reverse: bool = False, exclusive: bool = False, axis: int = -1
) -> Column:
    """The running totals along an axis of an array, where -1 is the innermost.

    NULL elements are skipped. An exclusive scan starts from 0.
    """
    return _call("gpu_array_cumsum", a, _constant(reverse), _constant(exclusive), _constant(axis))


def gpu_array_cumprod(
    a: Column | str, reverse: bool = False, exclusive: bool = False, axis: int = -1
) -> Column:
    """The running products along an axis of an array, where -1 is the innermost.

    NULL elements are skipped. An exclusive scan starts from 1.
    """
    return _call("gpu_array_cumprod", a, _constant(reverse), _constant(exclusive), _constant(axis))


def gpu_array_cummax(
    a: Column | str, reverse: bool = False, exclusive: bool = False, axis: int = -1
) -> Column:
    """The running maxima along an axis of an array, where -1 is the innermost.

    NULL elements are skipped. An exclusive scan starts from the lowest value.
    """
    return _call("gpu_array_cummax", a, _constant(reverse), _constant(exclusive), _constant(axis))


def gpu_array_cummin(
    a: Column | str, reverse: bool = False, exclusive: bool = False, axis: int = -1
) -> Column:
    """The running minima along an axis of an array, where -1 is the innermost.

    NULL elements are skipped. An exclusive scan starts from the highest value.
    """
    return _call("gpu_array_cummin", a, _constant(reverse), _constant(exclusive), _constant(axis))


def gpu_array_logcumsumexp(
    a: Column | str, reverse: bool = False, exclusive: bool = False, axis: int = -1
) -> Column:
    """The running log-sum-exp along an axis of an array, where -1 is the innermost.

    NULL elements are skipped. An exclusive scan starts from -Infinity.
    """
    return _call(
        "gpu_array_logcumsumexp", a, _constant(reverse), _constant(exclusive), _constant(axis)
    )


def gpu_gather(src: Column | str, indices: Column | str) -> Column:
    """The elements, or whole rows, of an array at indices that start at 0.

    A NULL index gives NULL. One out of range is an error under ANSI mode, and else gives NULL.
    """
    return _call("gpu_gather", src, indices)


def gpu_scatter(
    base: Column | str,
    indices: Column | str,
    updates: Column | str | float,
    reduce: Literal["none", "add", "prod", "min", "max"] = "none",
) -> Column:
    """The base with the updates written at indices that start at 0.

    One value in place of an array of updates goes to every index. With ``reduce="none"`` the last
    duplicate wins. The other reductions combine the base value with every update. A NULL index is
    skipped, and one out of range is an error.
    """
    return _call("gpu_scatter", base, indices, _operand(updates), _constant(reduce))


def gpu_masked_scatter(
    base: Column | str, mask: Column | str, src: Column | str, offsets: Column | str | None = None
) -> Column:
    """``src[offsets[i]]`` where ``mask[i]`` is true, and else ``base[i]``.

    Without offsets, the elements of ``src`` are taken in order.
    """
    optional = [] if offsets is None else [offsets]
    return _call("gpu_masked_scatter", base, mask, src, *optional)


def gpu_searchsorted(
    sorted: Column | str, values: Column | str | float, right: bool = False
) -> Column:
    """The positions at which the values would go in an ascending array, as in NumPy.

    ``values`` is an array or one value, and NULL gives NULL. With ``right``, a value goes after the
    elements that equal it.
    """
    return _call("gpu_searchsorted", sorted, _operand(values), _constant(right))


def gpu_tri_solve(l: Column | str, b: Column | str) -> Column:  # noqa: E741 - the name in SQL
    """X with L X = B, where L is lower triangular with an implied unit diagonal.

    L is N x N, and only the part below its diagonal is read. B is N x M, or a vector of N.
    """
    return _call("gpu_tri_solve", l, b)
