"""A job for spark-submit. It prints one line of JSON, on what it computed and where."""

import json

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

import gpuscan as G

spark = SparkSession.builder.getOrCreate()
source = spark.range(0, 1000, 1, 2)
if spark.conf.get("spark.sql.catalog.lake", None):
    source.writeTo("lake.numbers").create()
    # Only the parser of Iceberg's extension knows this statement.
    spark.sql("ALTER TABLE lake.numbers WRITE ORDERED BY id")
    source = spark.table("lake.numbers")

totals = source.select(G.gpu_cumsum("id").over(Window.orderBy("id")))
pairs = source.select(G.gpu_array_cumsum(F.array("id", "id"))[1])
process = F.java_method(F.lit("java.lang.System"), F.lit("getProperty"), F.lit("sun.java.command"))
info, process = spark.range(1).select(G.gpu_info(), process).first()
loader = spark._jvm.Thread.currentThread().getContextClassLoader()
report = {
    "totals": [row[0] for row in totals.collect()],
    "doubled": sorted(row[0] for row in pairs.collect()),
    "plan": totals._jdf.queryExecution().executedPlan().toString(),
    "info": info.asDict(),
    "process": process,
    "package": G.__file__,
    "jna": loader.getResource("com/sun/jna/Native.class").toString(),
}
print(json.dumps(report))
spark.stop()
