"""Builds calls of the extension's functions, and says what is missing when Spark lacks them."""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import WeakSet

if TYPE_CHECKING:
    from pyspark.sql import Column, SparkSession

# Over Spark Connect each look-up is a round trip, so a session is asked until it says yes.
_configured: WeakSet[SparkSession] = WeakSet()


def call(name: str, *arguments: Column | str) -> Column:
    from pyspark.sql import SparkSession
    from pyspark.sql.functions import call_function

    session = SparkSession.active()
    if session not in _configured:
        if not session.catalog.functionExists(name):
            raise missing_extension(name)
        _configured.add(session)
    return call_function(name, *arguments)


def missing_extension(name: str) -> Exception:
    from pyspark.errors import AnalysisException

    return AnalysisException(
        f"{name}: this Spark session does not have the spark-gpu-scan extension. "
        "Start it with gpuscan.configure(SparkSession.builder).getOrCreate(), or start "
        "Spark or the Spark Connect server with --jars spark-gpu-scan.jar "
        "--conf spark.sql.extensions=io.gpuscan.spark.GpuScanExtensions. "
        "Neither can be added to a running session."
    )


def constant(value: object) -> Column:
    """A literal. ``lit`` wraps a NumPy scalar in a cast and an alias, which is no constant."""
    from pyspark.sql import Column
    from pyspark.sql.functions import lit

    if not isinstance(value, Column) and hasattr(value, "item"):
        value = value.item()
    return lit(value)


def operand(value: object) -> Column | str:
    """A column, its name, or a literal."""
    return value if isinstance(value, str) else constant(value)
