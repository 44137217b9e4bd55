"""Asks the extension what it does with a query."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuscan._call import missing_extension

if TYPE_CHECKING:
    import pyspark.pandas
    from pyspark.sql import DataFrame

# The extension answers this hint with a schema, whose one column has the report as its metadata.
_HINT = "gpuscan_report"
_TEXT = "gpuscan.report.text"
_HTML = "gpuscan.report.html"


class Report(str):
    """A report's text. A prompt shows it without quotes, and a notebook shows it as tables."""

    _html: str

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self._html


def report(df: DataFrame | pyspark.pandas.DataFrame[Any] | pyspark.pandas.Series[Any]) -> Report:
    """Describes the windows and as-of joins of a query, and runs no job::

        print(gpuscan.report(df))

    It says which are accelerated, which are left to Spark and why, and how their files are read.
    After an action on ``df``, it adds the engine, the rows, the spills and the time. The result is
    a ``str``, whose wording may change between releases.
    """
    query = _query(df)
    columns = query.hint(_HINT).schema.fields
    answer = (columns[0].metadata or {}) if len(columns) == 1 else {}
    if _TEXT not in answer:
        if query.sparkSession.catalog.functionExists("gpu_info"):
            raise RuntimeError(
                "gpuscan.report: Spark did not answer. Set spark.sql.optimizer.disableHints to "
                "false, and check that Spark's jar is as new as this package."
            )
        raise missing_extension("gpuscan.report")
    result = Report(answer[_TEXT])
    result._html = answer[_HTML]
    return result


def _query(given: Any) -> Any:  # noqa: ANN401
    """A Spark DataFrame. Classic Spark and Connect have no common class for it on Spark 3.5."""
    kind = type(given)
    if kind.__module__.startswith("pyspark.pandas") and hasattr(kind, "to_pandas"):
        # This is the query that to_pandas runs. That of to_spark has no index, and it warns.
        return given._internal.to_internal_spark_frame
    if not (hasattr(kind, "hint") and hasattr(kind, "sparkSession")):
        raise TypeError(
            "gpuscan.report: df must be a Spark DataFrame, or a DataFrame or Series of "
            f"pyspark.pandas, but is a {kind.__module__}.{kind.__name__}. "
            "For SQL text, pass spark.sql(text)."
        )
    return given
