"""A job that has only what pip installed. It prints one line of JSON, on what it computed.

Its arguments are settings for the builder, as KEY=VALUE.
"""

import json
import sys

from pyspark.sql import SparkSession, Window

import gpuscan


def builder() -> SparkSession.Builder:
    return SparkSession.builder.config(map=dict(pair.split("=", 1) for pair in sys.argv[1:]))


spark = gpuscan.configure(builder()).getOrCreate()
# As when a notebook's first cell is run again.
assert gpuscan.configure(builder()).getOrCreate() is spark

totals = spark.range(0, 100, 1, 2).select(gpuscan.gpu_cumsum("id").over(Window.orderBy("id")))
loader = spark._jvm.Thread.currentThread().getContextClassLoader()
report = {
    "totals": [row[0] for row in totals.collect()],
    "plan": totals._jdf.queryExecution().executedPlan().toString(),
    "info": spark.range(1).select(gpuscan.gpu_info()).first()[0].asDict(),
    "spark": spark.version,
    "package": gpuscan.__file__,
    "extensions": spark.conf.get("spark.sql.extensions").split(","),
    "jars": [url.getPath().rsplit("/", 1)[1] for url in loader.getURLs()],
}
print(json.dumps(report))
spark.stop()
