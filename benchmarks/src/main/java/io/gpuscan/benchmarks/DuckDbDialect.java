package io.gpuscan.benchmarks;

import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** The queries as a user of DuckDB would write them. */
final class DuckDbDialect {
  /** The queries whose rows need another text than Spark's. */
  private static final Map<String, String> TEXTS = Texts.read("duckdb.tsv");

  private DuckDbDialect() {}

  /** Empty for a query that writes, or that has no standard form. */
  static Optional<String> of(Query query, SparkSession withViews) {
    if (query.writes() || query.rows().isEmpty()) {
      return Optional.empty();
    }
    String rows = query.rows().get();
    return Optional.of(
        query
            .summary()
            .of(withViews, query.ours())
            .replace(rows, TEXTS.getOrDefault(query.name(), rows))
            .replace('`', '"')
            .replace("octet_length(", "strlen(")
            .replace("size(", "len(")
            .replace("gpu_median(", "median(")
            .replace("gpu_count_distinct(", "count(DISTINCT "));
  }
}
