package io.gpuscan.benchmarks;

import io.gpuscan.spark.internal.resources.Metric;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;

/** Prints timings as a Markdown table, a row as soon as it is known. Details go to a log. */
final class Report {
  private final PrintStream out;
  private final PrintStream log;
  private final boolean phases;
  private final List<String> columns;

  Report(PrintStream out, PrintStream log, boolean phases, List<String> columns) {
    this.log = log;
    this.out = out;
    this.phases = phases;
    this.columns = columns;
  }

  void start() {
    out.println("Best time in seconds (multiple of the read floor).\n");
    out.println("| query | rows | " + String.join(" | ", columns) + " |");
    out.println("|---".repeat(columns.size() + 2) + "|");
  }

  void add(Query query, long rows, Comparison comparison) {
    row(
        query,
        rows,
        columns.stream().map(name -> cell(comparison, name)).collect(Collectors.joining(" | ")));
    comparison.failures().forEach((name, failure) -> explain(title(query, name), failure));
    if (phases) {
      comparison.timings().forEach((name, timing) -> describe(title(query, name), timing));
    }
  }

  /** For a query that no contender could start, as when its table could not be written. */
  void addFailure(Query query, long rows, Exception failure) {
    row(query, rows, "failed" + " |".repeat(columns.size() - 1));
    explain(query.name(), failure);
  }

  private static String title(Query query, String contender) {
    return query.name() + " on " + contender;
  }

  private void explain(String title, Exception failure) {
    log.println(title + " failed: " + failure.getMessage());
    if (phases) {
      failure.printStackTrace(log);
    }
  }

  private void row(Query query, long rows, String cells) {
    out.printf("| %s | %,d | %s |%n", query.name(), rows, cells);
  }

  private static String cell(Comparison comparison, String contender) {
    Timing timing = comparison.timings().get(contender);
    boolean failed = comparison.failures().containsKey(contender);
    if (timing == null) {
      return failed ? "failed" : "";
    }
    if (!timing.finished()) {
      return "over " + timing.seconds();
    }
    Timing floor = comparison.timings().get(Contender.Floor.NAME);
    return "%.3f".formatted(timing.seconds())
        + (floor == null ? "" : " (%.2f)".formatted(timing.seconds() / floor.seconds()))
        + (failed ? ", differs" : "");
  }

  private void describe(String title, Timing timing) {
    log.println(title);
    log.println("  " + timing.operators().stream().map(one -> one.name().strip()).toList());
    timing.stages().forEach(stage -> log.println("  " + stage));
    timing.operators().stream().filter(Timing.Operator::isOurs).forEach(this::logMetrics);
  }

  private void logMetrics(Timing.Operator operator) {
    String metrics =
        Arrays.stream(Metric.values())
            .filter(metric -> operator.value(metric) > 0)
            .map(metric -> metric.key() + " " + metric.format(operator.value(metric)))
            .collect(Collectors.joining(", "));
    if (!metrics.isEmpty()) {
      log.println("  " + operator.name() + ": " + metrics);
    }
  }

  void finish(SparkSession spark) {
    out.println();
    out.printf(
        "Spark %s on %s, Java %s, %d cores, %d GiB of heap, %s%n",
        spark.version(),
        spark.sparkContext().master(),
        Runtime.version().feature(),
        Runtime.getRuntime().availableProcessors(),
        Runtime.getRuntime().maxMemory() >> 30,
        spark.sql("SELECT coalesce(gpu_info().device, 'no GPU')").first().getString(0));
  }
}
