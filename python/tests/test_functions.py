"""Every function, in classic PySpark and over Spark Connect."""

import inspect
import math
import re
from datetime import timedelta
from decimal import Decimal
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

import gpuscan as G

X = [3.0, None, -1.0, 4.0]


@pytest.fixture
def series(spark: SparkSession) -> DataFrame:
    return spark.sql("FROM VALUES (0, 3D), (1, NULL), (2, -1D), (3, 4D) AS d(t, x) SELECT *")


@pytest.fixture
def arrays(spark: SparkSession) -> DataFrame:
    return spark.sql(
        """SELECT array(array(1, 5), array(3, 2)) m, array(10, 20, 30) v, array(2, 0, 2) i,
                  array(7, 8, 9) u, array(true, false, true) mask"""
    )


def scanned(series: DataFrame, function: Column) -> list[float]:
    return [row[0] for row in series.select(function.over(Window.orderBy("t"))).collect()]


def value(arrays: DataFrame, function: Column) -> object:
    return arrays.select(function).collect()[0][0]


def test_the_package_has_the_functions_of_the_jar(spark: SparkSession) -> None:
    in_jar = sorted(row[0] for row in spark.sql("SHOW FUNCTIONS LIKE 'gpu_*'").collect())

    assert sorted(G.__all__) == ["asof_join", "configure", *in_jar]
    assert sorted(name for name in vars(G) if name.startswith("gpu_")) == in_jar


@pytest.mark.parametrize("name", [name for name in G.__all__ if name.startswith("gpu_")])
def test_parameters_are_named_and_optional_as_in_sql(spark: SparkSession, name: str) -> None:
    manual = spark.sql("DESCRIBE FUNCTION IDENTIFIER(:name)", {"name": name}).collect()
    usage = re.search(rf"{name}\((.*?)\) - ", "\n".join(row[0] for row in manual))
    in_sql = [(word, bool(bracket)) for bracket, word in re.findall(r"(\[, )?(\w+)", usage[1])]

    parameters = inspect.signature(getattr(G, name)).parameters.values()
    assert [(p.name, p.default is not p.empty) for p in parameters] == in_sql


def test_the_package_has_the_version_of_the_jar(spark: SparkSession) -> None:
    assert value(spark.range(1), G.gpu_info()["version"]) == version("gpuscan")


def test_running_aggregates(series: DataFrame) -> None:
    assert scanned(series, G.gpu_cumsum("x")) == [3, 3, 2, 6]
    assert scanned(series, G.gpu_cumprod("x")) == [3, 3, -3, -12]
    assert scanned(series, G.gpu_cummax("x")) == [3, 3, 3, 4]
    assert scanned(series, G.gpu_cummin(F.col("x") * 2)) == [6, 6, -2, -2]
    assert scanned(series, G.gpu_ffill("x")) == [3, 3, -1, 4]
    assert scanned(series, G.gpu_logcumsumexp("x")) == pytest.approx(
        [math.log(sum(math.exp(x) for x in X[: i + 1] if x is not None)) for i in range(len(X))]
    )


def test_a_recurrence_takes_columns_and_numbers(series: DataFrame) -> None:
    assert scanned(series, G.gpu_linear_recurrence(0.5, "x")) == [3, 3, 0.5, 4.25]
    assert scanned(series, G.gpu_linear_recurrence(F.col("x"), 1)) == [1, 1, 0, 1]


@pytest.mark.parametrize("options", [{}, {"adjust": False}])
def test_ewma_equals_pandas(series: DataFrame, options: dict[str, bool]) -> None:
    expected = pd.Series(X).ewm(alpha=0.3, ignore_na=True, **options).mean()

    assert scanned(series, G.gpu_ewma("x", 0.3, **options)) == pytest.approx(list(expected))


def test_weighted_functions_pass_their_options(series: DataFrame) -> None:
    hours = F.timestamp_seconds(F.col("t") * 3600)
    calls = {
        "gpu_ewma(x, span => 4, min_periods => 2)": G.gpu_ewma("x", span=4, min_periods=2),
        "gpu_ewma(x, halflife => 2, time => t)": G.gpu_ewma(
            "x", halflife=timedelta(hours=2), time=hours
        ),
        "gpu_ewm_sum(x, com => 2, ignore_nulls => false)": G.gpu_ewm_sum(
            "x", com=2, ignore_nulls=False
        ),
        "gpu_ewm_var(x, 0.3, false, bias => true)": G.gpu_ewm_var("x", 0.3, False, bias=True),
        "gpu_ewm_std(x, halflife => 2, time => t)": G.gpu_ewm_std("x", halflife=2, time="t"),
        "gpu_ewm_cov(x, t, halflife => 2)": G.gpu_ewm_cov("x", "t", halflife=2),
        "gpu_ewm_corr(x, t, 0.3)": G.gpu_ewm_corr("x", "t", 0.3),
    }

    in_python = series.select([call.over(Window.orderBy("t")) for call in calls.values()])
    in_sql = series.selectExpr([f"{call} OVER (ORDER BY t)" for call in calls])

    assert in_python.collect() == in_sql.collect()


