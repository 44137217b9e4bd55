"""Every function, with its errors, and the report, in classic PySpark and over Spark Connect."""

import inspect
import math
import re
import sys
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyspark.errors import AnalysisException, IllegalArgumentException, PySparkException
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

import gpuscan as G

X = [3.0, None, -1.0, 4.0]
REWRITE = "spark.gpuscan.rewriteBuiltins"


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

    assert sorted(G.__all__) == ["asof_join", "configure", *in_jar, "report"]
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


@pytest.fixture
def days(spark: SparkSession) -> Iterator[DataFrame]:
    yield spark.sql("SELECT id, id * 1D x, timestamp_seconds(id * id * 86400) t FROM range(5)")
    spark.conf.unset(REWRITE)


def words(df: DataFrame) -> str:
    return " ".join(G.report(df).split())


def test_the_report_follows_the_settings_and_the_actions(
    spark: SparkSession, days: DataFrame
) -> None:
    query = spark.sql(
        "WITH d AS (SELECT * FROM range(5)) SELECT sum(id) OVER (ORDER BY id) total FROM d"
    )
    assert "Would gain sum(id) AS total" in words(query)

    spark.conf.set(REWRITE, "true")
    assert "Accelerated sum(id) AS total" in words(query)
    assert "has not run yet" in words(query)

    query.show()
    assert "5 rows went in" in words(query)

    joined = G.asof_join(days, days.hint("merge"), "id")
    joined.toPandas()
    assert "As-of join 1: on id" in words(joined)
    assert "10 rows went in" in words(joined)


def test_the_report_is_text_in_a_terminal_and_a_notebook(days: DataFrame) -> None:
    from IPython.core.formatters import DisplayFormatter

    report = G.report(days.withColumn("<script>", G.gpu_cumsum("x").over(Window.orderBy("t"))))
    shown, _ = DisplayFormatter().format(report)

    assert shown["text/plain"] == repr(report) == str(report)
    assert "AS <script>" in report
    assert "AS &lt;script&gt;</td>" in shown["text/html"]
    assert "<script>" not in shown["text/html"]
    with pytest.raises(TypeError, match=r"is a builtins\.str.*spark\.sql"):
        G.report("SELECT 1")


def test_a_pandas_udf_has_a_reason(
    spark: SparkSession, days: DataFrame, capsys: pytest.CaptureFixture[str]
) -> None:
    @F.pandas_udf("double")
    def middle(values: pd.Series) -> float:
        return values.mean()

    spark.conf.set(REWRITE, "true")
    query = days.select(middle("x").over(Window.partitionBy(F.col("id") < 3)))
    query.explain()

    assert "NotAccelerated middle: a pandas UDF runs in Python" in capsys.readouterr().out
    assert "Left to Spark middle(x): a pandas UDF" in words(query)
    assert sorted(row[0] for row in query.collect()) == [1, 1, 1, 3.5, 3.5]


def test_the_report_takes_the_pandas_api_on_spark(spark: SparkSession, days: DataFrame) -> None:
    spark.conf.set(REWRITE, "true")
    products = days.pandas_api("id").x.cumprod()
    products.to_pandas()

    assert "Accelerated cumprod(x)" in words(products)
    assert "5 rows went in" in words(products)
    assert "Left to Spark quantile(" in words(
        days.pandas_api("id")[["x"]].expanding().quantile(0.5)
    )


def test_a_duration_is_whatever_pandas_takes(days: DataFrame) -> None:
    forms = ["3D", "72 hours", pd.Timedelta(days=3), np.timedelta64(3 * 86400 * 10**9, "ns")]
    forms += [pd.offsets.Day(3), timedelta(days=3)]
    table = days.toPandas()
    expected = table.x.ewm(halflife="3D", times=table.t).mean()

    means = [G.gpu_ewma("x", halflife=form, time="t").over(Window.orderBy("t")) for form in forms]
    for column in zip(*days.select(means).collect(), strict=True):
        assert column == pytest.approx(list(expected))
    matches = G.asof_join(days, days, "t", tolerance="3D", allow_exact_matches=False, how="inner")
    assert sorted(row.id_x for row in matches.collect()) == [1, 2]


