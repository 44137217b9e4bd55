package io.gpuscan.benchmarks;

import io.gpuscan.spark.internal.config.Setting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Window queries as people write them: with Spark's own functions, under rewriteBuiltins. */
final class Workload {
  private static final Map<String, String> TEXTS = Texts.read("workload.tsv");

  private Workload() {}

  /** The queries of workload.tsv. */
  static List<Query> all() {
    return TEXTS.entrySet().stream().map(line -> query(line.getKey(), line.getValue())).toList();
  }

  /** Moving averages of three widths, which should all take about the same time. */
  static List<Query> rolling() {
    return Stream.concat(rolling("", "PARTITION BY k % 100 "), rolling("global-", "")).toList();
  }

  private static Stream<Query> rolling(String prefix, String partition) {
    String text = "SELECT *, avg(x) OVER (%sORDER BY t ROWS %d PRECEDING) c FROM d";
    return IntStream.of(10, 1000, 100_000)
        .mapToObj(rows -> query(prefix + "rolling-" + rows, text.formatted(partition, rows - 1)));
  }

  /** Medians and distinct counts of three widths, which should all take about the same time. */
  static List<Query> holistic() {
    return Stream.concat(
            holistic("median", "gpu_median(x) %s", "percentile(x, 0.5) %s"),
            holistic("distinct", "gpu_count_distinct(k) %s", "bigint(size(collect_set(k) %s))"))
        .toList();
  }

  private static Stream<Query> holistic(String name, String ours, String stock) {
    String window = "OVER (PARTITION BY k %% 100 ORDER BY t ROWS %d PRECEDING)";
    return IntStream.of(10, 1000, 100_000)
        .mapToObj(
            rows ->
                query(
                    "rolling-" + name + "-" + rows,
                    "SELECT *, " + ours.formatted(window.formatted(rows - 1)) + " c FROM d",
                    "SELECT *, " + stock.formatted(window.formatted(rows - 1)) + " c FROM d"));
  }

  private static Query query(String name, String rows) {
    return query(name, rows, rows);
  }

  private static Query query(String name, String rows, String stock) {
    boolean named = rows.endsWith("FROM named");
    return new Query(
            name,
            named ? WindowQueries.NAMED : WindowQueries.PLAIN,
            summedUp(TEXTS.get(named ? "string-floor" : "floor")),
            Optional.of(summedUp(stock)),
            summedUp(rows),
            Map.of(Setting.REWRITE_BUILTINS.key(), "true"),
            false)
        .withRows(rows);
  }

  private static String summedUp(String rows) {
    return "SELECT sum(c), max(k), max(t), max(x) FROM (" + rows + ")";
  }
}
