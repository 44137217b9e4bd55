"""Files that PyArrow wrote, on the host build of the GPU's decoders and on Spark's reader."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import pyarrow_files
import pytest
from pyspark.sql import SparkSession

pytestmark = pytest.mark.parametrize("spark", ["classic"], indirect=True)

NATIVE = Path(__file__).parents[2] / "native"
LIBRARY = "target/host/libdecoders.so"
# All the rows tie, so their numbers are their places in the file.
NUMBERED = "SELECT gpu_cumsum(1) OVER (ORDER BY 0 ROWS UNBOUNDED PRECEDING), * FROM file"


@pytest.fixture
def decoders(spark: SparkSession) -> Iterator[None]:
    subprocess.run(["make", "--silent", "-C", NATIVE, LIBRARY], check=True)
    ours = spark._jvm.io.gpuscan
    path = spark._jvm.java.io.File(str(NATIVE / LIBRARY)).toPath()
    library = ours.arrow.internal.runtime.SharedLibrary.at(path)
    ours.spark.internal.parquet.Decoder.useOnCpu(ours.arrow.internal.parquet.PageKernels(library))
    spark.conf.set("spark.gpuscan.engine", "cpu")
    yield
    ours.spark.internal.parquet.Decoder.useOnCpu(None)


def read(spark: SparkSession, file: Path, decodes: bool) -> tuple[list[str], int]:
    """The rows as text, and how many of them our kernels decoded."""
    spark.conf.set("spark.gpuscan.parquet.enabled", decodes)
    spark.read.parquet(str(file)).createOrReplaceTempView("file")
    query = spark.sql(NUMBERED)
    rows = sorted(map(repr, query.collect()))
    ours = spark._jvm.io.gpuscan.spark.internal
    metrics = ours.plan.Plans.metrics(query._jdf.queryExecution().executedPlan())
    return rows, metrics.get(ours.resources.Metric.DECODED_ROWS)


@pytest.mark.usefixtures("decoders")
@pytest.mark.parametrize("name", pyarrow_files.WRITERS)
def test_both_readers_give_the_same_rows(spark: SparkSession, name: str, tmp_path: Path) -> None:
    file = tmp_path / "table.parquet"
    pyarrow_files.WRITERS[name](file)

    rows, decoded = read(spark, file, decodes=True)

    assert decoded == len(rows) > 0
    assert (rows, 0) == read(spark, file, decodes=False)