@pytest.mark.parametrize("halflife", ["soon", "3", "NaT", "1 month", pd.offsets.MonthEnd()])
def test_any_other_duration_is_pointed_to_timedelta(halflife: str) -> None:
    with pytest.raises(ValueError, match=r"halflife=.* is not a fixed length.*timedelta\(days=3\)"):
        G.gpu_ewma("x", halflife=halflife, time="t")


def test_without_pandas_a_duration_is_a_timedelta(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ValueError, match=r"needs pandas.*timedelta"):
        G.gpu_ewma("x", halflife="3D", time="t")


@pytest.mark.parametrize("name", [name for name in G.__all__ if name.startswith("gpu_ewm")])
def test_the_options_of_pandas_are_pointed_to_ours(name: str) -> None:
    with pytest.raises(TypeError, match=f"{name}: .*ignore_nulls.*True by default"):
        getattr(G, name)("x", alpha=0.5, ignore_na=False)
    with pytest.raises(TypeError, match=r"no option times\. Use time"):
        getattr(G, name)("x", halflife=1, times="t")


def test_bad_data_is_one_of_pysparks_errors(days: DataFrame) -> None:
    backward = Window.orderBy(F.desc("t"))
    with pytest.raises(IllegalArgumentException, match=r"^gpu_ewma: time goes backward"):
        days.select(G.gpu_ewma("x", halflife="1D", time="t").over(backward)).collect()
    with pytest.raises(IllegalArgumentException, match=r"^gpu_clamped_cumsum: .* low above high"):
        days.select(G.gpu_clamped_cumsum("x", 2, 1).over(backward)).collect()
    with pytest.raises(AnalysisException, match=r"timedelta\(days=3\) in Python"):
        days.select(G.gpu_ewma("x", halflife=3, time="t").over(backward)).collect()


def test_the_manuals_streaming_query_continues_its_balances(
    spark: SparkSession, tmp_path: Path
) -> None:
    page = (Path(__file__).parents[2] / "docs/streaming.md").read_text()
    recipe = re.search(r"(?s)```python\n(.*?)```", page)[1]
    (tmp_path / "in").mkdir()
    events = spark.readStream.csv(str(tmp_path / "in"), "account STRING, time INT, amount INT")
    names = {"events": events, "folder": str(tmp_path)}

    exec(recipe, names)
    try:
        for number, lines in enumerate(["a,2,5\na,1,1\nb,1,7", "a,3,-2", "b,5,1\nb,4,2\na,4,10"]):
            (tmp_path / "next.csv").write_text(lines)
            (tmp_path / "next.csv").rename(tmp_path / f"in/{number}.csv")
            names["query"].processAllAvailable()
    finally:
        names["query"].stop()

    written = spark.read.parquet(str(tmp_path / "balances")).orderBy("account", "time").collect()
    assert [row.balance for row in written] == [1, 6, 4, 14, 7, 9, 10]
    assert [row.batch for row in written] == [0, 0, 1, 2, 0, 2, 2]
    with pytest.raises(AnalysisException, match=r"gpu_cumsum: .*foreachBatch"):
        _ = events.select(G.gpu_cumsum("amount").over(Window.orderBy("time"))).schema


def test_configure_can_turn_on_the_built_in_functions(spark: SparkSession, days: DataFrame) -> None:
    if "connect" in type(spark).__module__:
        with pytest.raises(RuntimeError, match=f"In place of rewrite_builtins, set {REWRITE}"):
            G.configure(SparkSession.builder, rewrite_builtins=True)
        return
    for given, setting in [(True, "true"), (None, "true"), (False, "false")]:
        session = G.configure(SparkSession.builder, rewrite_builtins=given).getOrCreate()
        assert session.conf.get(REWRITE) == setting
    with pytest.raises(TypeError, match="must be True or False, but is 'false'"):
        G.configure(SparkSession.builder, rewrite_builtins="false")
