package io.gpuscan.benchmarks;

import io.gpuscan.shell.EmbeddedSpark;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Makes the data, checks that all contenders agree, and prints their times as a table. */
@Command(
    name = "benchmarks/run",
    description = "Times queries on both engines, and on stock Spark, RAPIDS or DuckDB if asked.")
public final class Benchmark implements Callable<Integer> {
  @Parameters(
      paramLabel = "QUERY",
      description = {
        "Queries, or the groups workload, jobs, rolling, holistic, joins, windows,",
        "series, arrays and all (all)."
      })
  private List<String> names = List.of("all");

  @Option(
      names = "--rows",
      split = ",",
      description = "Table sizes, in rows or array elements (100000000; 30000000 for jobs).")
  private List<Long> sizes = List.of();

  @Mixin private Lineup lineup;

  @Option(names = "--duckdb", description = "DuckDB runs the queries that it has a form of.")
  private boolean duckDb;

  @Option(names = "--runs", description = "Timed runs after the first; the best counts (3).")
  private int runs = 3;

  @Option(
      names = "--slow",
      paramLabel = "SECONDS",
      description = "A contender that takes this long on a query runs it only once (12).")
  private double slowSeconds = 12;

  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      description = "How long the queries first run untimed, on small tables (10).")
  private double warmUpSeconds = 10;

  @Option(names = "--phases", description = "Also log each plan, its stages and our metrics.")
  private boolean phases;

  @Option(
      names = "--executors",
      description = "Executor JVMs that share this machine's cores (none: one JVM).")
  private int executors;

  @Mixin private SharedOptions options;

  private Benchmark() {}

  public static void main(String[] arguments) {
    System.exit(SharedOptions.execute(new Benchmark(), arguments));
  }

  @Override
  public Integer call() throws IOException {
    List<Query> queries = Catalogue.find(names);
    if (lineup.usesRapids() && (lineup.comet || executors > 0)) {
      throw new IllegalArgumentException("RAPIDS runs with neither --comet nor --executors.");
    }
    Optional<DuckDb> rival =
        duckDb ? Optional.of(new DuckDb(options.timeoutSeconds)) : Optional.empty();
    if (executors > 0) {
      clusterSettings().forEach(options.settings::putIfAbsent);
    }
    if (lineup.comet) {
      CometSource.configure(options.settings, executors);
    }
    SparkSession spark = EmbeddedSpark.start("benchmark", options.settings);
    try (Tables tables = new Tables(spark, options.data);
        Lineup owner = lineup) {
      List<Contender> contenders = owner.start(spark, options);
      long firstSize = sizes.isEmpty() ? Long.MAX_VALUE : sizes.get(0);
      new WarmUp(tables, queries, firstSize, warmUpSeconds).run(contenders);
      Harness harness = new Harness(tables, contenders, rival, runs, slowSeconds);
      Report report = new Report(System.out, System.err, phases, harness.columns());
      report.start();
      boolean passed = true;
      for (int size = 0; size < Math.max(1, sizes.size()); size++) {
        for (Query query : queries) {
          long rows = sizes.isEmpty() ? query.usualRows() : sizes.get(size);
          passed &= compare(harness, query, rows, report);
        }
      }
      report.finish(spark);
      return passed ? 0 : 1;
    } finally {
      spark.stop();
    }
  }

  /** A query that fails does not cost the figures of those after it. */
  private static boolean compare(Harness harness, Query query, long rows, Report report) {
    try {
      Comparison comparison = harness.compare(query, rows);
      report.add(query, rows, comparison);
      return comparison.failures().isEmpty();
    } catch (Exception failure) {
      report.addFailure(query, rows, failure);
      return false;
    }
  }

  /** The executors share as much heap as this JVM may have, and use its class path. */
  private Map<String, String> clusterSettings() {
    int cores = Math.max(1, Runtime.getRuntime().availableProcessors() / executors);
    long megabytes = (Runtime.getRuntime().maxMemory() >> 20) / executors;
    return Map.of(
        "spark.master", "local-cluster[%d,%d,%d]".formatted(executors, cores, megabytes),
        "spark.cores.max", String.valueOf(executors * cores),
        "spark.executor.cores", String.valueOf(cores),
        "spark.executor.memory", megabytes + "m",
        "spark.executor.extraClassPath", System.getProperty("java.class.path"),
        "spark.executor.extraJavaOptions", "-XX:+UseParallelGC",
        "spark.scheduler.minRegisteredResourcesRatio", "1");
  }
}
