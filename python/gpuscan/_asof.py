"""The as-of join."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Literal

from gpuscan._call import call, constant
from gpuscan._pandas import duration

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame

Direction = Literal["backward", "forward", "nearest"]
Tolerance = float | Decimal | timedelta | str


def gpu_asof(
    left_time: Column | str,
    right_time: Column | str,
    direction: Direction = "backward",
    tolerance: Tolerance | None = None,
    allow_exact_matches: bool = True,
) -> Column:
    """In the condition of a left or inner join: keeps only the right row closest in time.

    Combine it with ``&`` and equalities of keys. :func:`asof_join` does that from names.
    """
    options = map(constant, (direction, duration("tolerance", tolerance), allow_exact_matches))
    return call("gpu_asof", left_time, right_time, *options)


def asof_join(
    left: DataFrame,
    right: DataFrame,
    on: str | None = None,
    *,
    left_on: str | None = None,
    right_on: str | None = None,
    by: str | Sequence[str] | None = None,
    left_by: str | Sequence[str] | None = None,
    right_by: str | Sequence[str] | None = None,
    direction: Direction = "backward",
    tolerance: Tolerance | None = None,
    allow_exact_matches: bool = True,
    how: Literal["left", "inner"] = "left",
    suffixes: tuple[str, str] = ("_x", "_y"),
) -> DataFrame:
    """Gives each left row the right row with the same keys ``by`` whose time ``on`` is closest.

    The arguments and the columns of the result are those of pandas' ``merge_asof``, but neither
    side needs to be sorted. For dates and timestamps, ``tolerance`` is a ``timedelta`` or one of
    pandas' durations, such as ``"2min"``, and otherwise it is a number.
    With ``how="inner"``, left rows with no match are dropped.
    """
    if how not in ("left", "inner"):
        raise _error(f"how must be 'left' or 'inner', but is {how!r}.")
    times = _pairs("on", on, left_on, right_on)
    if len(times) != 1:
        raise _error("name one time column with on, or with left_on and right_on.")
    keys = _pairs("by", by, left_by, right_by)

    case_sensitive = str(left.sparkSession.conf.get("spark.sql.caseSensitive")).lower() == "true"
    fold: Callable[[str], str] = str if case_sensitive else str.lower
    lefts, rights = _Side("left", left.columns, fold), _Side("right", right.columns, fold)
    left_time, right_time = lefts.column(times[0][0]), rights.column(times[0][1])
    condition = gpu_asof(left_time, right_time, direction, tolerance, allow_exact_matches)
    for left_key, right_key in keys:
        condition &= lefts.column(left_key) == rights.column(right_key)

    merged = {fold(one) for one, other in times + keys if fold(one) == fold(other)}
    output: dict[str, Column] = {}
    for side, suffix in zip((lefts, rights), suffixes, strict=True):
        for name in side.names:
            if side is rights and fold(name) in merged:
                continue
            clashes = fold(name) not in merged and lefts.count(name) and rights.count(name)
            shown = name + suffix if clashes else name
            column = side.column(name).alias(shown)
            if output.setdefault(fold(shown), column) is not column:
                raise _error(
                    f"the result would have two columns named {shown}. "
                    "Choose other suffixes, or rename one."
                )
    joined = left.alias(lefts.alias).join(right.alias(rights.alias), condition, how)
    return joined.select(*output.values())


@dataclass
class _Side:
    """The columns of one input. They go by an alias, so that a table can be joined to itself."""

    alias: str
    names: list[str]
    fold: Callable[[str], str]

    def count(self, name: str) -> int:
        return [self.fold(known) for known in self.names].count(self.fold(name))

    def column(self, name: str) -> Column:
        from pyspark.sql.functions import col

        if self.count(name) == 0:
            raise _error(f"the {self.alias} side has no column {name}. Choose one of {self.names}.")
        if self.count(name) > 1:
            raise _error(
                f"the {self.alias} side has several columns named {name}. "
                "Rename or drop all but one."
            )
        return col(f"`{self.alias}`.`{name.replace('`', '``')}`")


def _pairs(
    option: str,
    both: str | Sequence[str] | None,
    left: str | Sequence[str] | None,
    right: str | Sequence[str] | None,
) -> list[tuple[str, str]]:
    """The names that an option gives to the two sides."""
    if left is None and right is None:
        left = right = both
    elif both is not None:
        raise _error(f"give either {option}, or left_{option} and right_{option}.")
    lefts, rights = _names(left), _names(right)
    if len(lefts) != len(rights):
        raise _error(f"left_{option} and right_{option} must name equally many columns.")
    return list(zip(lefts, rights, strict=True))


def _names(given: str | Sequence[str] | None) -> list[str]:
    if given is None:
        return []
    names = list(given) if isinstance(given, list | tuple) else [given]
    if not all(isinstance(name, str) for name in names):
        raise _error(f"columns go by name, but got {given!r}. For an expression, use gpu_asof.")
    return [str(name) for name in names]


def _error(problem: str) -> Exception:
    from pyspark.errors import AnalysisException

    return AnalysisException(f"asof_join: {problem}")
