package io.gpuscan.benchmarks;

import io.gpuscan.spark.internal.config.Setting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Our window functions on other frames, types and sources than those of the workload. */
final class WindowQueries {
  private static final String ROWS = " ROWS UNBOUNDED PRECEDING";
  private static final String KEYED = "PARTITION BY k ORDER BY t";
  private static final String TIME = "pmod(id * 2654435761, 1099511627776)";

  static final Query.Source PLAIN = source("plain", "%s k, " + TIME + " t, rand(1) x");
  static final Query.Source NAMED =
      new Query.Source(
          "named",
          "named",
          rows ->
              "SELECT concat('customer-', k) k, t, x FROM (" + PLAIN.generator().apply(rows) + ")");
  private static final Query.Source NULLS =
      source(
          "nulls",
          "IF(rand(2) < 0.1, NULL, %s) k, " + TIME + " t, IF(rand(3) < 0.1, NULL, rand(1)) x");
  private static final Query.Source DECIMALS =
      source("decimals", "%s k, " + TIME + " t, CAST(rand(1) * 10000 AS DECIMAL(12, 2)) x");
  private static final Query.Source WIDE =
      source(
          "wide", "%s k, " + TIME + " t, rand(1) x, " + each("pmod(xxhash64(id, #), 100000) p#"));

  private WindowQueries() {}

  static List<Query> all() {
    String keyed = over("gpu_cumsum(x)", KEYED + ROWS);
    String five =
        Stream.of(
                "gpu_cumsum(x)", "gpu_cummax(x)", "gpu_cummin(x)", "gpu_cummax(t)", "gpu_cumsum(k)")
            .map(call -> over(call, KEYED + ROWS))
            .collect(Collectors.joining(" + "));
    String oneTask =
        text(over("gpu_cumsum(x)", "ORDER BY t" + ROWS), "")
            .replace("FROM d", "FROM (SELECT /*+ COALESCE(1) */ * FROM d)");
    String write = "SELECT *, " + keyed + " c FROM d";
    return List.of(
        query(
            "keyed-reverse",
            PLAIN,
            over("gpu_cumsum(x)", KEYED + " ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING")),
        query("global-range", PLAIN, over("gpu_cumsum(x)", "ORDER BY t")),
        new Query(
            "one-task",
            PLAIN,
            text("x", ""),
            Optional.of(builtin(oneTask)),
            oneTask,
            Map.of(),
            false),
        query("nulls", NULLS, keyed),
        query("decimals", DECIMALS, keyed),
        query("ten-columns", WIDE, keyed, ", " + each("max(p#)"), Map.of()),
        query("five-functions", PLAIN, five),
        query(
            "sparks-function",
            PLAIN,
            over("mode(int(10 * x))", KEYED + ROWS),
            "",
            Map.of(Setting.REWRITE_BUILTINS.key(), "true")),
        query(
            "row-source",
            PLAIN,
            keyed,
            "",
            Map.of("spark.sql.parquet.enableVectorizedReader", "false")),
        new Query(
            "write",
            PLAIN,
            "SELECT *, x c FROM d",
            Optional.of(builtin(write)),
            write,
            Map.of(),
            true));
  }

  /** The functions that Spark has no equal of, in the window of {@code keyed}. */
  static List<Query> series() {
    return List.of(
        oursOnly("ewma", over("gpu_ewma(x, 0.1)", KEYED + ROWS)),
        oursOnly("ewm-var", over("gpu_ewm_var(x, span => 20)", KEYED + ROWS)),
        oursOnly("ewm-time", over("gpu_ewma(x, halflife => 1e11, time => t)", KEYED + ROWS)),
        oursOnly("clamped", over("gpu_clamped_cumsum(x, 0, 25)", KEYED + ROWS)),
        oursOnly("gpu-lag", over("gpu_lag(x, int(t % 8))", KEYED)));
  }

  private static Query oursOnly(String name, String window) {
    return new Query(
        name, PLAIN, text("x", ""), Optional.empty(), text(window, ""), Map.of(), false);
  }

  /** A key has 100 rows, and the table has 32 files. */
  private static Query.Source source(String name, String columns) {
    return new Query.Source(
        name,
        rows ->
            "SELECT %s FROM range(0, %d, 1, 32)"
                .formatted(
                    columns.formatted("pmod(xxhash64(id), " + Math.max(1, rows / 100) + ")"),
                    rows));
  }

  private static String each(String template) {
    return IntStream.range(0, 10)
        .mapToObj(i -> template.replace("#", "" + i))
        .collect(Collectors.joining(", "));
  }

  private static String over(String call, String window) {
    return call + " OVER (" + window + ")";
  }

  private static Query query(String name, Query.Source source, String window) {
    return query(name, source, window, "", Map.of());
  }

  private static Query query(
      String name, Query.Source source, String window, String more, Map<String, String> settings) {
    return new Query(
        name,
        source,
        text("x", more),
        Optional.of(text(builtin(window), more)),
        text(window, more),
        settings,
        false);
  }

  private static String text(String window, String more) {
    return "SELECT sum(c), max(k), max(t), max(x)%s FROM (SELECT *, %s c FROM d)"
        .formatted(more, window);
  }

  private static String builtin(String text) {
    return text.replace("gpu_cum", "");
  }
}
