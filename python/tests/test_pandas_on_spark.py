"""Calls of the pandas API on Spark run in our operator, and give what they give without it."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import pytest
import sessions
from pyspark import pandas as ps
from pyspark.sql import Window
from pyspark.sql import functions as F

CALLS: dict[str, Callable[[ps.DataFrame], ps.Series]] = {
    "cumsum": lambda d: d.x.cumsum(),
    "diff": lambda d: d.x.diff(),
    "rolling std": lambda d: d.x.rolling(20, min_periods=2).std(),
    "cumprod": lambda d: d.factor.cumprod(),
    "cumprod of integers": lambda d: d.sign.cumprod(),
    "grouped cumprod": lambda d: d.groupby("key").factor.cumprod(),
    "ewm": lambda d: d.x.ewm(span=9).mean(),
    "grouped ewm": lambda d: d.groupby("key").x.ewm(alpha=0.3, ignore_na=True).mean(),
    "interpolate": lambda d: d.x.interpolate(limit=2),
    "rolling skew": lambda d: d.x.rolling(20, min_periods=3).skew(),
    "expanding kurt": lambda d: d.x.expanding().kurt(),
    "rolling quantile": lambda d: d.x.rolling(20, min_periods=1).quantile(0.3),
}
SORTED_BY_US: dict[str, Callable[[ps.DataFrame], ps.Series]] = {
    "expanding quantile": lambda d: d.x.expanding().quantile(0.3),
    "grouped expanding quantile": lambda d: d.groupby("key").x.expanding().quantile(0.3),
}


@pytest.fixture(scope="module")
def table(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ps.DataFrame]:
    random = np.random.default_rng(1)
    rows = 300
    data = pd.DataFrame(
        {
            "key": random.integers(0, 4, rows),
            "x": np.where(random.random(rows) < 0.3, np.nan, random.normal(5, 2, rows)),
            "factor": random.choice([-1.1, 0.9, 1.05, np.nan], rows),
            "sign": random.choice([-1, 1], rows),
        }
    )
    with sessions.start("classic", sessions.EXTENSION, tmp_path_factory.mktemp("spark")) as spark:
        spark.conf.set("spark.gpuscan.rewriteBuiltins", "true")
        yield ps.from_pandas(data)


def checked_plan(table: ps.DataFrame, call: Callable[[ps.DataFrame], ps.Series]) -> str:
    """The plan of a call, once it has given what it gives with the extension off."""
    conf = table.to_spark(index_col="row").sparkSession.conf
    conf.set("spark.gpuscan.enabled", "false")
    expected = call(table).to_pandas().sort_index()
    conf.set("spark.gpuscan.enabled", "true")

    result = call(table)
    pd.testing.assert_series_equal(result.to_pandas().sort_index(), expected, rtol=1e-9)
    plan = result.to_frame().to_spark(index_col=[f"i{i}" for i in range(result.index.nlevels)])
    return str(plan._jdf.queryExecution().executedPlan().toString())


@pytest.mark.parametrize("name", CALLS)
def test_a_call_gives_what_spark_gives(table: ps.DataFrame, name: str) -> None:
    operators = checked_plan(table, CALLS[name])

    assert "PrefixScan" in operators
    assert "Window [" not in operators


@pytest.mark.parametrize("name", SORTED_BY_US)
def test_sparks_own_function_reads_rows_that_we_sorted(table: ps.DataFrame, name: str) -> None:
    operators = checked_plan(table, SORTED_BY_US[name])

    assert "Window [" in operators
    assert " Sort [" not in operators[operators.index("Window [") :]


def test_a_pandas_udf_reads_rows_that_we_sorted(table: ps.DataFrame) -> None:
    def oldest(rows: pd.Series) -> float:
        return float(rows.iloc[0])

    window = Window.partitionBy("key").orderBy(F.desc("row")).rowsBetween(-1, 0)
    udf = F.pandas_udf(oldest, "double")
    result = table.to_spark(index_col="row").select(
        "row", "key", udf("row").over(window).alias("r")
    )
    rows = result.toPandas().sort_values("row")
    operators = result._jdf.queryExecution().executedPlan().toString()

    assert "WindowSort" in operators
    assert " Sort [" not in operators
    assert rows.r.tolist() == rows.groupby("key").row.shift(-1).fillna(rows.row).tolist()
