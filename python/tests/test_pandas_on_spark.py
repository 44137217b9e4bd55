"""Calls of the pandas API on Spark run in our operator, and give what they give without it."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import pytest
import sessions
from pyspark import pandas as ps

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


@pytest.mark.parametrize("name", CALLS)
def test_a_call_gives_what_spark_gives(table: ps.DataFrame, name: str) -> None:
    conf = table.to_spark(index_col="row").sparkSession.conf
    conf.set("spark.gpuscan.enabled", "false")
    expected = CALLS[name](table).to_pandas().sort_index()
    conf.set("spark.gpuscan.enabled", "true")

    result = CALLS[name](table)
    plan = result.to_frame().to_spark(index_col=[f"i{i}" for i in range(result.index.nlevels)])
    operators = plan._jdf.queryExecution().executedPlan().toString()

    assert "PrefixScan" in operators
    assert "Window [" not in operators
    pd.testing.assert_series_equal(result.to_pandas().sort_index(), expected, rtol=1e-9)