def test_bounds_and_offsets_are_columns_or_constants(series: DataFrame) -> None:
    assert scanned(series, G.gpu_clamped_cumsum("x", "t", 4)) == [3, 3, 2, 4]
    assert scanned(series, G.gpu_clamped_cumsum("t", None, Decimal("2.5"), -1)) == [-1, 0, 2, 2.5]
    assert scanned(series, G.gpu_lag("x", "t")) == [3, 3, 3, 3]
    assert scanned(series, G.gpu_lag(F.col("t").cast("string"), -3, "t")) == ["3", "t", "t", "t"]


def test_medians_distinct_counts_and_resetting_totals(series: DataFrame) -> None:
    assert scanned(series, G.gpu_median("x")) == [3, 3, 1, 3]
    assert scanned(series, G.gpu_count_distinct(F.col("x") > 0)) == [1, 1, 2, 2]
    assert scanned(series, G.gpu_resetting_cumsum("x", 3)) == [3, 3, -1, 3]
    assert scanned(series, G.gpu_resetting_cumsum("x", 3, before=True)) == [3, 3, 2, 4]


def test_numpy_scalars_are_constants(series: DataFrame, arrays: DataFrame) -> None:
    for half in (np.float64(0.5), np.float32(0.5), np.float16(0.5)):
        assert scanned(series, G.gpu_ewma("x", half, np.False_)) == [3, 3, 1, 2.5]
    recurrence = G.gpu_linear_recurrence(np.float32(0.5), np.uint8(1))
    assert scanned(series, recurrence) == [1, 1.5, 1.75, 1.875]
    scan = G.gpu_array_cumsum("m", reverse=np.True_, exclusive=np.False_, axis=np.int64(0))
    assert value(arrays, scan) == [[4, 7], [3, 2]]
    assert value(arrays, G.gpu_scatter("v", "i", "u", np.str_("add"))) == [18, 20, 46]


def test_a_window_runs_as_a_prefix_scan(
    series: DataFrame, capsys: pytest.CaptureFixture[str]
) -> None:
    series.select(G.gpu_cumsum("x").over(Window.orderBy("t"))).explain()

    assert "PrefixScan" in capsys.readouterr().out


def test_array_scans(arrays: DataFrame) -> None:
    assert value(arrays, G.gpu_array_cumsum("m")) == [[1, 6], [3, 5]]
    assert value(arrays, G.gpu_array_cumprod("m")) == [[1, 5], [3, 6]]
    assert value(arrays, G.gpu_array_cummax("m")) == [[1, 5], [3, 3]]
    assert value(arrays, G.gpu_array_cummin("m")) == [[1, 1], [3, 2]]
    assert value(arrays, G.gpu_array_logcumsumexp("i")) == pytest.approx(
        [2, math.log(math.exp(2) + 1), math.log(2 * math.exp(2) + 1)]
    )


@pytest.mark.parametrize("name", [name for name in G.__all__ if name.startswith("gpu_array_")])
def test_array_scans_pass_their_options(arrays: DataFrame, name: str) -> None:
    scan = getattr(G, name)
    in_python = arrays.select(scan("m", reverse=True), scan("m", exclusive=True), scan("m", axis=0))
    in_sql = arrays.selectExpr(
        f"{name}(m, reverse => true)", f"{name}(m, exclusive => true)", f"{name}(m, axis => 0)"
    )

    assert in_python.collect() == in_sql.collect()


def test_gather_and_scatter(arrays: DataFrame) -> None:
    assert value(arrays, G.gpu_gather("v", "i")) == [30, 10, 30]
    assert value(arrays, G.gpu_scatter("v", "i", "u")) == [8, 20, 9]
    assert value(arrays, G.gpu_scatter("v", "i", "u", reduce="add")) == [18, 20, 46]
    assert value(arrays, G.gpu_masked_scatter("v", "mask", "u")) == [7, 20, 8]
    assert value(arrays, G.gpu_masked_scatter("v", "mask", "u", offsets="i")) == [9, 20, 9]


def test_solve(arrays: DataFrame) -> None:
    assert value(arrays, G.gpu_tri_solve("m", F.slice("v", 1, 2))) == [10, -10]


def test_a_bad_argument_is_refused_by_name(series: DataFrame) -> None:
    with pytest.raises(AnalysisException, match="alpha must be a constant above 0"):
        scanned(series, G.gpu_ewma("x", 1.5))


def test_a_window_function_needs_a_window(series: DataFrame) -> None:
    with pytest.raises(AnalysisException, match=r"gpu_cumsum.*OVER"):
        series.select(G.gpu_cumsum("x")).collect()


def test_bad_data_raises_an_error_that_names_the_value(arrays: DataFrame) -> None:
    with pytest.raises(PySparkException, match="gpu_scatter: index 7 at position 0"):
        value(arrays, G.gpu_scatter("v", "u", "i"))
    with pytest.raises(PySparkException, match=r"gpu_array_cumsum.*overflow"):
        value(arrays, G.gpu_array_cumsum(F.array(F.lit(2**63 - 1), F.col("v")[0])))


def test_text_is_never_read_as_sql(arrays: DataFrame) -> None:
    with pytest.raises(AnalysisException, match="reduce must be"):
        value(arrays, G.gpu_scatter("v", "i", "u", reduce="a' || 'dd"))
    with pytest.raises(AnalysisException, match="UNRESOLVED_COLUMN"):
        value(arrays, G.gpu_array_cumsum("reverse(v)"))
