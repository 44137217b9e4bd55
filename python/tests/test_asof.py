"""The as-of join against pandas, on classic PySpark and on Spark Connect."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

import gpuscan as G


def table(seed: int, rows: int) -> pd.DataFrame:
    """Unsorted, with equal times, and with NULL values."""
    random = np.random.default_rng(seed)
    values = random.random(rows)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "k": random.choice(["a", "b", "c"], rows),
            "t": random.integers(0, 120, rows),
            "v": np.where(values < 0.3, np.nan, values),
        }
    )


def assert_as_pandas(
    spark: SparkSession, left: pd.DataFrame, right: pd.DataFrame, **options: object
) -> None:
    joined = G.asof_join(spark.createDataFrame(left), spark.createDataFrame(right), **options)
    expected = pd.merge_asof(
        left.sort_values(options.get("left_on", "t"), kind="stable"),
        right.sort_values(options.get("right_on", "t"), kind="stable"),
        **options,
    )

    first = expected.columns[0]
    pd.testing.assert_frame_equal(
        joined.toPandas().sort_values(first, ignore_index=True),
        expected.sort_values(first, ignore_index=True),
        check_dtype=False,
    )


@pytest.mark.parametrize("direction", ["backward", "forward", "nearest"])
@pytest.mark.parametrize("exact", [True, False])
def test_each_direction_is_that_of_pandas(spark: SparkSession, direction: str, exact: bool) -> None:
    left, right = table(1, 300), table(2, 150)
    options = {"on": "t", "direction": direction, "allow_exact_matches": exact}

    assert_as_pandas(spark, left, right, by="k", tolerance=2, **options)
    assert_as_pandas(spark, left.drop(columns="k"), right.drop(columns="k"), **options)


@pytest.mark.parametrize("tolerance", [timedelta(seconds=200), pd.Timedelta("200s")])
def test_names_and_intervals_are_as_in_pandas(spark: SparkSession, tolerance: timedelta) -> None:
    left, right = (table(seed, 100) for seed in (3, 4))
    for side in (left, right):
        side["t"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(side.t, unit="min")

    assert_as_pandas(
        spark,
        left.rename(columns={"t": "the `time`"}),
        right.rename(columns={"v": "w"}),
        left_on="the `time`",
        right_on="t",
        left_by=["k"],
        right_by=["k"],
        suffixes=("", "_right"),
        tolerance=tolerance,
    )


@pytest.fixture
def ticks(spark: SparkSession) -> DataFrame:
    return spark.sql("SELECT * FROM VALUES (1, 'a'), (4, 'b'), (9, 'c') AS d(t, v)")


def test_a_table_joins_itself(ticks: DataFrame) -> None:
    joined = G.asof_join(ticks, ticks, "t", allow_exact_matches=False, how="inner")

    assert sorted(map(tuple, joined.collect())) == [(4, "b", "a"), (9, "c", "b")]


def test_the_condition_takes_expressions(spark: SparkSession, ticks: DataFrame) -> None:
    left = spark.range(2)
    joined = left.join(ticks, G.gpu_asof(left.id * 5, ticks.t, "forward"), "left")

    assert sorted(map(tuple, joined.select(left.id, ticks.v).collect())) == [(0, "a"), (1, "c")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "name one time column"),
        ({"on": "t", "left_on": "t"}, "give either on, or left_on and right_on"),
        ({"on": "t", "left_by": "v"}, "equally many"),
        ({"on": "at"}, r"the left side has no column at. Choose one of \['t', 'v'\]"),
        ({"on": 0}, "columns go by name"),
        ({"on": "v"}, "left.v has type STRING"),
        ({"on": "t", "tolerance": -1}, "not negative"),
        ({"on": "t", "tolerance": timedelta(1)}, "a constant integer"),
        ({"on": "t", "how": "outer"}, "how must be"),
        ({"on": "t", "suffixes": ("", "")}, "two columns named v"),
    ],
)
def test_bad_input_is_named(ticks: DataFrame, options: dict[str, object], message: str) -> None:
    with pytest.raises(AnalysisException, match=message):
        G.asof_join(ticks, ticks, **options).collect()


@pytest.mark.parametrize("spark", ["classic"], indirect=True)
def test_merge_asof_of_the_pandas_api_is_rewritten(
    spark: SparkSession, capsys: pytest.CaptureFixture[str]
) -> None:
    from pyspark import pandas as ps

    left, right = table(5, 200), table(6, 100).drop_duplicates(["k", "t"])
    expected = pd.merge_asof(left.sort_values("t"), right.sort_values("t"), on="t", by="k")
    spark.conf.set("spark.gpuscan.rewriteBuiltins", "true")
    try:
        joined = ps.merge_asof(ps.from_pandas(left), ps.from_pandas(right), on="t", by="k")
        joined.spark.explain()
        rows = joined.to_pandas()
    finally:
        spark.conf.unset("spark.gpuscan.rewriteBuiltins")

    assert "asof_backward" in capsys.readouterr().out
    pd.testing.assert_frame_equal(
        rows.sort_values("id_x", ignore_index=True),
        expected.sort_values("id_x", ignore_index=True),
        check_dtype=False,
    )
