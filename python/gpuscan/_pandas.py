"""Takes arguments as pandas' users write them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from gpuscan._call import constant, operand

if TYPE_CHECKING:
    from pyspark.sql import Column

_P = ParamSpec("_P")
_R = TypeVar("_R")

# The options of pandas' ewm that have another name here.
_RENAMED = {
    "ignore_na": "Use ignore_nulls, which means the same, but is True by default. "
    "For pandas' default, pass ignore_nulls=False.",
    "times": "Use time, and give it a column or the name of one.",
}


def names_pandas_options(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Answers an option of pandas' ``ewm`` with its name here, and not with a bare TypeError."""

    @functools.wraps(function)
    def checked(*arguments: _P.args, **options: _P.kwargs) -> _R:
        for option, advice in _RENAMED.items():
            if option in options:
                raise TypeError(f"{function.__name__}: there is no option {option}. {advice}")
        return function(*arguments, **options)

    return checked


def duration(option: str, value: Any) -> object:  # noqa: ANN401
    """A plain timedelta for any duration that pandas takes. Other values are returned as they are.

    PySpark makes no interval of pandas' and NumPy's types. Spark has no nanoseconds, so those go.
    """
    kind = type(value)
    if (
        isinstance(value, str)
        or kind.__name__ == "timedelta64"
        or kind.__module__.startswith("pandas._libs.tslibs.offsets")
    ):
        value = _through_pandas(option, value)
    if isinstance(value, timedelta):
        return timedelta(value.days, value.seconds, value.microseconds)
    return value


def _through_pandas(option: str, value: Any) -> timedelta:  # noqa: ANN401
    remedy = "Pass a datetime.timedelta, such as timedelta(days=3)."
    try:
        import pandas  # type: ignore[import-untyped, unused-ignore]
    except ImportError:
        raise ValueError(
            f"{option}={value!r} needs pandas, which is not installed. {remedy}"
        ) from None
    try:
        parsed = pandas.Timedelta(value)
    except ValueError:
        parsed = None
    # pandas reads a bare number as nanoseconds, which nobody means by "3".
    if not isinstance(parsed, timedelta) or (isinstance(value, str) and value.strip().isdigit()):
        raise ValueError(
            f"{option}={value!r} is not a fixed length of time, as '3D' and '90min' are. {remedy}"
        )
    return parsed


def decay(
    alpha: float | None,
    adjust: bool,
    span: float | None,
    com: float | None,
    halflife: float | timedelta | str | None,
    time: Column | str | None,
    min_periods: int,
    ignore_nulls: bool,
) -> list[Column | str]:
    """The options of a weighted function, by position. One that is left out goes as NULL."""
    rates = map(constant, (alpha, adjust, span, com, duration("halflife", halflife)))
    return [*rates, operand(time), constant(min_periods), constant(ignore_nulls)]
